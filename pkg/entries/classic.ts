// The classic script, whose exports become the global `Sidetrail`. It makes no request, so it
// bundles both engines and the reports chunk.
import { inlinedWasm as inlinedScalar } from 'wasm:scalar';
import { inlinedWasm as inlinedSimd } from 'wasm:simd';
import type { Trail, TrailOptions } from '../base/types.js';
import {
  type Bridge,
  type BridgeOptions,
  startBridge as startBridgeWithOptions,
} from '../bridge/start-bridge.js';
import { decodeInlinedWasm } from '../engine/inlined-wasm.js';
import { loadReports } from '../reports/index.js';
import type { ModuleLoaders } from '../trail/components.js';
import { openTrail } from '../trail/trail.js';

export { TrailError } from '../base/errors.js';
export { autoTrack } from '../dom/auto-track.js';
export { forgetAllHistories } from '../storage/origin.js';
export { deferTrail } from '../trail/deferred-trail.js';

const loaders: ModuleLoaders = {
  _getEngineModule: async (build) =>
    decodeInlinedWasm(build === 'simd' ? inlinedSimd : inlinedScalar),
  loadReports,
};

export function createTrail(options?: TrailOptions): Promise<Trail> {
  return openTrail(loaders, options);
}

export const startBridge = (options?: Partial<BridgeOptions>): Bridge =>
  startBridgeWithOptions({ createTrail, ...options });
