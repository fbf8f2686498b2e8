// `sidetrail/slim`: the engine is a separate .wasm file.
import { assertObject } from '../base/arguments.js';
import type { Trail, TrailOptions } from '../base/types.js';
import { fetchWasm, getWasmUrl } from '../engine/wasm-files.js';
import type { WasmModule } from '../engine/wasm-loader.js';
import type { ModuleLoaders } from '../trail/components.js';
import { openTrail } from '../trail/trail.js';

export * from '../base/public-exports.js';
export { forgetAllHistories } from '../storage/origin.js';

/** A URL, a response, the file's bytes, or the compiled module. */
export type WasmSource = string | URL | Response | BufferSource | (WebAssembly.Module & object);

export interface SlimOptions extends TrailOptions {
  /**
   * The engine: `sidetrail/simd.wasm` or `sidetrail/scalar.wasm`. A function receives the build
   * that this device supports. Default the file beside this script. Only the first trail loads it.
   */
  wasm?:
    | WasmSource
    | Promise<WasmSource>
    | ((build: 'simd' | 'scalar') => WasmSource | Promise<WasmSource>);
  /**
   * The reports module, `sidetrail/reports.wasm`, for a runtime that cannot compile bytes. Default
   * the copy inlined in the reports chunk. Only the first trail with `report` loads it.
   */
  reportsWasm?: WasmSource | Promise<WasmSource> | (() => WasmSource | Promise<WasmSource>);
}

const HTTP_FIRST_ERROR_STATUS = 400;

async function readWasmSource(
  pendingSource: WasmSource | Promise<WasmSource>,
): Promise<WasmModule> {
  let source = await pendingSource;
  if (typeof source === 'string' || source instanceof URL) source = await fetchWasm(source);
  const response = source as Partial<Response>;
  if (response.status! >= HTTP_FIRST_ERROR_STATUS)
    throw new Error(`${response.url} answered ${response.status}`);
  // Unlike streaming compilation, compiling the bytes tolerates a wrong MIME type.
  return response.arrayBuffer?.() ?? source;
}

/** Loads the engine and the stored history. Rejects only if `options` are invalid. */
export async function createTrail(options: SlimOptions = {}): Promise<Trail> {
  assertObject(options, 'invalid-option', 'options');
  const { wasm = getWasmUrl, reportsWasm, ...trailOptions } = options;
  const getReportsModule = () =>
    readWasmSource(typeof reportsWasm === 'function' ? reportsWasm() : reportsWasm!);
  const loaders: ModuleLoaders = {
    _getEngineModule: (build) => readWasmSource(typeof wasm === 'function' ? wasm(build) : wasm),
    async loadReports() {
      const { loadReports } = await import('../reports/index.js');
      return loadReports(reportsWasm === undefined ? undefined : getReportsModule);
    },
  };
  return openTrail(loaders, trailOptions);
}
