// The writes that erase or refuse. They need no engine and no read, and each is durable when its
// function returns, as far as the store has a synchronous backup.
import { CONSENT_KINDS, type ConsentKind } from '../base/consent.js';
import { ignoreError } from '../base/errors.js';
import { parseSelection } from '../base/selection.js';
import type { Change } from '../base/store.js';
import { STORE_TIMEOUT_MS, withTimeout } from '../base/timers.js';
import type { Consent, TrailOptions } from '../base/types.js';
import type { Selection } from '../generated/engine.js';
import type { BackendStore } from './backend-store.js';
import { type StorageBackend, selectBackend } from './backend.js';
import {
  DATA_PREFIXES,
  HISTORY_PREFIX,
  NOT_REFUSED,
  PENDING_REPORT_PREFIX,
  REFUSAL_KEYS,
  TOMBSTONE_PREFIX,
  createErasureKey,
  createKey,
} from './keys.js';
import { deleteUnusedOriginDatabase } from './origin.js';
import { createEmptyRecord, encodeErasure } from './record.js';
import { type TabChannel, createTabChannel } from './tab-channel.js';

/** Another name's busy database must not hold up this one. The next refused page tries again. */
const ORIGIN_TIMEOUT_MS = 1000;

/** Each method calls the store before it returns, and rejects if the store does. */
export class StoreEraser {
  private readonly _store: BackendStore;

  /** `_backend` must have a store. */
  constructor(
    private readonly _backend: StorageBackend,
    private readonly _tabs: TabChannel,
  ) {
    this._store = _backend.store!;
  }

  /** Remembers the fields of `changes` that are false. A refusal of `store` also deletes all data. */
  async _storeRefusal(changes: Consent): Promise<boolean> {
    const store = this._store;
    const kinds = CONSENT_KINDS.filter((kind) => changes[kind] === false);
    const put = kinds.map((kind) => createEmptyRecord(REFUSAL_KEYS[kind]));
    const remove = changes.store === false ? DATA_PREFIXES : [];
    if (put.length === 0) return true;
    // A separate deletion succeeds even if a full disk rejects the marker.
    const writes = [remove.length > 0 && store.write({ remove })];
    store._writeBackupSync?.(put);
    writes.push(store.write({ remove, put }));
    for (const kind of kinds)
      this._tabs._broadcast({ [kind === 'store' ? 'withdrawn' : 'refused']: true, stored: true });
    await Promise.all(writes);
    if (changes.store === false) await this._deleteOriginData();
    return true;
  }

  /**
   * Given the `markerKey` that a read found, also deletes what was stored despite the refusal, and
   * resolves false if that key is gone. Without it there is no `expect` check, so that the write
   * commits even if the page is unloaded in this task.
   */
  async _liftRefusal(kind: ConsentKind, markerKey?: string): Promise<boolean> {
    const remove = [REFUSAL_KEYS[kind], ...(markerKey && kind === 'store' ? DATA_PREFIXES : [])];
    const change: Change = markerKey ? { expect: [[markerKey, true]], remove } : { remove };
    const isLifted = (await this._store.write(change)) !== false;
    if (isLifted) this._tabs._broadcast({ granted: kind });
    return isLifted;
  }

  /** Deletes what a tab wrote before it learnt of a refusal, unless that has been lifted since. */
  async _deleteRefusedData(): Promise<boolean> {
    await this._store.write({ expect: [[REFUSAL_KEYS.store, true]], remove: DATA_PREFIXES });
    await this._deleteOriginData();
    return true;
  }

  private async _deleteOriginData(): Promise<void> {
    if (this._backend.kind === 'indexeddb')
      await withTimeout(deleteUnusedOriginDatabase(), ORIGIN_TIMEOUT_MS);
  }

  async _deleteHistory(tombstoneKey: string): Promise<boolean> {
    const store = this._store;
    const put = [createEmptyRecord(tombstoneKey)];
    const deletion = store.write({ remove: [HISTORY_PREFIX, PENDING_REPORT_PREFIX] });
    this._tabs._broadcast({ forgotten: [tombstoneKey] });
    // The tombstone stands in for the deletion if the page is unloaded first.
    if (store._writeBackupSync?.(put))
      store.write({ expect: [NOT_REFUSED], put }).catch(ignoreError);
    await deletion;
    return true;
  }

  /** From now on every load applies `selection`, and the next compaction deletes the events. */
  async _storeErasure(key: string, selection: Selection): Promise<boolean> {
    const store = this._store;
    const put = [encodeErasure(key, selection)];
    store._writeBackupSync?.(put);
    const writes = [
      store.write({ expect: [NOT_REFUSED], put }),
      store.write({ remove: [PENDING_REPORT_PREFIX] }),
    ];
    this._tabs._broadcast({ forgotten: [key, selection] });
    return (await Promise.all(writes))[0] !== false;
  }
}

/** Erases and refuses for a history that no trail has open. Each call has a timeout. */
export interface Eraser {
  /** Resolves whether the events are deleted, which for a selection takes an engine. */
  forget(selection?: Selection): Promise<boolean>;
  /** Acts on the fields that are false. Resolves whether the store has confirmed it. */
  refuse(changes: Consent): Promise<boolean>;
}

export function createBackendEraser(backend: StorageBackend): Eraser {
  const eraser = backend.store && new StoreEraser(backend, createTabChannel(backend._channelName));
  const awaitResult = async (operation?: Promise<boolean>): Promise<boolean> =>
    !operation || !!(await withTimeout(operation, STORE_TIMEOUT_MS));
  return {
    async forget(input) {
      const selection = parseSelection(input);
      return awaitResult(
        selection
          ? eraser?._storeErasure(createErasureKey(), selection).then(() => false)
          : eraser?._deleteHistory(createKey(TOMBSTONE_PREFIX)),
      );
    },
    refuse: (changes) => awaitResult(eraser?._storeRefusal(changes)),
  };
}

export const createEraser = ({
  name = 'default',
  storage,
}: Pick<TrailOptions, 'name' | 'storage'>): Eraser =>
  createBackendEraser(selectBackend(storage, name));
