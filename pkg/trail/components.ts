// Loads the WebAssembly modules and constructs the parts of a trail.
import { TrailError, ignoreError } from '../base/errors.js';
import { EngineHandle } from '../engine/handle.js';
import { setSettings } from '../engine/history.js';
import { type EngineModuleSource, loadEngineRuntime } from '../engine/runtime.js';
import type { EngineError } from '../engine/value-buffer.js';
import { withLoadTimeout } from '../engine/wasm-loader.js';
import type {
  ReportConfig,
  Reporter,
  ReporterDependencies,
  ReporterFactory,
} from '../reports/types.js';
import { ConsentManager } from '../storage/consent.js';
import { PersistenceManager } from '../storage/persistence-manager.js';
import type { TrailConfig } from './options.js';

/** How an entry gets the two modules. */
export interface ModuleLoaders {
  _getEngineModule: EngineModuleSource;
  /** Called only with the `report` option. */
  loadReports(): Promise<ReporterFactory>;
}

export interface TrailComponents extends ReporterDependencies {
  /** Absent without the `report` option, and partial if a module could not be loaded. */
  reporter?: Partial<Reporter>;
}

/** How long the feed waits for the reports chunk once the engine has loaded. */
const REPORTS_TIMEOUT_MS = 3000;

/** Sends nothing and ranks as the control. */
const createFallbackReporter = ({ study }: ReportConfig): Partial<Reporter> => ({
  _getRankingArm: () => study.arms?.[0],
});

/** Rejects only if the study is invalid. */
async function loadReporter(
  reportsLoading: Promise<ReporterFactory>,
  config: ReportConfig,
  dependencies: ReporterDependencies,
): Promise<Partial<Reporter>> {
  // Without an engine there is nothing to report on, and that error has been reported already.
  if (dependencies.engine.error) return createFallbackReporter(config);
  try {
    const createReporter = await withLoadTimeout(reportsLoading, REPORTS_TIMEOUT_MS);
    return createReporter(config, dependencies);
  } catch (error) {
    const { code, message }: EngineError = Object(error);
    if (code === 'invalid-option') throw new TrailError(code, message);
    dependencies.reportError('report-failed', 'the reports module could not be loaded', error);
    return createFallbackReporter(config);
  }
}

/** Does not open the store. Rejects only for invalid settings or an invalid study. */
export async function createComponents(
  loaders: ModuleLoaders,
  config: TrailConfig,
): Promise<TrailComponents> {
  const { backend, mergeBackend, clock, reportError, report } = config;
  // Loads in parallel with the engine. `loadReporter` handles its failure.
  const reportsLoading = report && loaders.loadReports();
  reportsLoading?.catch(ignoreError);
  const runtime = await loadEngineRuntime(loaders._getEngineModule).catch((error) =>
    reportError(
      'engine-unavailable',
      'the WebAssembly module could not be loaded or run, so slates keep their order',
      error,
    ),
  );
  const engine = new EngineHandle(runtime, backend.store !== undefined, clock, reportError);
  const consent = new ConsentManager(config.consent);
  const createEngine = (): EngineHandle => {
    const handle = new EngineHandle(runtime, false, clock, reportError);
    setSettings(handle, config.settings);
    return handle;
  };
  const mergeSource = mergeBackend && { backend: mergeBackend, createEngine };
  const persistence = new PersistenceManager(engine, backend, consent, reportError, mergeSource);
  const dependencies = { engine, persistence, consent, reportError };
  try {
    setSettings(engine, config.settings);
    const reporter = report && (await loadReporter(reportsLoading!, report, dependencies));
    return { ...dependencies, reporter };
  } catch (error) {
    engine.dispose();
    throw error;
  }
}
