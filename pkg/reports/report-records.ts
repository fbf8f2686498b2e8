import type { Change } from '../base/store.js';
import { REPORT_PREFIX } from '../storage/keys.js';
import type { PersistenceManager } from '../storage/persistence-manager.js';
import type { StoreContents } from '../storage/record.js';
import type { KeyedBytes } from '../storage/record.js';
import { selectKeySuffixes } from './keys.js';

/** Creates empty records, whose information is all in their keys. */
export const createMarkerRecords = (...keys: string[]): KeyedBytes[] =>
  keys.map((key) => [key, new Uint8Array()]);

/**
 * A synchronous view of the store's report records, updated by each read of the history and by each
 * write made here. With the `'memory'` backend it is their only copy.
 */
export class ReportRecords {
  private _records: StoreContents = new Map();
  private readonly _listeners: (() => void)[] = [];

  constructor(private readonly _persistence: PersistenceManager) {
    _persistence._subscribeToReads((contents) => {
      this._records = new Map([...contents].filter(([key]) => key[0] === REPORT_PREFIX));
      this._notifyListeners();
    });
  }

  subscribe(listener: () => void): void {
    this._listeners.push(listener);
  }

  getBytes(key: string): Uint8Array | undefined {
    return this._records.get(key);
  }

  /** Returns what follows `prefix` in each key that starts with it. */
  listKeySuffixes(prefix: string): string[] {
    return selectKeySuffixes(this._records.keys(), prefix);
  }

  /** Removes the keys that start with `prefix` from this view, but not from the store. */
  evictKeys(prefix: string): void {
    for (const key of this._records.keys()) if (key.startsWith(prefix)) this._records.delete(key);
  }

  /** Resolves whether `change` was applied. Rejects if the store does. */
  async _writeChange(change: Change): Promise<boolean> {
    if (!(await this._persistence._writeDirectly(change))) return false;
    for (const prefix of change.remove ?? []) this.evictKeys(prefix);
    for (const [key, bytes] of change.put ?? []) this._records.set(key, bytes);
    this._notifyListeners();
    return true;
  }

  /** Applies a conditional `change`. If another tab wrote first, reads its records instead. */
  async compareAndSwap(change: Change): Promise<boolean> {
    const isApplied = await this._writeChange(change);
    if (!isApplied) await this._persistence.flush();
    return isApplied;
  }

  private _notifyListeners(): void {
    for (const listener of this._listeners) listener();
  }
}
