import type { Change } from '../base/store.js';
import type { ReportRecords } from './report-records.js';

/** The records that all of a device's histories share: the arm and the budget. */
export interface DeviceRecords {
  /** Returns what follows `prefix` in each key that starts with it, as of the last read. */
  listKeySuffixes(prefix: string): string[];
  /** The same for the stores of the histories, this trail's first. Older versions write there. */
  listHistoryKeySuffixes(prefix: string): Promise<string[]>;
  /** Starts a read whose failure is not reported. It creates no database. */
  preload(): Promise<unknown>;
  /** Reads the records, unless each read of the history includes them. */
  _reload(): Promise<unknown>;
  /**
   * Applies `change` and, only if that succeeds, `historyChange` to this trail's store. Resolves
   * whether both were applied. After a conflict, the records have been read again.
   */
  compareAndSwap(change: Change, historyChange?: Change): Promise<boolean>;
}

const mergeChanges = (...changes: Change[]): Change => ({
  expect: changes.flatMap(({ expect = [] }) => expect),
  remove: changes.flatMap(({ remove = [] }) => remove),
  put: changes.flatMap(({ put = [] }) => put),
});

/** For a custom or memory store, which holds every record and takes both changes in one write. */
export const createSingleStoreRecords = (records: ReportRecords): DeviceRecords => ({
  listKeySuffixes: (prefix) => records.listKeySuffixes(prefix),
  listHistoryKeySuffixes: async (prefix) => records.listKeySuffixes(prefix),
  preload: async () => {},
  _reload: async () => {},
  compareAndSwap: (change, historyChange = {}) =>
    records.compareAndSwap(mergeChanges(change, historyChange)),
});
