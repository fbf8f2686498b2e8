// The only code that touches the engine's memory. It copies values unchanged, in the layout of
// crates/wasm/src/value_buffer/layout.rs, and leaves all validation to the engine.
//
// An `offset` counts 32-bit words from the start of the buffer, and an `address` counts bytes from
// the start of the memory. Each private write method returns the offset after what it wrote.
import { type ErrorCode, TrailError } from '../base/errors.js';
import type { Candidate, Consumption, Item } from '../base/types.js';
import {
  BYTES,
  CONSTANT,
  FALSE,
  FIELDS,
  LIST,
  MAX_DIMENSIONS,
  MAX_LABEL_LENGTH,
  MAX_LIST_LENGTH,
  MAX_TOPICS,
  NULL,
  NUMBER,
  OTHER,
  TAG_BITS,
  TEXT,
  TOO_LONG,
  TRUE,
  UNDEFINED,
  VECTOR,
} from '../generated/engine.js';
import type { Engine } from './exports.js';

/** An error as the engine serializes it. */
export interface EngineError {
  code: ErrorCode;
  message: string;
}

const WORD_BYTES = 4;
const INITIAL_CAPACITY_WORDS = 512;
/** A long slate is passed in chunks of about this size, which fit in the CPU cache. */
const CHUNK_WORDS = 4096;
/** Spare capacity for the headers and numbers that are written between two capacity checks. */
const HEADROOM_WORDS = 32;
/** A larger buffer is released once the engine has read it. */
const MAX_RETAINED_WORDS = 16 * CHUNK_WORDS;
/** No option is nested deeper. The limit also stops at a circular reference. */
const MAX_DEPTH = 6;
/** Entries in all lists and objects of one argument. Bounds the work for a huge object. */
const MAX_ARGUMENT_ENTRIES = 100_000;

/** Implicit conversion would turn null, which is how JSON encodes NaN, into a valid 0. */
const toNumberOrNaN = (value: unknown): number => (typeof value === 'number' ? value : NaN);

export class ValueBuffer {
  private _words = new Uint32Array();
  private _floats!: Float32Array;
  private _memoryView!: DataView;
  private _capacity = INITIAL_CAPACITY_WORDS;
  /** How many more entries the current argument may contain in all. */
  private _remainingEntries = 0;
  /** Decoded static strings, by address. */
  private readonly _constants = new Map<number, string>();

  constructor(
    private readonly _engine: Engine,
    private readonly _memory: WebAssembly.Memory,
  ) {}

  /**
   * Writes `argument`, makes the engine `call`, and decodes the result at the address it returns.
   * Throws a `TrailError` if the engine rejects the argument.
   */
  _callWithArgument<T>(call: () => number, argument?: unknown): T {
    this._remainingEntries = MAX_ARGUMENT_ENTRIES;
    this._refreshViews();
    this._writeValue(0, argument, MAX_DEPTH);
    this._assertAttached();
    const result = this._readResult<EngineError>(call());
    if (result?.code) throw new TrailError(result.code, result.message);
    return result as T;
  }

  /** Passes candidates to the engine, chunk by chunk. Returns false if they exceed its limits. */
  _writeCandidates(candidates: readonly Candidate[], isDisplayed: boolean): boolean {
    for (let index = 0; index < candidates.length;) {
      this._refreshViews();
      let offset = 0;
      do {
        const candidate = candidates[index++]!;
        let end = this._writeScalar(this._writeItemFields(offset, candidate), candidate?.score);
        if (candidate?.pinned) end = this._writeHeader(end, TRUE);
        offset = this._writeItemHeader(offset, candidate, end);
      } while (offset < CHUNK_WORDS && index < candidates.length);
      this._assertAttached();
      if (!this._engine.readCandidates(offset, isDisplayed)) return false;
    }
    return true;
  }

  /** Returns the number of words written. */
  _writeConsumption(item: Item, details: Partial<Consumption> | undefined): number {
    this._refreshViews();
    let end = this._writeItemFields(0, item);
    end = this._writeScalar(end, details?.time);
    end = this._writeScalar(end, details?.source);
    end = this._writeScalar(end, details?.dwellSeconds);
    end = this._writeScalar(end, details?.completion);
    this._assertAttached();
    return this._writeItemHeader(0, item, end);
  }

  /** Writes `bytes` with no header, and returns their number. */
  _writeBytes(bytes: Uint8Array): number {
    this._refreshViews();
    const wordCount = Math.ceil(bytes.length / WORD_BYTES);
    if (wordCount > this._capacity) this._resize(wordCount);
    new Uint8Array(this._words.buffer, this._words.byteOffset).set(bytes);
    return bytes.length;
  }

  /** Decodes the value at `address`. The null address means undefined. */
  _readResult<T>(address: number): T | undefined {
    this._refreshViews();
    return address ? (this._decodeValue(address >>> 0) as T) : undefined;
  }

  /** Returns the objects of `slate` in the order of the indices at `address`. */
  _reorderSlate<T>(slate: readonly T[], address: number): T[] {
    this._refreshViews();
    const ranked = slate.slice();
    for (let rank = 0; rank < ranked.length; rank++)
      ranked[rank] = slate[this._readWord((address >>> 0) + WORD_BYTES * rank)]!;
    return ranked;
  }

  /** Growing the memory detaches every view of it, which then has length 0. */
  private _refreshViews(): void {
    if (this._capacity > MAX_RETAINED_WORDS) this._resize(CHUNK_WORDS);
    else if (this._words.length === 0) this._resize(this._capacity);
  }

  /** Writes to a detached view are silently lost. */
  private _assertAttached(): void {
    if (this._words.length === 0)
      throw new Error('WebAssembly memory grew during the copy; do not call a trail from a getter');
  }

  private _resize(capacity: number): void {
    this._capacity = capacity;
    const address = this._engine.resizeBuffer(capacity) >>> 0;
    const { buffer } = this._memory;
    this._words = new Uint32Array(buffer, address, capacity);
    this._floats = new Float32Array(buffer, address, capacity);
    this._memoryView = new DataView(buffer);
  }

  private _reserve(end: number): void {
    if (end + HEADROOM_WORDS <= this._capacity) return;
    this._assertAttached();
    this._resize(2 * (end + HEADROOM_WORDS));
  }

  /** Writes the header of a value whose contents run up to `end`. */
  private _writeHeader(offset: number, tag: number, end = offset + 1): number {
    this._words[offset] = tag | ((end - offset - 1) << TAG_BITS);
    return end;
  }

  /** Replaces a value that exceeds a limit by its length, for the engine's error message. */
  private _writeTooLong(offset: number, length: number): number {
    this._words[offset + 1] = length;
    return this._writeHeader(offset, TOO_LONG, offset + 2);
  }

  private _writeItemHeader(offset: number, item: unknown, end: number): number {
    return this._writeHeader(offset, typeof item === 'object' && item ? LIST : OTHER, end);
  }

  /** Writes the id, topics and embedding. The word at `offset` is left for the item's header. */
  private _writeItemFields(offset: number, item?: Item): number {
    this._reserve(offset);
    offset = this._writeScalar(offset + 1, item?.id);
    offset = this._writeTopics(offset, item?.topics);
    return this._writeVector(offset, item?.embedding);
  }

  private _writeTopics(offset: number, topics: unknown): number {
    if (!Array.isArray(topics)) return this._writeScalar(offset, topics);
    if (topics.length > MAX_TOPICS) return this._writeTooLong(offset, topics.length);
    let end = offset + 1;
    for (let index = 0; index < topics.length; index++) {
      this._reserve(end);
      end = this._writeScalar(end, topics[index]);
    }
    return this._writeHeader(offset, LIST, end);
  }

  private _writeScalar(offset: number, value: unknown): number {
    if (typeof value === 'string') {
      const { length } = value;
      if (length > MAX_LABEL_LENGTH) return this._writeTooLong(offset, length);
      // Two UTF-16 units to a word. An odd length has the tag after `TEXT`.
      this._reserve(offset + (length >> 1));
      const words = this._words;
      let end = offset + 1;
      let index = 1;
      for (; index < length; index += 2)
        words[end++] = value.charCodeAt(index - 1) | (value.charCodeAt(index) << 16);
      if (index === length) words[end++] = value.charCodeAt(index - 1);
      return this._writeHeader(offset, TEXT + (length & 1), end);
    }
    if (typeof value === 'number') {
      this._memoryView.setFloat64(this._words.byteOffset + WORD_BYTES * (offset + 1), value, true);
      return this._writeHeader(offset, NUMBER, offset + 3);
    }
    if (value === undefined) return this._writeHeader(offset, UNDEFINED);
    if (value === null) return this._writeHeader(offset, NULL);
    if (typeof value === 'boolean') return this._writeHeader(offset, value ? TRUE : FALSE);
    if (typeof value === 'bigint') return this._writeScalar(offset, `${value}`);
    // A date from another frame is not an instance of this frame's Date.
    const time = (value as Date).getTime?.();
    if (typeof time === 'number') return this._writeScalar(offset, time);
    return this._writeHeader(offset, OTHER);
  }

  private _writeVector(offset: number, vector?: ArrayLike<number> | null): number {
    const length = vector?.length ?? 0;
    const isArray = Array.isArray(vector);
    if (!isArray && !(ArrayBuffer.isView(vector) && typeof vector[0] === 'number'))
      return this._writeHeader(offset, (vector ?? '').length === 0 ? NULL : OTHER);
    if (length > MAX_DIMENSIONS) return this._writeTooLong(offset, length);
    this._reserve(offset + length);
    const floats = this._floats;
    if (!isArray) floats.set(vector, offset + 1);
    else {
      // Unrolled, because this loop dominates the cost of passing a slate of plain arrays.
      let index = 0;
      for (let target = offset + 1; index + 3 < length; index += 4, target += 4) {
        floats[target] = toNumberOrNaN(vector[index]);
        floats[target + 1] = toNumberOrNaN(vector[index + 1]);
        floats[target + 2] = toNumberOrNaN(vector[index + 2]);
        floats[target + 3] = toNumberOrNaN(vector[index + 3]);
      }
      for (; index < length; index++) floats[offset + 1 + index] = toNumberOrNaN(vector[index]);
    }
    return this._writeHeader(offset, VECTOR, offset + 1 + length);
  }

  private _writeValue(offset: number, value: unknown, remainingDepth: number): number {
    this._reserve(offset);
    if (typeof value !== 'object' || !value || 'getTime' in value)
      return this._writeScalar(offset, value);
    // `Object.keys` would create a string for each element of a typed array.
    if (remainingDepth === 0 || ArrayBuffer.isView(value)) return this._writeHeader(offset, OTHER);
    const isArray = Array.isArray(value);
    const entries = isArray ? value : Object.keys(value);
    if (isArray && value.length > MAX_LIST_LENGTH) return this._writeTooLong(offset, value.length);
    if ((this._remainingEntries -= entries.length) < 0) return this._writeHeader(offset, OTHER);
    let end = offset + 1;
    if (isArray) for (const entry of value) end = this._writeValue(end, entry, remainingDepth - 1);
    else {
      for (const key of entries) {
        end = this._writeScalar(end, key);
        end = this._writeValue(end, value[key as never], remainingDepth - 1);
      }
    }
    return this._writeHeader(offset, isArray ? LIST : FIELDS, end);
  }

  private _readWord(address: number): number {
    return this._memoryView.getUint32(address, true);
  }

  /** Returns the address after the value at `address`. */
  private _skipValue(address: number): number {
    return address + WORD_BYTES + WORD_BYTES * (this._readWord(address) >>> TAG_BITS);
  }

  private _decodeValue(address: number): unknown {
    const tag = this._readWord(address) & ((1 << TAG_BITS) - 1);
    const end = this._skipValue(address);
    let cursor = address + WORD_BYTES;
    if (tag === NUMBER) return this._memoryView.getFloat64(cursor, true);
    if (tag === NULL) return null;
    if (tag === TRUE || tag === FALSE) return tag === TRUE;
    if (tag === CONSTANT) return this._decodeConstant(cursor);
    if (tag === BYTES) return this._viewBytes(cursor).slice();
    if (tag === LIST) {
      const list = [];
      for (; cursor < end; cursor = this._skipValue(cursor)) list.push(this._decodeValue(cursor));
      return list;
    }
    if (tag === FIELDS) {
      const fields: Record<string, unknown> = {};
      for (; cursor < end; cursor = this._skipValue(cursor)) {
        const key = this._decodeValue(cursor) as string;
        cursor = this._skipValue(cursor);
        fields[key] = this._decodeValue(cursor);
      }
      return fields;
    }
    // Text of an odd length ends in two bytes of padding.
    const textEnd = end - 2 * (tag - TEXT);
    let text = '';
    for (; cursor < textEnd; cursor += 2)
      text += String.fromCharCode(this._memoryView.getUint16(cursor, true));
    return text;
  }

  /** Returns the bytes whose address and length are at `cursor`. */
  private _viewBytes(cursor: number): Uint8Array {
    const length = this._readWord(cursor + WORD_BYTES);
    return new Uint8Array(this._memoryView.buffer, this._readWord(cursor), length);
  }

  private _decodeConstant(cursor: number): string {
    const address = this._readWord(cursor);
    let text = this._constants.get(address);
    // One constant may be a prefix of another, at the same address.
    if (text?.length !== this._readWord(cursor + WORD_BYTES)) {
      text = String.fromCharCode(...this._viewBytes(cursor));
      this._constants.set(address, text);
    }
    return text;
  }
}
