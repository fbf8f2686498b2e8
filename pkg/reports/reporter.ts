// Connects arm assignment, the budget, the scheduler and the uploader into one trail's reporter.
import { ignoreError } from '../base/errors.js';
import { isPrerendering } from '../base/page-lifecycle.js';
import { createTaskQueue } from '../base/task-queue.js';
import { withTimeout } from '../base/timers.js';
import { PENDING_REPORT_PREFIX } from '../storage/keys.js';
import { ArmAssignment } from './arm-assignment.js';
import { findBlocker } from './blockers.js';
import { ReportBudget } from './budget.js';
import { ConsentRefresher } from './consent-refresher.js';
import { createSingleStoreRecords } from './device-records.js';
import { ReportGenerator } from './generator.js';
import { OriginRecords } from './origin-records.js';
import { ReportRecords } from './report-records.js';
import { ReportScheduler } from './scheduler.js';
import { type ReportsRuntime, StudyHandle } from './study-handle.js';
import type { ReportConfig, Reporter, ReporterDependencies } from './types.js';
import { ReportUploader } from './uploader.js';

/** How long `createTrail` waits for the arm, so that the first slate is already ranked by it. */
const ARM_TIMEOUT_MS = 300;
const WRITE_TIMEOUT_MS = 2000;
/** As the end of an earlier reported window, this makes a report due whatever the history. */
const PREVIEW_PREVIOUS_END_DAY = 1;

export function createReporter(
  runtime: ReportsRuntime,
  config: ReportConfig,
  dependencies: ReporterDependencies,
): Reporter {
  const { engine, persistence, consent, reportError } = dependencies;
  const isBlocked = (): boolean => findBlocker(dependencies) !== undefined;
  const study = new StudyHandle(runtime, config.study, reportError);
  const records = new ReportRecords(persistence);
  const device =
    persistence.backend.kind === 'indexeddb'
      ? new OriginRecords(records, isBlocked, reportError)
      : createSingleStoreRecords(records);
  const arms = new ArmAssignment(study, device, records, isBlocked);
  const generator = new ReportGenerator(engine, study);
  const budget = new ReportBudget(device, records, generator, isBlocked);
  const refresher = new ConsentRefresher(persistence);
  const uploader = new ReportUploader(config, study, generator, records, isBlocked, reportError);
  const scheduler = new ReportScheduler({
    isBlocked,
    async prepareUpload() {
      // The refresh lets the report be sent if the page is hidden during the delay.
      const [isStored] = await Promise.all([persistence.flush(), refresher.refreshConsent()]);
      await persistDueReport(isStored);
      return uploader.getPendingReport() && study.run((bindings) => bindings.drawDelayMs());
    },
    upload: uploadAfterRefresh,
  });
  const enqueueTask = createTaskQueue();

  /** Each write depends on the previous one's result. The next check retries after a failure. */
  const enqueueWrite = (write: () => Promise<unknown>): Promise<unknown> =>
    enqueueTask(write).catch(ignoreError);

  function persistDueReport(isStored: boolean): Promise<unknown> {
    return enqueueWrite(async () => {
      // A history that the store has not confirmed may be incomplete.
      if (isBlocked() || (!isStored && !persistence.backend.isExplicitMemory)) return;
      await device._reload();
      await arms.assignArm();
      await arms.copyArmToHistory();
      if (!isPrerendering()) await budget.persistDueReport(arms.getStoredArmName());
    });
  }

  /** The uploader checks the blockers, which by then include a refusal made on another page. */
  async function uploadAfterRefresh(): Promise<boolean> {
    if (isBlocked() || !uploader.getPendingReport()) return false;
    return (await refresher.refreshConsent()) && uploader.uploadPendingReport();
  }

  const deletePendingReport = (): Promise<unknown> =>
    records._writeChange({ remove: [PENDING_REPORT_PREFIX] });

  async function flush(isStored: boolean): Promise<boolean> {
    await withTimeout(persistDueReport(isStored), WRITE_TIMEOUT_MS);
    return uploadAfterRefresh();
  }

  consent.subscribe({
    _afterChange() {
      if (consent.store === false) records.evictKeys(PENDING_REPORT_PREFIX);
      scheduler.scheduleCheck();
    },
  });

  // In parallel with the history's first read.
  if (arms.isEligible) void enqueueWrite(() => device.preload());

  return {
    async start() {
      scheduler.scheduleCheck();
      if (persistence.health.error) return;
      await withTimeout(
        enqueueWrite(() => arms.assignArm()),
        ARM_TIMEOUT_MS,
      );
    },
    _handlePageState(state) {
      // A short session ends before the random delay does, and leaves no time for a refresh.
      if (state !== 'visible' && refresher.isFresh) void uploader.uploadPendingReport();
      refresher._handlePageState(state);
      if (state === 'visible') scheduler.scheduleCheck();
    },
    flush,
    _discardPendingReport() {
      // `forget` deletes the stored report at once, but a write in progress may store another.
      records.evictKeys(PENDING_REPORT_PREFIX);
      return withTimeout(enqueueWrite(deletePendingReport), WRITE_TIMEOUT_MS);
    },
    async close() {
      scheduler.stop();
      if (!isBlocked()) await flush(await persistence.flush());
    },
    _getPreview() {
      const pendingReport = uploader.getPendingReport();
      const window = generator.getClosedWindow();
      const bytes =
        pendingReport?.bytes ??
        (window &&
          generator.generateReport(window, PREVIEW_PREVIOUS_END_DAY, arms.getStoredArmName()));
      const body = bytes && generator.readBody(bytes);
      if (!body) return undefined;
      return { body, waiting: pendingReport !== undefined, blockedBy: findBlocker(dependencies) };
    },
    _getArmName: () => arms._getArmName(),
    _getRankingArm: () => arms._getRankingArm(engine._readClock()),
  };
}
