import { isPrerendering } from '../base/page-lifecycle.js';
import type { Change } from '../base/store.js';
import type { Consent } from '../base/types.js';
import type { BackendStore } from './backend-store.js';
import type { StorageBackend } from './backend.js';
import type { ConsentManager } from './consent.js';
import { StoreEraser } from './eraser.js';
import { NOT_REFUSED } from './keys.js';
import { type KeyedRecord, RecordState, toKeyedBytes } from './record.js';
import type { StoreHealth } from './store-health.js';
import type { TabChannel } from './tab-channel.js';

/** Performs the journal's writes, and updates the state of the records in them. Never rejects. */
export class RecordWriter {
  readonly _activeWrites = new Set<Promise<unknown>>();
  readonly eraser: StoreEraser;
  private readonly _store: BackendStore;
  /** A refusal that the store has not confirmed yet. */
  _unconfirmedRefusal?: Consent;
  /**
   * Whether a read has found no refusal, and another tab's would have arrived as a message since.
   * Only then may a put go without an `expect` check, which cannot commit before an unload.
   */
  _isConsentCurrent = false;

  constructor(
    backend: StorageBackend,
    private readonly _consent: ConsentManager,
    private readonly _health: StoreHealth,
    private readonly _tabs: TabChannel,
  ) {
    this._store = backend.store!;
    this.eraser = new StoreEraser(backend, _tabs);
  }

  /** Whether records may be stored now. Deleting needs no such check. */
  _canWrite(): boolean {
    return (
      this._consent.store === true && this._unconfirmedRefusal?.store !== false && !isPrerendering()
    );
  }

  _putRecords(records: KeyedRecord[]): Promise<boolean> {
    return this._writeChange({ put: records.map(toKeyedBytes) }, records);
  }

  /** Resolves whether `change` was applied, and rejects if the store does. */
  async _writeUnlessRefused(change: Change): Promise<boolean> {
    const needsCheck = change.put && !this._isConsentCurrent;
    const checked = needsCheck
      ? { ...change, expect: [...(change.expect ?? []), NOT_REFUSED] }
      : change;
    return (await this._store.write(checked)) !== false;
  }

  _writeChange(change: Change, records?: KeyedRecord[], onSuccess?: () => void): Promise<boolean> {
    return this._trackWrite(this._writeUnlessRefused(change), records, onSuccess);
  }

  /**
   * Resolves whether the write that `operation` has started was applied. `records` are the
   * unwritten records whose contents it stores. `onSuccess` runs before any other code sees them
   * as stored.
   */
  _trackWrite(
    operation: Promise<boolean>,
    records: KeyedRecord[] = [],
    onSuccess?: () => void,
  ): Promise<boolean> {
    // A failed `expect` check changes nothing, so each record then returns to its previous state.
    const statesOnFailure = records.map(([, { state }]) => state);
    for (const [, entry] of records) entry.state = RecordState.Writing;
    const write = operation
      .catch((error) => {
        statesOnFailure.fill(RecordState.WriteFailed);
        return this._health._recordFailure(error);
      })
      .then((isWritten) => {
        this._activeWrites.delete(write);
        records.forEach(([, entry], index) => {
          // The unload backup may have taken the record in the meantime.
          if (entry.state === RecordState.Writing)
            entry.state = isWritten ? RecordState.Stored : statesOnFailure[index]!;
        });
        if (isWritten) {
          onSuccess?.();
          this._tabs._broadcast({});
        }
        return isWritten;
      });
    this._activeWrites.add(write);
    return write;
  }

  /** Saves records to the unload backup, and marks those that it took as stored. */
  _backUpRecords(records: KeyedRecord[]): void {
    const savedKeys = this._store._writeBackupSync?.(records.map(toKeyedBytes));
    for (const [key, entry] of records) if (savedKeys?.has(key)) entry.state = RecordState.Stored;
  }

  /** Also retries an earlier refusal. Until one of `store` succeeds, nothing else is stored. */
  _storeRefusal({ store, report }: Consent): Promise<boolean> {
    const refusal = { ...this._unconfirmedRefusal };
    if (store === false) refusal.store = store;
    if (report === false) refusal.report = report;
    this._unconfirmedRefusal = refusal;
    return this._trackWrite(this.eraser._storeRefusal(refusal), [], () => {
      if (this._unconfirmedRefusal === refusal) this._unconfirmedRefusal = undefined;
    });
  }
}
