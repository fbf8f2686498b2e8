// Promises for IndexedDB's events. The `idb` package would add 1 KB to every download.

export const awaitRequest = <T>(request: IDBRequest<T>): Promise<T> =>
  new Promise((resolve, reject) => {
    request.addEventListener('success', () => resolve(request.result));
    request.addEventListener('error', () => reject(request.error));
  });

/** Rejects if `transaction` is aborted, which the failure of any of its requests also causes. */
export const awaitTransaction = (transaction: IDBTransaction): Promise<unknown> =>
  new Promise((resolve, reject) => {
    transaction.addEventListener('complete', resolve);
    transaction.addEventListener('abort', () =>
      reject(transaction.error ?? new DOMException('AbortError', 'AbortError')),
    );
  });

/** `onUpgrade` runs if the database does not exist yet, or is older than `version`. */
export function openDatabase(
  name: string,
  version: number | undefined,
  onUpgrade: (transaction: IDBTransaction) => void,
): Promise<IDBDatabase> {
  const request = indexedDB.open(name, version);
  request.addEventListener('upgradeneeded', () => onUpgrade(request.transaction!));
  return awaitRequest(request);
}

/** Selects every key that starts with `prefix`. */
export const createPrefixRange = (prefix: string): IDBKeyRange =>
  IDBKeyRange.bound(prefix, `${prefix}\uffff`);
