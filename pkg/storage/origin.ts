// Operations on every IndexedDB history of the origin. None needs the engine.
import { STORE_TIMEOUT_MS, withTimeout } from '../base/timers.js';
import type { BackendStore } from './backend-store.js';
import { createRestoreChange, findCoveringTombstone } from './backup-restore.js';
import { awaitRequest } from './indexeddb-requests.js';
import { createIndexedDbStore } from './indexeddb-store.js';
import {
  DATABASE_NAME_PREFIX,
  ORIGIN_DATABASE_NAME,
  PENDING_REPORT_PREFIX,
  REFUSAL_KEYS,
  TOMBSTONE_PREFIX,
  createKey,
  getKeyTime,
  isJournalKey,
} from './keys.js';
import { type StoreContents, createEmptyRecord, readContents } from './record.js';
import { createTabChannel } from './tab-channel.js';
import { originBackup } from './unload-backup.js';

const listDatabaseNames = async (): Promise<string[]> =>
  (await indexedDB.databases()).map(({ name }) => `${name}`);

/** Calls `visit` for each history among `databaseNames`, and resolves with the results. */
function visitHistories<T>(
  databaseNames: string[],
  visit: (contents: StoreContents, store: BackendStore, databaseName: string) => T | Promise<T>,
): Promise<T[]> {
  const visitHistory = async (name: string): Promise<T> => {
    const store = createIndexedDbStore(name);
    try {
      return await visit(await readContents(store, new Set()), store, name);
    } finally {
      store.disconnect();
    }
  };
  return Promise.all(
    databaseNames.filter((name) => name.startsWith(DATABASE_NAME_PREFIX)).map(visitHistory),
  );
}

/** Deletes the arm and the report budget, unless a history that may store still needs them. */
export async function deleteUnusedOriginDatabase(): Promise<void> {
  const names = await listDatabaseNames();
  if (!names.includes(ORIGIN_DATABASE_NAME)) return;
  const refusals = await visitHistories(names, (contents) => contents.has(REFUSAL_KEYS.store));
  if (refusals.every(Boolean)) await awaitRequest(indexedDB.deleteDatabase(ORIGIN_DATABASE_NAME));
}

async function applyOriginTombstone(tombstoneKey: string): Promise<true> {
  await visitHistories(await listDatabaseNames(), async (contents, store, databaseName) => {
    // The read has restored the tombstone already, unless there is no `localStorage`.
    const change = createRestoreChange([createEmptyRecord(tombstoneKey)], contents);
    const keys = [...contents.keys()].filter(isJournalKey);
    const storedKey = findCoveringTombstone(keys, tombstoneKey)!;
    // Later events stay, because the next page may be resuming the call.
    const erasedKeys = keys.filter((key) => getKeyTime(key) < getKeyTime(storedKey));
    await store.write({ remove: [...erasedKeys, PENDING_REPORT_PREFIX] });
    if (change) await store.write(change);
    createTabChannel(databaseName)._broadcast({ forgotten: [storedKey] });
  });
  originBackup._removeRecord(tombstoneKey);
  return true;
}

/** Finishes a `forgetAllHistories` whose page was unloaded. */
export function resumeForgetAll(): void {
  for (const [key] of originBackup._listRecords())
    void withTimeout(applyOriginTombstone(key), STORE_TIMEOUT_MS);
}

/**
 * Erases the IndexedDB history of every name on this origin, in every tab. Refusals of consent
 * stay. Resolves false if that is not confirmed yet; the next trail to open then finishes it.
 */
export async function forgetAllHistories(): Promise<boolean> {
  if (!('indexedDB' in globalThis)) return true;
  const tombstoneKey = createKey(TOMBSTONE_PREFIX);
  originBackup._addRecords([createEmptyRecord(tombstoneKey)], false, () => true);
  // This also reaches a trail that has no database yet.
  createTabChannel(ORIGIN_DATABASE_NAME)._broadcast({ forgotten: [tombstoneKey] });
  return (await withTimeout(applyOriginTombstone(tombstoneKey), STORE_TIMEOUT_MS)) ?? false;
}
