// Updates the record cache, and through it the engine, from one read of the store.
import {
  HISTORY_PREFIX,
  SNAPSHOT_PREFIX,
  TOMBSTONE_PREFIX,
  adoptPageId,
  isCopyKey,
  isErasureKey,
  isFutureDated,
  isJournalKey,
  observeKey,
  toCopyKey,
} from './keys.js';
import type { RecordCache } from './record-cache.js';
import {
  type KeyedRecord,
  type RecordEntry,
  RecordState,
  type StoreContents,
  containsErasure,
  decodeErasure,
  isUnconfirmed,
  needsWrite,
} from './record.js';

function applyTombstones(cache: RecordCache, keys: string[], isFirstRead: boolean): void {
  for (const tombstoneKey of keys.filter((key) => key.startsWith(TOMBSTONE_PREFIX))) {
    // This page's records are newer than the tombstone, whatever their keys say, so rekey them.
    if (isFirstRead && isFutureDated(tombstoneKey)) {
      for (const [key, entry] of cache._listHistory()) {
        cache.entries.delete(key);
        cache._addDelta(entry, isCopyKey(key));
      }
    }
    cache._applyTombstone(tombstoneKey);
  }
}

/** Drops the records that another tab has compacted or erased. Returns whether there were any. */
function dropDeletedRecords(
  cache: RecordCache,
  contents: StoreContents,
  submitted: KeyedRecord[],
): boolean {
  const previousCount = cache.entries.size;
  const hasUnconfirmed = cache._listRecords(isUnconfirmed).length > 0;
  for (const [key, entry] of submitted) {
    if (isUnconfirmed(entry) || contents.has(key)) continue;
    // The tab that applied an erasure could not reach this tab's unconfirmed records.
    if (entry.erasure && hasUnconfirmed) entry.state = RecordState.Pending;
    else cache.entries.delete(key);
  }
  return cache.entries.size < previousCount;
}

function createStoredEntry(key: string, bytes: unknown): RecordEntry {
  if (key[0] !== HISTORY_PREFIX) return { state: RecordState.Stored };
  // A value that is not bytes is a bug in a custom store. The data may be intact, so it is kept.
  if (!ArrayBuffer.isView(bytes))
    return { state: RecordState.Unsupported, bytes: new Uint8Array() };
  if (!isErasureKey(key)) return { state: RecordState.Stored, bytes: bytes as Uint8Array };
  // Otherwise an erasure that a full disk cannot compact would apply to all later events too.
  adoptPageId(key);
  const erasure = decodeErasure(bytes as Uint8Array);
  // The engine rejects empty bytes as corrupt.
  return { state: RecordState.Stored, ...(erasure ? { erasure } : { bytes: new Uint8Array() }) };
}

/** Confirms the cached records among `keys`, and adds the others. Returns those added. */
function addNewRecords(cache: RecordCache, contents: StoreContents, keys: string[]): KeyedRecord[] {
  const added: KeyedRecord[] = [];
  for (const key of keys) {
    const cached = cache.entries.get(key);
    if (cached && needsWrite(cached)) cached.state = RecordState.Stored;
    if (cached || cache._isTombstoned(key)) continue;
    const entry = createStoredEntry(key, contents.get(key));
    cache.entries.set(key, entry);
    added.push([key, entry]);
  }
  return added;
}

/**
 * A write that threw may have been stored and then compacted into another tab's snapshot. As a
 * copy, its events are not counted twice. Returns whether there was such a record.
 */
function markFailedWritesAsCopies(cache: RecordCache): boolean {
  const failed = cache._listRecords(
    ({ state, bytes }) => state === RecordState.WriteFailed && bytes,
  );
  for (const [key, entry] of failed) {
    cache.entries.delete(key);
    cache.entries.set(toCopyKey(key), entry);
  }
  return failed.length > 0;
}

/**
 * Makes the cache hold `contents` plus this tab's unconfirmed records. `submitted` are the records
 * that had been passed to the store when the read began. Returns the tombstoned keys in `contents`.
 */
export function reconcileRecords(
  cache: RecordCache,
  contents: StoreContents,
  submitted: KeyedRecord[],
  isFirstRead: boolean,
): string[] {
  const keys = [...contents.keys()].filter(isJournalKey).sort();
  keys.forEach(observeKey);
  applyTombstones(cache, keys, isFirstRead);
  const hasDeletions = dropDeletedRecords(cache, contents, submitted);

  const lastLoadedKey = cache._listHistory().pop()?.[0] ?? '';
  const added = addNewRecords(cache, contents, keys);
  const hasErasure = containsErasure([...cache.entries]);
  const isOutOfOrder = added.some(
    ([key]) => key[0] === HISTORY_PREFIX && (hasErasure || key < lastLoadedKey),
  );
  const hasNewSnapshot = added.some(([key]) => key.startsWith(SNAPSHOT_PREFIX));
  const hasNewCopies = hasNewSnapshot && markFailedWritesAsCopies(cache);

  if (hasDeletions || isOutOfOrder || hasNewCopies) {
    cache._reload({ dropSlates: cache._hasStaleSlates });
    cache._hasStaleSlates = false;
  } else added.forEach((record) => cache.load(record));
  return keys.filter((key) => cache._isTombstoned(key));
}
