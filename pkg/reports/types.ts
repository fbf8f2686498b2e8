// The interface between a trail and the reports chunk.
import type { ErrorReporter } from '../base/errors.js';
import type { PageState } from '../base/page-lifecycle.js';
import type { ReportOptions, ReportPreview } from '../base/types.js';
import type { EngineHandle } from '../engine/handle.js';
import type { Arm, StudyOptions } from '../generated/engine.js';
import type { ConsentManager } from '../storage/consent.js';
import type { PersistenceManager } from '../storage/persistence-manager.js';

/** The `report` option. Exactly one of `url` and `send` is set. */
export interface ReportConfig extends Pick<ReportOptions, 'url' | 'send'> {
  /** The study with the other options merged in. The reports module validates it. */
  study: StudyOptions;
}

/** The parts of a trail that its reporter uses. */
export interface ReporterDependencies {
  engine: EngineHandle;
  persistence: PersistenceManager;
  consent: ConsentManager;
  reportError: ErrorReporter;
}

export interface Reporter {
  /** Assigns an arm and starts the schedule. Call it once the store has been opened. */
  start(): Promise<unknown>;
  _handlePageState(state: PageState): void;
  /**
   * Sends the due report now, and resolves whether one was delivered. `isStored` is the result of
   * flushing the history.
   */
  flush(isStored: boolean): Promise<boolean>;
  /** Deletes the pending report, because the history that it was computed from is being erased. */
  _discardPendingReport(): Promise<unknown>;
  close(): Promise<void>;
  _getPreview(): ReportPreview | undefined;
  _getArmName(): string | undefined;
  /** The arm whose options and model the experiment imposes on every ranking. */
  _getRankingArm(): Arm | undefined;
}

/**
 * Throws an `EngineError` if the study is invalid. Call it before the store is opened, so that the
 * reporter sees the first read.
 */
export type ReporterFactory = (
  config: ReportConfig,
  dependencies: ReporterDependencies,
) => Reporter;
