// `sidetrail`: the SIMD engine is inlined. The scalar engine and reports are lazily loaded chunks.
import { inlinedWasm as inlinedSimd } from 'wasm:simd';
import type { Trail, TrailOptions } from '../base/types.js';
import { decodeInlinedWasm } from '../engine/inlined-wasm.js';
import type { ModuleLoaders } from '../trail/components.js';
import { openTrail } from '../trail/trail.js';

export * from '../base/public-exports.js';
export { forgetAllHistories } from '../storage/origin.js';

const loaders: ModuleLoaders = {
  _getEngineModule: async (build) =>
    decodeInlinedWasm(build === 'simd' ? inlinedSimd : (await import('wasm:scalar')).inlinedWasm),
  loadReports: async () => (await import('../reports/index.js')).loadReports(),
};

/** Loads the engine and the stored history. Rejects only if `options` are invalid. */
export function createTrail(options?: TrailOptions): Promise<Trail> {
  return openTrail(loaders, options);
}
