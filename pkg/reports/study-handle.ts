import type { ErrorReporter } from '../base/errors.js';
import type { WasmRuntime } from '../engine/wasm-loader.js';
import type { StudyOptions } from '../generated/engine.js';
import type { Study } from '../generated/reports-bindings.js';
import type { createGlue } from '../generated/reports-glue.js';

export type ReportsRuntime = WasmRuntime<ReturnType<typeof createGlue>>;

/**
 * One trail's study in the reports module, with the error policy: a failure goes to `onError` and
 * does not affect ranking. The garbage collector frees the study, since `status` reads the arm even
 * after `close`.
 */
export class StudyHandle {
  private readonly _study: Study;

  /** Throws an `EngineError` if `options` are invalid. */
  constructor(
    private readonly _runtime: ReportsRuntime,
    readonly options: StudyOptions,
    private readonly _reportError: ErrorReporter,
  ) {
    this._study = new _runtime.glue.Study(options);
  }

  /** Returns undefined if `call` throws, or if the module has trapped before. */
  run<T>(call: (study: Study) => T): T | undefined {
    if (this._runtime._hasTrapped) return undefined;
    try {
      return this.runOrThrow(call);
    } catch (error) {
      this._reportError('report-failed', 'a call to the reports module failed', error);
      return undefined;
    }
  }

  /** For a caller that reports the error itself. */
  runOrThrow<T>(call: (study: Study) => T): T {
    if (this._runtime._hasTrapped) throw new Error('the reports module has trapped');
    try {
      return call(this._study);
    } catch (error) {
      this._runtime._hasTrapped = error instanceof WebAssembly.RuntimeError;
      throw error;
    }
  }
}
