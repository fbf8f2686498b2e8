import type { EngineHandle } from '../engine/handle.js';
import { eraseEvents } from '../engine/history.js';
import { loadRecord, serializePendingChanges, unloadRecords } from '../engine/records.js';
import {
  DELTA_PREFIX,
  HISTORY_PREFIX,
  createErasureKey,
  createKey,
  getKeyTime,
  getPageId,
  isCopyKey,
  observeKey,
  toCopyKey,
} from './keys.js';
import {
  type KeyedRecord,
  type RecordEntry,
  RecordState,
  isUnconfirmed,
  isUnsupported,
} from './record.js';
import type { StoreHealth } from './store-health.js';

/**
 * The records that the engine has loaded, each with its state.
 *
 * Invariant: the engine's history equals these records as `_reload` orders them, plus the changes that
 * `_takePendingChanges` has not taken yet. So any removal or reordering is handled by `_reload`.
 */
export class RecordCache {
  readonly entries = new Map<string, RecordEntry>();
  /** Whether the engine's remembered slates may contain items that another tab is erasing. */
  _hasStaleSlates = false;
  /** The time of the latest tombstone, in epoch milliseconds. */
  private _tombstoneTime = 0;

  constructor(
    readonly engine: EngineHandle,
    private readonly _health: StoreHealth,
  ) {}

  /** Returns the records that satisfy `predicate`, in key order. */
  _listRecords(predicate: (entry: RecordEntry, key: string) => unknown): KeyedRecord[] {
    return [...this.entries]
      .filter(([key, entry]) => predicate(entry, key))
      .sort(([keyA], [keyB]) => (keyA < keyB ? -1 : 1));
  }

  /** Returns the records that a snapshot would replace. */
  _listHistory(): KeyedRecord[] {
    return this._listRecords((entry, key) => !isUnsupported(entry) && key[0] === HISTORY_PREFIX);
  }

  /** Adds a pending delta or erasure under a new key. */
  _addDelta(contents: Omit<RecordEntry, 'state'>, isCopy = false): KeyedRecord {
    const key = contents.erasure ? createErasureKey() : createKey(DELTA_PREFIX);
    const record: KeyedRecord = [
      isCopy ? toCopyKey(key) : key,
      { ...contents, state: RecordState.Pending },
    ];
    this.entries.set(...record);
    return record;
  }

  /** Adds the engine's new changes as a pending record, if there are any. */
  _takePendingChanges(isCopy: boolean): KeyedRecord | undefined {
    const bytes = serializePendingChanges(this.engine);
    return bytes && this._addDelta({ bytes }, isCopy);
  }

  _isTombstoned(key: string): boolean {
    return getKeyTime(key) < this._tombstoneTime;
  }

  /** Drops every record that was created before `tombstoneKey`. */
  _applyTombstone(tombstoneKey: string): void {
    observeKey(tombstoneKey);
    if (getKeyTime(tombstoneKey) <= this._tombstoneTime) return;
    this._tombstoneTime = getKeyTime(tombstoneKey);
    for (const key of this.entries.keys()) if (this._isTombstoned(key)) this.entries.delete(key);
    this._reload({ dropSlates: true });
  }

  /** Empties the cache and the engine, and leaves the store as it is. */
  clear(): void {
    this.entries.clear();
    this._reload({ dropSlates: true });
  }

  /** Rebuilds the engine's history from the records. Changes that were not taken are lost. */
  _reload({ dropSlates = false } = {}): void {
    if (dropSlates) eraseEvents(this.engine);
    else unloadRecords(this.engine);
    const records = this._listRecords(() => true);
    const erasureKeys = records.flatMap(([key, { erasure }]) => (erasure ? [key] : []));
    // An erasure goes after every stored record that is not certain to be later. That includes this
    // page's own, unless it had adopted the erasure's page id.
    const isDelayed = ([key, entry]: KeyedRecord): boolean =>
      erasureKeys.some(
        (erasureKey) =>
          key >= erasureKey && (getPageId(key) === getPageId(erasureKey) || isUnconfirmed(entry)),
      );
    for (const record of records) if (!isDelayed(record)) this.load(record);
    for (const record of records) if (isDelayed(record)) this.load(record);
  }

  /** Applies one record to the engine's history. */
  load([key, entry]: KeyedRecord): void {
    if (entry.erasure) eraseEvents(this.engine, entry.erasure);
    const error = entry.bytes && loadRecord(this.engine, entry.bytes, isCopyKey(key));
    if (!error) return;
    if (error.code === 'newer-format') entry.state = RecordState.Unsupported;
    // Without its bytes, a rejected record is not reported again at the next reload.
    delete entry.bytes;
    this._health._recordRejection(error);
  }
}
