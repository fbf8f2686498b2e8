// The engine's WebAssembly instance, which all trails share until it traps.
import type { ModuleExports } from './exports.js';
import { type Glue, type WasmModule, type WasmRuntime, createSharedLoader } from './wasm-loader.js';

export type Build = 'simd' | 'scalar';

/** Gets the engine's module for the build that this device supports. */
export type EngineModuleSource = (build: Build) => Promise<WasmModule>;

type EngineGlue = Glue & ModuleExports;

export type EngineRuntime = WasmRuntime<EngineGlue>;

/** A module whose only function has a local of type v128, so that it validates only with SIMD. */
const SIMD_PROBE = [
  0, 97, 115, 109, 1, 0, 0, 0, 1, 4, 1, 96, 0, 0, 3, 2, 1, 0, 10, 6, 1, 4, 1, 1, 123, 11,
];

/** The module imports nothing and converts no values, so its glue is just its exports. */
function createGlue(): EngineGlue {
  const glue = {
    attachInstance: ({ exports }: WebAssembly.Instance): void => void Object.assign(glue, exports),
  };
  return glue as EngineGlue;
}

const loadSharedRuntime = /* @__PURE__ */ createSharedLoader(createGlue);

const detectBuild = (): Build =>
  WebAssembly.validate(new Uint8Array(SIMD_PROBE)) ? 'simd' : 'scalar';

/** `getModule` may return either build, so only the module's `isSimd` tells which is running. */
export const loadEngineRuntime = (getModule: EngineModuleSource): Promise<EngineRuntime> =>
  loadSharedRuntime(() => getModule(detectBuild()));
