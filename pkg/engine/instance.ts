// Creates and frees one trail's engine in the shared WebAssembly instance.
import type { Engine } from './exports.js';
import type { EngineRuntime } from './runtime.js';

type RawExport = (...parameters: unknown[]) => number;

/** Frees the engine of a trail that is garbage-collected without `close`. */
let finalizer: FinalizationRegistry<[EngineRuntime, address: number]> | undefined;

/**
 * Any exception from an export marks `runtime` as trapped. A stack overflow is not a trap, but it
 * too can stop a call with the memory half updated.
 */
function bindExports(runtime: EngineRuntime, address: number): Engine {
  const bindExport =
    (call: RawExport): RawExport =>
    (first, second, third, fourth) => {
      try {
        return call(address, first, second, third, fourth);
      } catch (error) {
        runtime._hasTrapped = true;
        throw error;
      }
    };
  const entries = Object.entries(runtime.glue).map(([name, call]) => [name, bindExport(call)]);
  return Object.fromEntries(entries);
}

export function createEngine(runtime: EngineRuntime, hasStore: boolean): Engine {
  const address = runtime.glue.createEngine(hasStore);
  const engine = bindExports(runtime, address);
  if (typeof FinalizationRegistry === 'function') {
    finalizer ??= new FinalizationRegistry(
      (owner) => owner[0]._hasTrapped || bindExports(...owner).freeEngine(),
    );
    finalizer.register(engine, [runtime, address], engine);
  }
  return engine;
}

/** `engine` must not be called afterwards. */
export function freeEngine(engine: Engine): void {
  finalizer?.unregister(engine);
  engine.freeEngine();
}
