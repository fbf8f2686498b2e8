import { createTaskQueue } from '../base/task-queue.js';
import { yieldToEventLoop } from '../base/timers.js';
import {
  createSnapshot,
  isFullyCompacted,
  needsCompaction,
  replaceWithSnapshot,
} from './compaction.js';
import type { ConsentManager } from './consent.js';
import { SNAPSHOT_PREFIX, toOriginalKey } from './keys.js';
import { reconcileRecords } from './reconcile.js';
import type { RecordCache } from './record-cache.js';
import type { RecordWriter } from './record-writer.js';
import {
  type KeyedRecord,
  RecordState,
  type StoreContents,
  containsErasure,
  needsWrite,
} from './record.js';
import type { StoreHealth } from './store-health.js';

/** Every sync reads the store and retries failed writes. The mode says when it also compacts. */
export enum SyncMode {
  /** Only to apply an erasure. */
  Read,
  /** Also if `needsCompaction`. */
  CompactIfNeeded,
  /** Unless the history is a single snapshot already. */
  CompactFully,
}

/** Returns the mode that does the work of both. */
const mergeSyncModes = (current: SyncMode, requested: SyncMode): SyncMode =>
  current === SyncMode.Read || requested === SyncMode.CompactFully ? requested : current;

/** Each conflict means that another tab has just compacted, so a few attempts are enough. */
const MAX_SYNC_ATTEMPTS = 8;
/** More than this is not fetched and loaded in the same task. */
const LARGE_READ_BYTES = 100_000;

/** Resolves undefined if consent does not allow the contents to be used. */
export type StoreReader = (knownKeys: ReadonlySet<string>) => Promise<StoreContents | undefined>;

/**
 * Brings the record cache and the store into agreement, one sync at a time. There is no lock across
 * tabs: compaction is a conditional write, which fails if another tab has replaced its sources.
 */
export class Synchronizer {
  private readonly _enqueue = createTaskQueue();
  /** The sync that is queued and has not started, which further calls join. */
  private _nextSync?: Promise<boolean>;
  private _nextMode = SyncMode.Read;
  private _hasRead = false;

  /** `_appendChanges` moves the engine's pending changes into the cache, as a reload requires. */
  constructor(
    private readonly _cache: RecordCache,
    private readonly _writer: RecordWriter,
    private readonly _health: StoreHealth,
    private readonly _consent: ConsentManager,
    private readonly _readStore: StoreReader,
    private readonly _appendChanges: () => void,
  ) {}

  /** Reads without writing, which is all that the first ranking has to wait for. */
  _loadHistory(): Promise<unknown> {
    return this._enqueue(() =>
      this._readAndReconcile().catch((error) => this._health._recordFailure(error)),
    );
  }

  /** Resolves whether the store holds every change. It has no timeout. */
  sync(mode = SyncMode.Read): Promise<boolean> {
    this._nextMode = mergeSyncModes(this._nextMode, mode);
    this._appendChanges();
    return (this._nextSync ??= this._enqueue(() => {
      const mergedMode = this._nextMode;
      this._nextSync = undefined;
      this._nextMode = SyncMode.Read;
      return this._runSyncLoop(mergedMode).catch((error) => this._health._recordFailure(error));
    }));
  }

  private async _runSyncLoop(mode: SyncMode): Promise<boolean> {
    const { _cache: cache, _writer: writer, _health: health } = this;
    const failuresBeforeSync = health._failureCount;
    await Promise.all(writer._activeWrites);
    if (writer._unconfirmedRefusal) await writer._storeRefusal({});
    // A read could otherwise load the data that the refusal has to delete.
    if (writer._unconfirmedRefusal?.store === false) return false;
    for (let attempt = 1; attempt <= MAX_SYNC_ATTEMPTS; attempt++) {
      await Promise.all(writer._activeWrites);
      const failuresBeforeRead = health._failureCount;
      const tombstonedKeys = await this._readAndReconcile();
      if (tombstonedKeys.length > 0) {
        const isDeleted =
          writer._canWrite() && (await writer._writeChange({ remove: tombstonedKeys }));
        if (!isDeleted) return false;
      }
      // Only a read that starts after a failed write shows whether that write took effect.
      if (health._failureCount > failuresBeforeRead) continue;
      this._appendChanges();
      if (!writer._canWrite()) return false;

      const history = cache._listHistory();
      // When compaction keeps failing, as on a nearly full disk, small records may still fit.
      const canCompact = health._failureCount === failuresBeforeSync && attempt < MAX_SYNC_ATTEMPTS;
      const isErasing = containsErasure(history) && !cache.engine.error;
      if (isErasing || (canCompact && this._shouldCompact(history, mode))) {
        // An erasure that exists only in memory would be lost with the page.
        const mustFreeSpace =
          !canCompact &&
          health.error?.code === 'storage-full' &&
          history.some(([, entry]) => entry.erasure && needsWrite(entry));
        if (!(await this._compactHistory(history, mustFreeSpace))) continue;
      } else {
        const unwritten = cache._listRecords(needsWrite);
        if (unwritten.length > 0 && !(await writer._putRecords(unwritten))) return false;
      }
      await Promise.all(writer._activeWrites);
      if (cache._listRecords(needsWrite).length > 0) continue;
      if (writer._unconfirmedRefusal) return false;
      health.error = undefined;
      return true;
    }
    return false;
  }

  /** Returns the tombstoned keys that are still in the store. */
  private async _readAndReconcile(): Promise<string[]> {
    if (this._consent.store !== true) return [];
    const submitted = this._cache._listRecords((entry) => !needsWrite(entry));
    const knownKeys = new Set(submitted.map(([key]) => key));
    let { revision } = this._consent;
    const [contents] = await Promise.all([
      this._readStore(knownKeys).then((result) => {
        // A usable read is as of its end, since it may have applied a refusal of reports.
        if (result) revision = this._consent.revision;
        return result;
      }),
      ...this._writer._activeWrites,
    ]);
    let byteCount = 0;
    contents?.forEach((bytes) => (byteCount += bytes?.length ?? 0));
    if (byteCount > LARGE_READ_BYTES) await yieldToEventLoop();
    if (revision !== this._consent.revision) return this._readAndReconcile();
    if (!contents) return [];
    this._appendChanges();
    const isFirstRead = !this._hasRead;
    this._hasRead = true;
    return reconcileRecords(this._cache, contents, submitted, isFirstRead);
  }

  private _shouldCompact(history: KeyedRecord[], mode: SyncMode): boolean {
    if (mode === SyncMode.Read || this._cache.engine.error) return false;
    if (mode === SyncMode.CompactFully && !isFullyCompacted(history)) return true;
    return needsCompaction(this._cache, history);
  }

  /**
   * Replaces `history` by a snapshot, provided that all its stored records are still there. With
   * `deferSnapshot` it only deletes them, and leaves the snapshot pending.
   */
  private async _compactHistory(history: KeyedRecord[], deferSnapshot: boolean): Promise<boolean> {
    const cache = this._cache;
    const segments = this._writer._canWrite() && createSnapshot(cache, SNAPSHOT_PREFIX, history);
    if (!segments) return false;
    const [expect, remove]: [[string, boolean][], string[]] = [[], []];
    for (const [key, entry] of history) {
      // An erasure may be in the backup only, and applying one twice is harmless.
      if (entry.erasure || !needsWrite(entry)) remove.push(key);
      if (!entry.erasure && !needsWrite(entry)) expect.push([key, true]);
      // The original of a copy may have been stored since the read. Loaded after a snapshot that has
      // the copy's events, it would add them twice.
      if (!cache.entries.has(toOriginalKey(key))) expect.push([toOriginalKey(key), false]);
    }
    const change = deferSnapshot ? { expect, remove } : { expect, remove, put: segments };
    const unwritten = history.filter(([, entry]) => needsWrite(entry));
    return this._writer._writeChange(change, unwritten, () => {
      this._appendChanges();
      const state = deferSnapshot ? RecordState.Pending : RecordState.Stored;
      replaceWithSnapshot(cache, history, segments, state);
    });
  }
}
