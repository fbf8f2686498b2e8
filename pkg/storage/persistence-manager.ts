import { type ErrorReporter, TrailError } from '../base/errors.js';
import type { PageState } from '../base/page-lifecycle.js';
import type { Change } from '../base/store.js';
import { STORE_TIMEOUT_MS, setUnrefTimeout, withTimeout } from '../base/timers.js';
import type { Consent } from '../base/types.js';
import type { EngineHandle } from '../engine/handle.js';
import { eraseEvents } from '../engine/history.js';
import { warmVarietyCache } from '../engine/variety-cache.js';
import type { Selection } from '../generated/engine.js';
import type { StorageBackend } from './backend.js';
import { applyConsentMessage, startConsentWrites } from './consent-changes.js';
import { readWithConsent } from './consent-check.js';
import type { ConsentManager, ConsentOrigin } from './consent.js';
import { createBackendEraser } from './eraser.js';
import { Journal } from './journal.js';
import { type MergeSource, mergeHistory } from './merge.js';
import { resumeForgetAll } from './origin.js';
import type { StoreContents } from './record.js';
import { StoreHealth } from './store-health.js';
import { SyncMode } from './synchronizer.js';
import { type TabChannel, createTabChannel } from './tab-channel.js';

/** How long `createTrail` waits for the first read, and then for the variety cache. */
const OPEN_TIMEOUT_MS = 1300;
const WARMUP_TIMEOUT_MS = 300;
/** Ranked slates are stored in one batch after this delay, for a link opened in another tab. */
const SLATE_WRITE_DELAY_MS = 100;

/**
 * The storage layer's interface to the rest of the package. It decides when the journal reads,
 * writes and erases, following the page, the other tabs and consent, and it adds the timeouts.
 * With the `'memory'` backend there is no journal, and only the engine's history changes.
 */
export class PersistenceManager {
  readonly health: StoreHealth;
  /** Each list receives every erasure, as its selection or as undefined for the whole history. */
  readonly _erasureLogs = new Set<(Selection | undefined)[]>();
  private readonly _journal?: Journal;
  private readonly _tabs: TabChannel;
  private readonly _readListeners: ((contents: StoreContents) => void)[] = [];
  /** Callbacks that wait for the stored history. Undefined once none can arrive any more. */
  private _loadCallbacks?: (() => void)[] = [];
  private _isAppendScheduled = false;
  private _slateTimer?: number;
  private _isClosed = false;
  /** Reads are numbered as they start. */
  private _startedReadCount = 0;
  private _lastSuccessfulRead = 0;
  /** When that read ended, by `performance.now`. */
  private _lastReadTimeMs?: number;

  /** Touches neither the page nor the store until `open`. */
  constructor(
    private readonly _engine: EngineHandle,
    readonly backend: StorageBackend,
    private readonly _consent: ConsentManager,
    reportError: ErrorReporter,
    /** Cleared once it has been merged. */
    private _mergeSource?: MergeSource,
  ) {
    const { store } = backend;
    const readStore = (knownKeys: ReadonlySet<string>) => this._readStore(knownKeys);
    this.health = new StoreHealth(reportError);
    this._tabs = createTabChannel(backend._channelName, (message) => {
      if (!applyConsentMessage(_consent, message)) this._journal!._handleTabMessage(message);
    });
    this._journal =
      store && new Journal(_engine, backend, readStore, _consent, this.health, this._tabs);
    _consent.subscribe({
      _beforeChange: (changes) => this._prepareConsentChange(changes),
      _applyChange: (...change) => this._applyConsentChange(...change),
    });
  }

  /** Resolves when the stored history is loaded and ready for ranking, or on a timeout. */
  async open(): Promise<void> {
    const journal = this._journal;
    if (!journal) return this._runLoadCallbacks();
    this._tabs._setListening(true);
    const { store, report } = this._consent;
    if (store === false) this._runLoadCallbacks();
    // An earlier page may have stored data, and other tabs may still be storing.
    const refusal = this._storeRefusal({ store, report });
    // Without an engine nothing else reads, and an unused grant would lift a later refusal.
    if (this._engine.error && this._consent._unusedGrants.size > 0) void this.flush(SyncMode.Read);
    await (store === true && !this._engine.error
      ? this._loadHistory(journal)
      : withTimeout(refusal, OPEN_TIMEOUT_MS));
  }

  /** Writes before the current task ends, and so before a navigation that a click starts. */
  _scheduleAppend(): void {
    if (!this._journal || this._isAppendScheduled) return;
    this._isAppendScheduled = true;
    void Promise.resolve().then(() => {
      this._isAppendScheduled = false;
      this._journal!._appendChanges();
    });
  }

  /** Stores the latest changes so that the events which the store already has do not count twice. */
  _appendAsCopy(): void {
    this._journal?._appendChanges(true);
  }

  _scheduleSlateWrite(): void {
    if (!this._journal || this._slateTimer !== undefined) return;
    this._slateTimer = setUnrefTimeout(() => {
      this._slateTimer = undefined;
      this._scheduleAppend();
    }, SLATE_WRITE_DELAY_MS);
  }

  /** Runs `callback` once the stored history is loaded or erased, or at once if there is none. */
  _runWhenLoaded(callback: () => void): void {
    if (this._loadCallbacks) this._loadCallbacks.push(callback);
    else callback();
  }

  /** `listener` receives the result of each read, which lists every key in the store. */
  _subscribeToReads(listener: (contents: StoreContents) => void): void {
    this._readListeners.push(listener);
  }

  /**
   * Writes keys that are not the journal's, and resolves whether `change` was applied. Storing
   * needs consent. Deleting does not, but once consent is false there is nothing left to delete.
   */
  async _writeDirectly(change: Change): Promise<boolean> {
    const consent = this._consent.store;
    const isAllowed = change.put ? consent === true : consent !== false;
    return isAllowed && (!this._journal || this._journal.writer._writeUnlessRefused(change));
  }

  _handlePageState(state: PageState): void {
    this._tabs._setListening(state !== 'unloaded');
    // The user may refuse on another page before this one is restored.
    if (state === 'unloaded') this._consent._unusedGrants.clear();
    this._journal?._setPageUnloaded(state === 'unloaded');
    if (state === 'visible') void this._journal?._synchronizer.sync();
  }

  /** Resolves whether the store holds every change. */
  async flush(mode = SyncMode.CompactIfNeeded): Promise<boolean> {
    const journal = this._journal;
    return journal !== undefined && this._withStoreTimeout(journal._synchronizer.sync(mode));
  }

  /** Reads the store, which applies any refusal in it. Resolves whether that succeeded. */
  async _refresh(): Promise<boolean> {
    const earlierReadCount = this._startedReadCount;
    await this.flush(SyncMode.Read);
    return !this._journal || this._lastSuccessfulRead > earlierReadCount;
  }

  /** Rejects unless the engine then has the whole history. Without consent, that is its own. */
  async _loadWholeHistory(): Promise<void> {
    // A read that finds the connection lost reopens it for the next one.
    const isRead =
      (await this._refresh()) ||
      (this.health.error?.code === 'storage-failed' && (await this._refresh()));
    if (!this._journal || this._consent.store === false) return;
    const message = 'the stored history could not be read';
    if (this._consent.store === 'pending') throw new TrailError('consent-pending', message);
    if (!isRead) throw new TrailError(this.health.error?.code ?? 'storage-failed', message);
    if (this._journal._hasUnsupportedRecords()) throw new TrailError('newer-format', message);
  }

  /** Erases from memory before it returns. Resolves whether the store has confirmed the erasure. */
  async forget(selection?: Selection): Promise<boolean> {
    const journal = this._journal;
    this._runLoadCallbacks();
    journal?._appendChanges();
    eraseEvents(this._engine, selection);
    this._forgetMergeSource(selection);
    this._logErasure(selection);
    if (!selection) return !journal || this._withStoreTimeout(journal._eraseHistory());
    const cacheWarmup = warmVarietyCache(this._engine);
    if (!journal) return cacheWarmup.then(() => true);
    return this._withStoreTimeout(journal._eraseSelection(selection, cacheWarmup));
  }

  async close(): Promise<void> {
    this._isClosed = true;
    clearTimeout(this._slateTimer);
    await this.flush(SyncMode.CompactFully);
    this._tabs._setListening(false);
    this.backend.store?.disconnect?.();
  }

  private async _loadHistory({ _synchronizer: synchronizer }: Journal): Promise<void> {
    const loading = synchronizer._loadHistory().then(() => this._mergeHistory());
    const cacheWarmup = loading.then(() => {
      this._runLoadCallbacks();
      return warmVarietyCache(this._engine, this._lastReadTimeMs);
    });
    const runMaintenance = (): void => {
      if (this._isClosed) return;
      void synchronizer.sync(SyncMode.CompactIfNeeded);
      if (this.backend.kind === 'indexeddb') resumeForgetAll();
    };
    void cacheWarmup.then(() => setUnrefTimeout(runMaintenance, 0));
    if (await this._withStoreTimeout(loading, OPEN_TIMEOUT_MS))
      await withTimeout(cacheWarmup, WARMUP_TIMEOUT_MS);
  }

  /** Resolves true. After a failure the source stays, for the next grant or the next page. */
  private async _mergeHistory(): Promise<boolean> {
    const source = this._mergeSource;
    if (!source || this._engine.error) return true;
    try {
      if (await mergeHistory(source, this._journal!, this._consent, this.health))
        this._mergeSource = undefined;
    } catch (error) {
      this.health._recordFailure(error);
    }
    return true;
  }

  /** A later merge would otherwise bring the events back. */
  private _forgetMergeSource(selection?: Selection): void {
    if (this._mergeSource) void createBackendEraser(this._mergeSource.backend).forget(selection);
  }

  /** Notifies the listeners at once, so that they see reads and their own writes in store order. */
  private async _readStore(knownKeys: ReadonlySet<string>): Promise<StoreContents | undefined> {
    const readNumber = ++this._startedReadCount;
    const { writer } = this._journal!;
    const { store } = this.backend;
    const contents = await readWithConsent(store!, knownKeys, this._consent, writer.eraser);
    if (!contents) return undefined;
    this._lastSuccessfulRead = readNumber;
    this._lastReadTimeMs = performance.now();
    writer._isConsentCurrent = this._tabs.isListening();
    for (const listener of this._readListeners) listener(contents);
    return contents;
  }

  private _prepareConsentChange({ store }: Consent): void {
    // Waiting trackers record their consumptions now, so that the erasure includes them.
    if (store === false) this._runLoadCallbacks();
    // The changes so far fall under the old consent.
    if (store !== undefined) this._journal?._appendChanges();
  }

  private async _applyConsentChange(
    changes: Consent,
    previous: Consent,
    origin: ConsentOrigin,
  ): Promise<void> {
    const { store, report } = changes;
    const journal = this._journal;
    // Events recorded under a refusal are never stored, so they go when it ends too.
    if (store !== undefined && (store === false) !== (previous.store === false)) {
      this._logErasure();
      if (journal) journal._clearMemory();
      else eraseEvents(this._engine);
    }
    if (!journal) return;
    startConsentWrites(journal.writer, changes, previous, origin);
    if (origin === 'local') await this._storeRefusal(changes);
    if (store !== true && report !== true) return;
    await this.flush();
    await this._withStoreTimeout(this._mergeHistory());
    if (this._consent.store === true) this._runLoadCallbacks();
  }

  private async _storeRefusal(changes: Consent): Promise<void> {
    if (changes.store === false) this._forgetMergeSource();
    if (changes.store === false || changes.report === false)
      await this._withStoreTimeout(this._journal!.writer._storeRefusal(changes));
  }

  private _logErasure(selection?: Selection): void {
    for (const log of this._erasureLogs) log.push(selection);
  }

  private _runLoadCallbacks(): void {
    const callbacks = this._loadCallbacks;
    this._loadCallbacks = undefined;
    callbacks?.forEach((callback) => callback());
  }

  private async _withStoreTimeout(
    operation: Promise<boolean>,
    timeoutMs = STORE_TIMEOUT_MS,
  ): Promise<boolean> {
    const result = await withTimeout(operation, timeoutMs);
    return result ?? this.health._recordFailure(undefined, 'storage-timeout');
  }
}
