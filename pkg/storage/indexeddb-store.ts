import { ignoreError } from '../base/errors.js';
import { addWindowListener } from '../base/page-lifecycle.js';
import type { Change } from '../base/store.js';
import { type BackendStore, INTERRUPTED } from './backend-store.js';
import { createRestoreChange } from './backup-restore.js';
import {
  awaitRequest,
  awaitTransaction,
  createPrefixRange,
  openDatabase,
} from './indexeddb-requests.js';
import { isControlKey, isRefusalKey } from './keys.js';
import type { KeyedBytes, StoreContents } from './record.js';
import { UnloadBackup, originBackup } from './unload-backup.js';

// WIRE FORMAT: the database's schema.
const DATABASE_VERSION = 1;
const OBJECT_STORE_NAME = 'records';

let isPageUnloaded = false;

function trackUnload({ type }: Event): void {
  isPageUnloaded = type === 'pagehide';
}

/**
 * Connects at the first call, and again after any failure or `disconnect`. It disconnects when the
 * page is unloaded or frozen, and does not connect while the page is unloaded.
 */
export function createIndexedDbStore(databaseName: string): Required<BackendStore> {
  for (const type of ['pagehide', 'pageshow']) addWindowListener(type, trackUnload);
  const backup = new UnloadBackup(`${databaseName}:`);
  const activeTransactions = new Set<IDBTransaction>();
  let connection: IDBDatabase | undefined;
  let pendingConnection: Promise<IDBDatabase> | undefined;
  let lastOpenResult: 'none' | 'succeeded' | 'failed' = 'none';
  /** False while there have only been deletions and erasures, which must not create a database. */
  let canCreateDatabase = false;
  let disconnectCount = 0;
  /** The markers that this page has written and not removed. */
  let refusals: KeyedBytes[] = [];
  let listenerRemovers: (() => void)[] = [];

  function closeConnection(): void {
    for (const removeListener of listenerRemovers) removeListener();
    if (connection) connection.close();
    else pendingConnection?.then((database) => database.close(), ignoreError);
    connection = pendingConnection = undefined;
  }

  /** Also aborts transactions: one that waits for a frozen page would block every other tab. */
  function disconnect(): void {
    disconnectCount++;
    for (const transaction of activeTransactions) {
      try {
        transaction.abort();
      } catch {
        // The transaction is already committing.
      }
    }
    closeConnection();
  }

  function createSchema(transaction: IDBTransaction): void {
    if (!canCreateDatabase) return transaction.abort();
    transaction.db.createObjectStore(OBJECT_STORE_NAME);
    // The backups of a database that has since been deleted must not restore its data.
    backup._removeRecords((_key, hadDatabase) => hadDatabase);
  }

  function handleVersionChange(): void {
    closeConnection();
    // A tab of version 0.1.0 answers a refusal by deleting the database, marker included.
    if (refusals.length > 0) write({ put: refusals.splice(0) }).catch(ignoreError);
  }

  function openConnection(): Promise<IDBDatabase> {
    listenerRemovers = ['pagehide', 'freeze'].map((type) => addWindowListener(type, disconnect));
    const attempt = openDatabase(databaseName, DATABASE_VERSION, createSchema);
    attempt.then(
      (database) => {
        database.addEventListener('versionchange', handleVersionChange);
        database.addEventListener('close', closeConnection);
        lastOpenResult = 'succeeded';
        if (pendingConnection === attempt) connection = database;
      },
      () => (lastOpenResult = 'failed'),
    );
    return attempt;
  }

  /**
   * With an open connection, `operation` starts synchronously, as it must just before an unload.
   * Any failure closes the connection, because Safari loses connections and a new one works.
   */
  async function withConnection<T>(operation: (database: IDBDatabase) => Promise<T>): Promise<T> {
    if (isPageUnloaded && !connection) throw INTERRUPTED;
    const initialDisconnectCount = disconnectCount;
    try {
      const database = connection ?? (await (pendingConnection ??= openConnection()));
      if (disconnectCount === initialDisconnectCount) return await operation(database);
    } catch (error) {
      if (disconnectCount === initialDisconnectCount) {
        closeConnection();
        throw error;
      }
    }
    throw INTERRUPTED;
  }

  function beginTransaction(
    database: IDBDatabase,
    mode: IDBTransactionMode,
    durability: IDBTransactionDurability,
  ): [store: IDBObjectStore, completion: Promise<unknown>] {
    const transaction = database.transaction(OBJECT_STORE_NAME, mode, { durability });
    const completion = awaitTransaction(transaction);
    activeTransactions.add(transaction);
    void completion.catch(ignoreError).then(() => activeTransactions.delete(transaction));
    return [transaction.objectStore(OBJECT_STORE_NAME), completion];
  }

  async function readRecords(
    database: IDBDatabase,
    knownKeys: ReadonlySet<string>,
  ): Promise<StoreContents> {
    const [store] = beginTransaction(database, 'readonly', 'default');
    const keysRequest = awaitRequest(store.getAllKeys()) as Promise<string[]>;
    const readUnknownValues = async (): Promise<Uint8Array[]> =>
      Promise.all(
        (await keysRequest).map((key) =>
          knownKeys.has(key) ? undefined : awaitRequest(store.get(key)),
        ),
      );
    const valuesRequest = knownKeys.size > 0 ? readUnknownValues() : awaitRequest(store.getAll());
    const [keys, values] = await Promise.all([keysRequest, valuesRequest]);
    const contents = new Map(keys.map((key, index) => [key, values[index]]));
    restoreBackup(database, contents);
    return contents;
  }

  /** Moves the backup's records to the database, and updates `contents` to match. */
  function restoreBackup(database: IDBDatabase, contents: StoreContents): void {
    const records = backup._listRecords();
    const change = createRestoreChange([...records, ...originBackup._listRecords()], contents);
    const removeBackups = (): void => records.forEach(([key]) => backup._removeRecord(key));
    if (change) writeChange(database, change).then(removeBackups, ignoreError);
    else removeBackups();
  }

  async function writeChange(
    database: IDBDatabase,
    { expect = [], remove = [], put = [] }: Change,
  ): Promise<boolean> {
    // A deletion, or the record of a report that is about to be sent, must survive a power loss.
    const durability = expect.length + remove.length > 0 ? 'strict' : 'default';
    const [store, completion] = beginTransaction(database, 'readwrite', durability);
    if (expect.length > 0) {
      const keys = new Set(await awaitRequest(store.getAllKeys()));
      if (expect.some(([key, isPresent]) => keys.has(key) !== isPresent)) return false;
    }
    try {
      for (const prefix of remove) store.delete(createPrefixRange(prefix));
      for (const [key, bytes] of put) store.put(bytes, key);
    } catch (error) {
      // Otherwise a compaction's deletions would commit without the snapshot that replaces them.
      store.transaction.abort();
      throw error;
    }
    // Auto-commit waits for the page, which may have been unloaded: w3c/IndexedDB#482.
    store.transaction.commit?.();
    await completion;
    return true;
  }

  async function write(change: Change): Promise<boolean> {
    const { expect, remove = [], put = [] } = change;
    const isRemoved = (key: string): boolean => remove.some((prefix) => key.startsWith(prefix));
    if (!expect && remove.length > 0) backup._removeRecords(isRemoved);
    // An erasure needs a database only if the backup has events for it to apply to.
    canCreateDatabase ||=
      put.some(([key]) => isRefusalKey(key) || !isControlKey(key)) ||
      backup._listRecords().some(([key]) => !isControlKey(key));
    refusals = [...refusals, ...put].filter(([key]) => isRefusalKey(key) && !isRemoved(key));
    const isWritten = await withConnection((database) => writeChange(database, change)).catch(
      (error) => {
        if (canCreateDatabase || error?.name !== 'AbortError') throw error;
        // `createSchema` aborted because there is no database, and so nothing to delete.
        return true;
      },
    );
    // Only a refusal makes the write of a backed-up record fail, and then the backup must go too.
    for (const [key] of put) backup._removeRecord(key);
    if (isWritten && expect && remove.length > 0) backup._removeRecords(isRemoved);
    return isWritten;
  }

  return {
    read(knownKeys) {
      canCreateDatabase = true;
      return withConnection((database) => readRecords(database, knownKeys));
    },
    write,
    disconnect,
    // If the database cannot be opened, no later page may be able to remove a backup of events.
    _writeBackupSync: (records) =>
      backup._addRecords(
        records.filter(([key]) => lastOpenResult !== 'failed' || isControlKey(key)),
        lastOpenResult === 'succeeded',
        isControlKey,
      ),
  };
}
