// Lists report keys in IndexedDB. Unlike a store's `read`, this fetches no value and never creates
// a database, so it is safe before a stored refusal has been read.
import { withTimeout } from '../base/timers.js';
import { awaitRequest, createPrefixRange, openDatabase } from '../storage/indexeddb-requests.js';
import { DATABASE_NAME_PREFIX, REPORT_PREFIX } from '../storage/keys.js';

const SCAN_TIMEOUT_MS = 1000;

/** Resolves with no keys if the database does not exist. */
export async function readReportKeys(databaseName: string): Promise<string[]> {
  let isMissing = false;
  const database = await openDatabase(databaseName, undefined, (transaction) => {
    isMissing = true;
    transaction.abort();
  }).catch((error) => {
    if (!isMissing) throw error;
  });
  if (!database) return [];
  try {
    const storeName = database.objectStoreNames[0]!;
    const store = database.transaction(storeName).objectStore(storeName);
    return awaitRequest(store.getAllKeys(createPrefixRange(REPORT_PREFIX))) as Promise<string[]>;
  } finally {
    // The transaction still completes, and no connection is left to block a deletion.
    database.close();
  }
}

/** Reads the database of every name. It skips one that fails, and all without `databases()`. */
export async function readReportKeysOfAllNames(): Promise<string[]> {
  const databases = await withTimeout(Promise.resolve(indexedDB.databases?.()), SCAN_TIMEOUT_MS);
  const keyLists = await Promise.all(
    (databases ?? [])
      .filter(({ name }) => name?.startsWith(DATABASE_NAME_PREFIX))
      .map(({ name }) => withTimeout(readReportKeys(name!), SCAN_TIMEOUT_MS)),
  );
  return keyLists.flatMap((keys) => keys ?? []);
}
