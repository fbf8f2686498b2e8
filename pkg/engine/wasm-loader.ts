// Instantiates a WebAssembly module. Both the engine and the reports module are loaded this way.
import { rejectOnTimeout } from '../base/timers.js';
import { BUILD_ID } from '../generated/engine.js';

/** A module's bytes, or the compiled module. */
export type WasmModule = BufferSource | WebAssembly.Module;

/** What the JavaScript glue of every module provides. */
export interface Glue {
  imports?: WebAssembly.Imports;
  attachInstance(instance: WebAssembly.Instance): void;
  getBuildId(): number;
}

export interface WasmRuntime<ModuleGlue> {
  glue: ModuleGlue;
  memory: WebAssembly.Memory;
  /** After a trap the instance's memory may be inconsistent, so it must not be called again. */
  _hasTrapped?: boolean;
}

/** A stalled download must not block the feed. */
const LOAD_TIMEOUT_MS = 10_000;

/** Rejects if `loading` is still pending after `timeoutMs`. */
export const withLoadTimeout = <T>(loading: Promise<T>, timeoutMs: number): Promise<T> =>
  rejectOnTimeout(loading, timeoutMs, `the module did not arrive within ${timeoutMs} ms`);

async function instantiateModule<ModuleGlue extends Glue>(
  glue: ModuleGlue,
  getModule: () => Promise<WasmModule>,
): Promise<WasmRuntime<ModuleGlue>> {
  const module = await withLoadTimeout(getModule(), LOAD_TIMEOUT_MS);
  // Asynchronous, because some webviews reject synchronous compilation of more than 4 KB.
  const result = await WebAssembly.instantiate(module as BufferSource, glue.imports);
  // For a compiled module, the result is the instance itself.
  const instance = result.instance ?? result;
  glue.attachInstance(instance);
  const buildId = glue.getBuildId() >>> 0;
  if (buildId !== BUILD_ID) {
    throw new Error(
      `the module is from another version: expected build id ${BUILD_ID}, got ${buildId}`,
    );
  }
  return { glue, memory: instance.exports.memory as WebAssembly.Memory };
}

/**
 * Returns a loader whose callers all share one instance. It calls `getModule` only for the first
 * caller, and again after a failed load or a trap.
 */
export function createSharedLoader<ModuleGlue extends Glue>(
  createGlue: () => ModuleGlue,
): (getModule: () => Promise<WasmModule>) => Promise<WasmRuntime<ModuleGlue>> {
  let shared: Promise<WasmRuntime<ModuleGlue>> | undefined;
  return (getModule) => {
    const instantiate = () => instantiateModule(createGlue(), getModule);
    shared = shared
      ? shared.then((runtime) => (runtime._hasTrapped ? instantiate() : runtime), instantiate)
      : instantiate();
    return shared;
  };
}
