import type { ErrorReporter } from '../base/errors.js';
import { addWindowListener } from '../base/page-lifecycle.js';
import type { Change } from '../base/store.js';
import { rejectOnTimeout, withTimeout } from '../base/timers.js';
import { INTERRUPTED } from '../storage/backend-store.js';
import { createIndexedDbStore } from '../storage/indexeddb-store.js';
import { ORIGIN_DATABASE_NAME } from '../storage/keys.js';
import { readReportKeys, readReportKeysOfAllNames } from './database-keys.js';
import type { DeviceRecords } from './device-records.js';
import { selectKeySuffixes } from './keys.js';
import type { ReportRecords } from './report-records.js';

const DATABASE_TIMEOUT_MS = 3000;

/** Holds a connection only during the write, and aborts it if the page stops running. */
async function writeOriginDatabase(change: Change): Promise<boolean> {
  const store = createIndexedDbStore(ORIGIN_DATABASE_NAME);
  const removers = ['freeze', 'pagehide'].map((type) => addWindowListener(type, store.disconnect));
  try {
    return await store.write(change);
  } finally {
    for (const removeListener of removers) removeListener();
    store.disconnect();
  }
}

/**
 * For IndexedDB, where the device's records are in the origin's database. No transaction spans two
 * databases, so a crash between the writes of `compareAndSwap` leaves only the first.
 */
export class OriginRecords implements DeviceRecords {
  private _keys: string[] = [];

  constructor(
    private readonly _historyRecords: ReportRecords,
    private readonly _isBlocked: () => boolean,
    private readonly _reportError: ErrorReporter,
  ) {}

  listKeySuffixes(prefix: string): string[] {
    return selectKeySuffixes(this._keys, prefix);
  }

  async listHistoryKeySuffixes(prefix: string): Promise<string[]> {
    const suffixes = selectKeySuffixes(await readReportKeysOfAllNames(), prefix);
    return [...this._historyRecords.listKeySuffixes(prefix), ...suffixes];
  }

  async preload(): Promise<void> {
    const keys = await withTimeout(readReportKeys(ORIGIN_DATABASE_NAME), DATABASE_TIMEOUT_MS);
    this._keys = keys ?? [];
  }

  async _reload(): Promise<void> {
    this._keys = await this._reportFailure(readReportKeys(ORIGIN_DATABASE_NAME));
  }

  async compareAndSwap(change: Change, historyChange?: Change): Promise<boolean> {
    // A write creates the database, and consent may have changed while the caller was reading.
    if (this._isBlocked()) return false;
    if (!(await this._reportFailure(writeOriginDatabase(change)))) {
      await this._reload();
      return false;
    }
    const { remove = [], put = [] } = change;
    this._keys = this._keys
      .filter((key) => !remove.some((prefix) => key.startsWith(prefix)))
      .concat(put.map(([key]) => key));
    return !historyChange || this._historyRecords.compareAndSwap(historyChange);
  }

  private _reportFailure<T>(operation: Promise<T>): Promise<T> {
    const timeoutReason = `no result within ${DATABASE_TIMEOUT_MS} ms`;
    return rejectOnTimeout(operation, DATABASE_TIMEOUT_MS, timeoutReason).catch((error) => {
      // A refusal of consent deletes the database, which may abort the operation.
      if (error !== INTERRUPTED && !this._isBlocked())
        this._reportError('report-failed', `the database '${ORIGIN_DATABASE_NAME}' failed`, error);
      throw error;
    });
  }
}
