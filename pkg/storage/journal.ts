import type { EngineHandle } from '../engine/handle.js';
import type { Selection } from '../generated/engine.js';
import type { StorageBackend } from './backend.js';
import { hasTooManyDeltas, mergePendingRecords } from './compaction.js';
import type { ConsentManager } from './consent.js';
import { ERASURE_SUFFIX, TOMBSTONE_PREFIX, createKey, isErasureKey } from './keys.js';
import { RecordCache } from './record-cache.js';
import { RecordWriter } from './record-writer.js';
import {
  type KeyedRecord,
  RecordState,
  containsErasure,
  isUnconfirmed,
  isUnsupported,
} from './record.js';
import type { StoreHealth } from './store-health.js';
import { type StoreReader, SyncMode, Synchronizer } from './synchronizer.js';
import type { TabChannel, TabMessage } from './tab-channel.js';

/** While records cannot be written, any more than this are merged into one. */
const MAX_PENDING_RECORDS = 64;

/**
 * Turns each change of the history into a record: a delta, an erasure or a tombstone. Records are
 * appended without reading the store first, because a page that is unloading has no time to.
 */
export class Journal {
  readonly _synchronizer: Synchronizer;
  private readonly _cache: RecordCache;
  readonly writer: RecordWriter;
  private _isPageUnloaded = false;

  constructor(
    engine: EngineHandle,
    backend: StorageBackend,
    readStore: StoreReader,
    private readonly _consent: ConsentManager,
    private readonly _health: StoreHealth,
    private readonly _tabs: TabChannel,
  ) {
    this._cache = new RecordCache(engine, _health);
    this.writer = new RecordWriter(backend, _consent, _health, _tabs);
    this._synchronizer = new Synchronizer(
      this._cache,
      this.writer,
      _health,
      _consent,
      readStore,
      () => this._appendChanges(),
    );
  }

  /** Starts writing the engine's pending changes before it returns. */
  _appendChanges(isCopy = false): void {
    const record = this._cache._takePendingChanges(isCopy);
    if (record) this._submitRecord(record);
  }

  /** While the page is unloaded, records go to the synchronous backup, which cannot be aborted. */
  _setPageUnloaded(isUnloaded: boolean): void {
    this._isPageUnloaded = isUnloaded;
    if (isUnloaded) this.writer._isConsentCurrent = false;
    this._appendChanges();
    if (!isUnloaded) return;
    if (this.writer._canWrite()) {
      const records = this._cache._listRecords((entry) => isUnconfirmed(entry) || entry.erasure);
      this.writer._backUpRecords(records);
      this._tabs._broadcast({});
    }
  }

  /**
   * Applies `erasure`, which the engine has already applied, to the store. The snapshot for that is
   * fast to take once `cacheWarmup` has resolved. Resolves whether no selected event is left.
   */
  async _eraseSelection(erasure: Selection, cacheWarmup: Promise<void>): Promise<boolean> {
    const cache = this._cache;
    const record = cache._addDelta({ erasure });
    const isRefused = this._consent.store === false;
    if (isRefused) mergePendingRecords(cache);
    // Also under a refusal, which another page may have lifted unnoticed.
    void this.writer._trackWrite(this.writer.eraser._storeErasure(record[0], erasure), [record]);
    await cacheWarmup;
    if (isRefused) return true;
    const isStored = await this._synchronizer.sync();
    return isStored && !cache.engine.error && !this._hasUnsupportedRecords();
  }

  /** Resolves whether the history is gone from the store. */
  async _eraseHistory(): Promise<boolean> {
    // The tombstone keeps a tab that misses the message from writing old events back.
    const key = createKey(TOMBSTONE_PREFIX);
    this._cache.entries.set(key, { state: RecordState.Pending });
    this._cache._applyTombstone(key);
    const isDeleted = await this.writer._trackWrite(this.writer.eraser._deleteHistory(key));
    return (await this._synchronizer.sync()) || isDeleted;
  }

  /** Erases the history in memory only. */
  _clearMemory(): void {
    this._cache.clear();
  }

  /** Adds another history's events, apart from those that this one has. A sync stores them. */
  _addCopy(key: string, bytes: Uint8Array): void {
    this._appendChanges();
    if (this._cache._isTombstoned(key)) return;
    this._cache.entries.set(key, { state: RecordState.Pending, bytes });
    this._cache._reload();
  }

  /** Whether the store has records that this version can neither read nor erase from. */
  _hasUnsupportedRecords(): boolean {
    return this._cache._listRecords(isUnsupported).length > 0;
  }

  /** Applies another tab's `forget`, if the message has one, and reads that tab's writes. */
  _handleTabMessage({ forgotten }: TabMessage): void {
    const [key = '', erasure] = forgotten ?? [];
    const cache = this._cache;
    this._appendChanges();
    if (erasure) {
      cache._hasStaleSlates = true;
      // The other tab cannot reach this tab's unconfirmed records. If it runs version 0.1.0, whose
      // keys have no suffix, it cannot erase from format 2 either.
      if (!isErasureKey(key) || cache._listRecords(isUnconfirmed).length > 0) {
        cache.entries.set(isErasureKey(key) ? key : key + ERASURE_SUFFIX, {
          state: RecordState.Pending,
          erasure,
        });
        cache._reload();
      }
    } else if (key) cache._applyTombstone(key);
    void this._synchronizer.sync();
  }

  private _submitRecord(record: KeyedRecord): void {
    const { _cache: cache, writer } = this;
    if (!writer._canWrite()) {
      // Merging would drop a pending erasure, which has yet to be applied to the store.
      if (cache.entries.size > MAX_PENDING_RECORDS && !containsErasure(cache._listHistory()))
        mergePendingRecords(cache);
      return;
    }
    if (this._isPageUnloaded) writer._backUpRecords([record]);
    if (!isUnconfirmed(record[1])) return;
    const wasFailing = this._health.error !== undefined;
    void writer._putRecords([record]).then((isWritten) => {
      // A sync after the first failure reopens a lost connection. A sync after the first success
      // stores the records that a full disk had rejected.
      const needsSync = isWritten ? wasFailing || hasTooManyDeltas(cache) : !wasFailing;
      if (needsSync && !this._isPageUnloaded)
        void this._synchronizer.sync(SyncMode.CompactIfNeeded);
    });
  }
}
