import { isPageVisible, runWhenActivated } from '../base/page-lifecycle.js';
import { setUnrefTimeout } from '../base/timers.js';
import type { Consumption, Tracker } from '../base/types.js';
import type { EngineHandle } from '../engine/handle.js';
import { updateConsumption, upsertConsumption } from '../engine/history.js';
import type { PersistenceManager } from '../storage/persistence-manager.js';

/** Dwell times are saved this often, which bounds what a crash can lose. */
const HEARTBEAT_INTERVAL_MS = 15_000;

/** A consumption whose dwell time is being measured. `id` and `time` identify it in the engine. */
interface DwellSession extends Pick<Consumption, 'id'> {
  time: number;
  dwellSeconds: number;
  /** Its key in `_sessions`. */
  _key: string;
  /** The number of trackers that share it, as when a component is mounted twice. */
  _refCount: number;
  /** The `performance.now()` of its last save, while the page is visible. */
  _visibleSince?: number;
}

/** A deferred trail sets `trackedSoFar` on a call that it queued while the engine was loading. */
type TrackedItem = Consumption & { trackedSoFar?: { time?: number; dwellSeconds?: number } };

/**
 * Converts `elapsedMs` to seconds. Above 2 × `HEARTBEAT_INTERVAL_MS`, assumes that the device was
 * suspended and counts half an interval, the mean time from the last heartbeat to the suspension.
 */
const clampElapsedSeconds = (elapsedMs: number): number =>
  (elapsedMs > 2 * HEARTBEAT_INTERVAL_MS ? HEARTBEAT_INTERVAL_MS / 2 : elapsedMs) / 1000;

/** Implements `track`. It uses a monotonic clock, which setting the time does not affect. */
export class DwellTimer {
  /** The start functions of the trackers that are waiting for the stored history. */
  private readonly _pendingStarts = new Set<() => void>();
  private readonly _sessions = new Map<string, DwellSession>();
  private _heartbeatTimer?: number;

  constructor(
    private readonly _engine: EngineHandle,
    private readonly _persistence: PersistenceManager,
  ) {}

  _trackItem(item: TrackedItem): Tracker {
    let session: DwellSession | undefined;
    let isStopped = false;
    let { time, dwellSeconds = 0 } = item?.trackedSoFar ?? {};
    let waitingSince: number | undefined;

    const start = (): void => {
      if (!this._pendingStarts.delete(start)) return;
      if (waitingSince !== undefined)
        dwellSeconds += clampElapsedSeconds(performance.now() - waitingSince);
      session = this._acquireSession(item, time, dwellSeconds);
    };

    runWhenActivated(() => {
      if (isStopped) return;
      this._pendingStarts.add(start);
      // The consumption to adopt may be in the store, so wait for it unless a call needs it sooner.
      this._persistence._runWhenLoaded(start);
      if (!this._pendingStarts.has(start)) return;
      time ??= this._engine._readClock() || undefined;
      if (isPageVisible()) waitingSince = performance.now();
      setUnrefTimeout(start, HEARTBEAT_INTERVAL_MS);
    });
    return {
      update: (progress) => {
        start();
        // A player calls this several times a second, so the write waits for the next save.
        if (session && this._sessions.has(session._key))
          this._updateSession(session, { completion: progress?.completion });
      },
      stop: () => {
        isStopped = true;
        start();
        if (!session || !this._sessions.has(session._key)) return;
        this._saveSession(session);
        if (--session._refCount === 0) this._sessions.delete(session._key);
        session = undefined;
      },
    };
  }

  /** Brings every dwell time in the engine up to date, and schedules a write. */
  _saveProgress(): void {
    for (const start of this._pendingStarts) start();
    for (const session of this._sessions.values()) this._saveSession(session);
  }

  _setVisible(isVisible: boolean): void {
    this._saveProgress();
    clearTimeout(this._heartbeatTimer);
    for (const session of this._sessions.values())
      session._visibleSince = isVisible ? performance.now() : undefined;
    // The heartbeat continues in a hidden tab, where a player may still report progress.
    if (this._sessions.size > 0)
      this._heartbeatTimer = setUnrefTimeout(
        () => this._setVisible(isVisible),
        HEARTBEAT_INTERVAL_MS,
      );
  }

  _stopAll(): void {
    this._saveProgress();
    this._sessions.clear();
    clearTimeout(this._heartbeatTimer);
  }

  /** Returns undefined if the engine rejects `item`. */
  private _acquireSession(
    item: Consumption,
    startTime: number | undefined,
    initialSeconds: number,
  ): DwellSession | undefined {
    const consumption = upsertConsumption(this._engine, item, startTime);
    this._persistence._scheduleAppend();
    if (!consumption?.time) return undefined;
    const key = `${consumption.time} ${item.id}`;
    const session = this._sessions.get(key) ?? {
      ...consumption,
      id: item.id,
      _key: key,
      _refCount: 0,
    };
    session._refCount++;
    if (initialSeconds > 0) this._addDwellSeconds(session, initialSeconds);
    this._sessions.set(key, session);
    // Only the first session starts the heartbeat, because `_setVisible` saves every session.
    if (this._sessions.size === 1) this._setVisible(isPageVisible());
    if (isPageVisible()) session._visibleSince ??= performance.now();
    return session;
  }

  private _saveSession(session: DwellSession): void {
    this._persistence._scheduleAppend();
    const previousSave = session._visibleSince;
    if (previousSave === undefined) return;
    session._visibleSince = performance.now();
    this._addDwellSeconds(session, clampElapsedSeconds(session._visibleSince - previousSave));
  }

  private _addDwellSeconds(session: DwellSession, seconds: number): void {
    session.dwellSeconds += seconds;
    this._updateSession(session, { dwellSeconds: session.dwellSeconds });
  }

  private _updateSession(session: DwellSession, details: Partial<Consumption>): void {
    updateConsumption(this._engine, session, { ...details, time: session.time });
  }
}
