// When and how many records are replaced by a snapshot of the engine's history.
import { needsSnapshot, serializeSnapshot } from '../engine/records.js';
import {
  DELTA_PREFIX,
  SNAPSHOT_PREFIX,
  createKey,
  getKeyId,
  getKeyTime,
  isCopyKey,
  toCopyKey,
  toSegmentKey,
} from './keys.js';
import type { RecordCache } from './record-cache.js';
import { type KeyedBytes, type KeyedRecord, RecordState, isPending } from './record.js';

const MAX_DELTA_COUNT = 64;
/** A delta counts as one more for each multiple of this size. */
const BYTES_PER_DELTA = 1024;
/** Each multiple of this size in the snapshot allows one more delta. */
const SNAPSHOT_BYTES_PER_EXTRA_DELTA = 8192;
const MAX_BACKDATING_MS = 86_400_000;

/**
 * Whether the deltas since the snapshot are too many or too large. The limit grows with the
 * snapshot, which bounds the amortized cost of compaction per event.
 */
export function hasTooManyDeltas(cache: RecordCache): boolean {
  let excess = -MAX_DELTA_COUNT;
  for (const [key, { bytes }] of cache.entries) {
    if (!bytes) continue;
    if (key.startsWith(SNAPSHOT_PREFIX)) excess -= bytes.length / SNAPSHOT_BYTES_PER_EXTRA_DELTA;
    else excess += 1 + Math.floor(bytes.length / BYTES_PER_DELTA);
  }
  return excess > 0;
}

/** Whether `history` has a corrupt record, too many deltas, expired events or an oversized record. */
export const needsCompaction = (cache: RecordCache, history: KeyedRecord[]): boolean =>
  history.some(([, { bytes }]) => !bytes) || hasTooManyDeltas(cache) || needsSnapshot(cache.engine);

/** Whether `history` is empty or a single snapshot. */
export const isFullyCompacted = (history: KeyedRecord[]): boolean =>
  history.every(
    ([key]) => key.startsWith(SNAPSHOT_PREFIX) && getKeyId(key) === getKeyId(history[0]![0]),
  );

/**
 * Serializes the engine's history as segments, or as one delta. Their keys have the time of the oldest of `sources`,
 * so that a tombstone which this tab has missed invalidates them. That time is at most a day ago, so
 * that it reveals nothing about erased events.
 */
export function createSnapshot(
  cache: RecordCache,
  prefix: string,
  sources: KeyedRecord[],
): KeyedBytes[] | undefined {
  const oldestTime = sources.reduce((time, [key]) => Math.min(time, getKeyTime(key)), Infinity);
  const key = createKey(prefix, Math.max(oldestTime, Date.now() - MAX_BACKDATING_MS));
  const isSplit = prefix === SNAPSHOT_PREFIX;
  const deltaKey = sources.some(([sourceKey]) => isCopyKey(sourceKey)) ? toCopyKey(key) : key;
  return serializeSnapshot(cache.engine, isSplit)?.map((bytes, index) => [
    isSplit ? toSegmentKey(key, index) : deltaKey,
    bytes,
  ]);
}

/** Replaces `sources` in the cache. The engine's pending changes must have been taken first. */
export function replaceWithSnapshot(
  cache: RecordCache,
  sources: KeyedRecord[],
  segments: KeyedBytes[],
  state: RecordState,
): void {
  // A refusal may have cleared the cache since the snapshot was taken.
  if (sources.filter(([key]) => cache.entries.delete(key)).length === 0) return;
  for (const [key, bytes] of segments)
    if (!cache._isTombstoned(key)) cache.entries.set(key, { state, bytes });
  if (needsSnapshot(cache.engine)) cache._reload();
}

/** Merges a history that is entirely pending into one record, which bounds its memory. */
export function mergePendingRecords(cache: RecordCache): void {
  const history = cache._listHistory();
  if (!history.every(([, entry]) => isPending(entry))) return;
  // A delta, because the store may already have a snapshot that it must load after.
  const merged = createSnapshot(cache, DELTA_PREFIX, history);
  if (merged) replaceWithSnapshot(cache, history, merged, RecordState.Pending);
}
