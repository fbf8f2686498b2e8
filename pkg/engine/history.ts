// Engine calls that configure, change and read the history. See `EngineHandle.run` for when they
// return undefined.
import type { Consumption, Item, Label } from '../base/types.js';
import {
  type Metrics,
  type MetricsRequest,
  type Reward,
  type Selection,
  type Settings,
  createEmptyMetrics,
} from '../generated/engine.js';
import { type Engine, WriteMode } from './exports.js';
import type { EngineHandle } from './handle.js';

export function setSettings(handle: EngineHandle, settings: Settings): void {
  handle.run((engine, _now, buffer) =>
    buffer._callWithArgument(() => engine.setSettings(), settings),
  );
}

/** The local UTC offset in minutes at `time`, which defaults to `now`. The engine validates `time`. */
function getUtcOffset(time: unknown, now: number): number {
  const millis = (time as Date | undefined)?.getTime?.() ?? time;
  return -new Date(typeof millis === 'number' ? millis : now).getTimezoneOffset();
}

/** Returns the consumption's time, or NaN if it was rejected. */
function recordConsumption(
  engine: Engine,
  now: number,
  wordCount: number,
  time: unknown,
  mode: WriteMode,
): number {
  now = engine.resolveTime(now);
  return engine.recordConsumption(wordCount, mode, now, getUtcOffset(time, now));
}

export function insertConsumption(handle: EngineHandle, item: Consumption): void {
  handle.run((engine, now, buffer) =>
    recordConsumption(
      engine,
      now,
      buffer._writeConsumption(item, item),
      item?.time,
      WriteMode.Insert,
    ),
  );
}

/**
 * Adopts the session's latest consumption of `item.id`, or else inserts one at `time`. Returns that
 * consumption's time, which is NaN if the item was rejected, and its dwell time so far.
 */
export function upsertConsumption(
  handle: EngineHandle,
  item: Consumption,
  time: number | undefined,
): { time: number; dwellSeconds: number } | undefined {
  return handle.run((engine, now, buffer) => {
    const wordCount = buffer._writeConsumption(item, { time, source: item?.source });
    return {
      time: recordConsumption(engine, now, wordCount, time, WriteMode.Upsert),
      dwellSeconds: engine.getAdoptedDwellSeconds(),
    };
  });
}

/** Sets the dwell time or completion of the consumption of `item.id` at `details.time`. */
export function updateConsumption(
  handle: EngineHandle,
  item: Item,
  details: Partial<Consumption>,
): void {
  handle.run((engine, now, buffer) =>
    recordConsumption(
      engine,
      now,
      buffer._writeConsumption(item, details),
      details.time,
      WriteMode.Update,
    ),
  );
}

export function recordPageView(handle: EngineHandle, page: Label, time: Consumption['time']): void {
  handle.run((engine, now, buffer) => {
    now = engine.resolveTime(now);
    buffer._callWithArgument(
      () => engine.recordPageView(now, getUtcOffset(time, now)),
      [page, time],
    );
  });
}

export const getMetrics = (handle: EngineHandle, request?: MetricsRequest): Metrics =>
  handle.run((engine, now, buffer) =>
    buffer._callWithArgument<Metrics>(() => engine.getMetrics(now), request),
  ) ?? createEmptyMetrics();

export const getRewards = (handle: EngineHandle): Reward[] =>
  handle.run((engine, now, buffer) => buffer._readResult<Reward[]>(engine.getRewards(now))) ?? [];

/** Without a `selection`, erases all events and slates. Returns whether the engine ran. */
export const eraseEvents = (handle: EngineHandle, selection?: Selection): boolean =>
  handle.run((engine, now, buffer) => {
    buffer._callWithArgument(() => engine.eraseEvents(now), selection);
    return true;
  }) ?? false;
