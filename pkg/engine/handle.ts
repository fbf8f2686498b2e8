import { type ErrorReporter, TrailError } from '../base/errors.js';
import { YEAR_1980_MS, YEAR_2200_MS } from '../generated/engine.js';
import type { Engine } from './exports.js';
import { createEngine, freeEngine } from './instance.js';
import type { Build, EngineRuntime } from './runtime.js';
import { type EngineError, ValueBuffer } from './value-buffer.js';

const TRAP_MESSAGE = 'the engine trapped; call createTrail to start a new one';

/** Returns NaN, which the engine reports and replaces, if `clock` throws. */
function readTime(clock: () => number): number {
  try {
    return +clock();
  } catch {
    return NaN;
  }
}

/**
 * One trail's engine, with the error policy: a usage error is thrown, and any other error goes to
 * `onError`. The handle stays usable without an engine, and every call then returns undefined.
 */
export class EngineHandle {
  private _engine?: Engine;
  private readonly _runtime?: EngineRuntime;
  private _buffer!: ValueBuffer;
  private _error?: TrailError;
  private _isRunning = false;

  /** `runtime` is the loaded module, or the error that prevented loading it. */
  constructor(
    runtime: EngineRuntime | TrailError,
    hasStore: boolean,
    private readonly _clock: () => number,
    private readonly _reportError: ErrorReporter,
  ) {
    if (runtime instanceof TrailError) this._error = runtime;
    else {
      this._runtime = runtime;
      try {
        this._engine = createEngine(runtime, hasStore);
        this._buffer = new ValueBuffer(this._engine, runtime.memory);
      } catch (error) {
        this._disposeAfterTrap(error);
      }
    }
  }

  /** Why there is no engine, if there is none. */
  get error(): TrailError | undefined {
    this._detectTrap();
    return this._error;
  }

  get build(): Build | 'none' {
    this._detectTrap();
    if (!this._engine) return 'none';
    return this._runtime!.glue.isSimd() ? 'simd' : 'scalar';
  }

  /** Returns NaN if the `clock` option throws. */
  _readClock(): number {
    return readTime(this._clock);
  }

  /** Returns undefined if there is no engine, or if `call` failed with a reported error. */
  run<T>(call: (engine: Engine, now: number, buffer: ValueBuffer) => T): T | undefined {
    const engine = this._engine;
    // An item's getter or the clock may call the trail again, which would overwrite the buffer.
    if (!engine || this._isRunning) return undefined;
    if (this._runtime!._hasTrapped) return this._disposeAfterTrap();
    let result: T | undefined;
    try {
      this._isRunning = true;
      const now = this._readClock();
      if (!(now >= YEAR_1980_MS && now < YEAR_2200_MS)) engine.setFallbackTime(readTime(Date.now));
      result = call(engine, now, this._buffer);
      this._isRunning = false;
      // Data errors are queued during the call, because `onError` may call the engine.
      for (let address; (address = this._engine?.takeError());) {
        const { code, message } = this._buffer._readResult<EngineError>(address)!;
        this._reportError(code, message);
      }
    } catch (error) {
      this._isRunning = false;
      if (error instanceof TrailError) throw error;
      if (this._runtime!._hasTrapped) return this._disposeAfterTrap(error);
      if (this._engine) this._reportError('invalid-item', 'an item could not be read', error);
    }
    return result;
  }

  /** Frees the engine's memory. `reason` becomes the handle's `error`. */
  dispose(reason?: TrailError): void {
    this._detectTrap();
    if (this._engine) freeEngine(this._engine);
    this._engine = undefined;
    this._error = reason;
  }

  /** Finds a trap in another trail, or one whose handling overflowed the stack. */
  private _detectTrap(): void {
    if (this._engine && this._runtime!._hasTrapped) this._disposeAfterTrap();
  }

  private _disposeAfterTrap(cause?: unknown): undefined {
    this._runtime!._hasTrapped = true;
    // `_error` is assigned first: if either call overflows the stack, the state is still truthful.
    this._error = new TrailError('engine-unavailable', TRAP_MESSAGE, cause);
    this._engine = undefined;
    this._reportError('engine-unavailable', TRAP_MESSAGE, cause);
    return undefined;
  }
}
