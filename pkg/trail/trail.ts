// The `Trail` object: each method in terms of the engine, storage and the reporter.
import { assertKnownKeys, isObject } from '../base/arguments.js';
import { validateConsent } from '../base/consent.js';
import { TrailError } from '../base/errors.js';
import { isPrerendering, runWhenActivated, watchPageState } from '../base/page-lifecycle.js';
import { parseSelection } from '../base/selection.js';
import type { Consumption, RerankOptions, Trail, TrailOptions } from '../base/types.js';
import {
  getMetrics,
  getRewards,
  insertConsumption,
  recordPageView,
  setSettings,
} from '../engine/history.js';
import { explainSlate, rankSlate } from '../engine/ranking.js';
import { exportHistory } from '../engine/transfer.js';
import { type ModuleLoaders, createComponents } from './components.js';
import { DwellTimer } from './dwell-timer.js';
import { importIntoStore } from './import.js';
import { parseTrailOptions } from './options.js';
import { getStatus } from './status.js';

const CLOSED_MESSAGE = 'this trail is closed';

/** Implements `createTrail` for every entry. */
export async function openTrail(
  loaders: ModuleLoaders,
  options: TrailOptions = {},
): Promise<Trail> {
  const components = await createComponents(loaders, parseTrailOptions(options));
  const { engine, persistence, consent, reporter, reportError } = components;
  const dwellTimer = new DwellTimer(engine, persistence);
  const stopWatchingPage = watchPageState((state) => {
    // First, so that storage writes the final dwell times before the page is unloaded.
    dwellTimer._setVisible(state === 'visible');
    persistence._handlePageState(state);
    reporter?._handlePageState?.(state);
  });
  let closing: Promise<void> | undefined;
  await persistence.open();
  await reporter?.start?.();

  /** Reports a `closed` error if it returns false. */
  function checkOpen(): boolean {
    if (closing) reportError('closed', CLOSED_MESSAGE);
    return !closing;
  }

  /** The arm's options take precedence, or a call could turn a control into a treatment. */
  function applyArmOverrides(rankingOptions?: RerankOptions): RerankOptions | undefined {
    const arm = reporter?._getRankingArm?.();
    // Options that are not an object are passed on unchanged, for the engine to reject.
    if (!arm || !isObject(rankingOptions ?? {})) return rankingOptions;
    return { ...rankingOptions, ...(arm.model && { model: arm.model }), ...arm.ranking };
  }

  function recordConsumption(item: Consumption): void {
    if (isPrerendering()) return runWhenActivated(() => recordConsumption(item));
    if (checkOpen()) insertConsumption(engine, item);
    persistence._scheduleAppend();
  }

  async function releaseResources(): Promise<void> {
    if (reporter?.close) await reporter.close();
    await persistence.close();
    stopWatchingPage();
    engine.dispose(new TrailError('closed', CLOSED_MESSAGE));
  }

  return {
    record: recordConsumption,
    track: (item) => (checkOpen() ? dwellTimer._trackItem(item) : { update() {}, stop() {} }),
    visit(page, visitOptions = {}) {
      assertKnownKeys(visitOptions, 'invalid-option', 'options', ['time']);
      runWhenActivated(() => {
        if (checkOpen()) recordPageView(engine, page, visitOptions.time);
        persistence._scheduleAppend();
      });
    },
    rerank(slate, rankingOptions) {
      if (checkOpen()) persistence._scheduleSlateWrite();
      return rankSlate(engine, slate, applyArmOverrides(rankingOptions));
    },
    explain: (slate, rankingOptions) =>
      explainSlate(engine, slate, applyArmOverrides(rankingOptions)),
    metrics(request) {
      dwellTimer._saveProgress();
      return getMetrics(engine, request);
    },
    rewards() {
      dwellTimer._saveProgress();
      return getRewards(engine);
    },
    configure: (settings) => setSettings(engine, settings),
    setConsent(changes) {
      validateConsent(changes, 'invalid-argument', 'consent');
      return consent.update(changes, 'local');
    },
    async flush() {
      dwellTimer._saveProgress();
      const stored = await persistence.flush();
      return { stored, sent: (await reporter?.flush?.(stored)) ?? false };
    },
    previewReport: () => reporter?._getPreview?.() ?? null,
    async export() {
      dwellTimer._saveProgress();
      if (!engine.error) await persistence._loadWholeHistory();
      return exportHistory(engine);
    },
    import: (history) => importIntoStore(engine, persistence, history),
    async forget(selection) {
      const [isErased] = await Promise.all([
        persistence.forget(parseSelection(selection)),
        reporter?._discardPendingReport?.(),
      ]);
      return isErased;
    },
    close() {
      dwellTimer._stopAll();
      return (closing ??= releaseResources());
    },
    get status() {
      return getStatus(components);
    },
  };
}
