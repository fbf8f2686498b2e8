// Engine calls that convert between the history and stored records. See `EngineHandle.run` for when
// they return undefined.
import type { EngineHandle } from './handle.js';
import type { EngineError } from './value-buffer.js';

/** Returns the changes since the previous call as one record, or undefined if there are none. */
export const serializePendingChanges = (handle: EngineHandle): Uint8Array | undefined =>
  handle.run((engine, now, buffer) =>
    buffer._readResult<Uint8Array>(engine.serializePendingChanges(now)),
  );

/** Returns the whole retained history as independent records, or as one at most without `isSplit`. */
export const serializeSnapshot = (
  handle: EngineHandle,
  isSplit: boolean,
): Uint8Array[] | undefined =>
  handle.run((engine, now, buffer) => {
    const segments: Uint8Array[] = [];
    for (;;) {
      const address = engine.serializeSnapshotSegment(segments.length, isSplit, now);
      if (!address) return segments;
      segments.push(buffer._readResult(address)!);
    }
  });

/**
 * Adds a record's events to the history. With `isCopy`, events that are already there are skipped.
 * Returns an error if the record was rejected.
 */
export const loadRecord = (
  handle: EngineHandle,
  bytes: Uint8Array,
  isCopy: boolean,
): EngineError | undefined =>
  handle.run((engine, now, buffer) =>
    buffer._readResult<EngineError>(engine.loadRecord(buffer._writeBytes(bytes), now, isCopy)),
  );

/** Empties the history so that it can be loaded again. Remembered slates stay. */
export const unloadRecords = (handle: EngineHandle): void =>
  handle.run((engine) => engine.unloadRecords());

/** Whether a snapshot would erase events, or split a record that holds too many of them. */
export const needsSnapshot = (handle: EngineHandle): boolean =>
  !!handle.run((engine, now) => engine.needsSnapshot(now));
