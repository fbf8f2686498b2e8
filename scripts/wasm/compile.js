// Compiles a crate to an optimized wasm module: cargo, then wasm-bindgen if the crate uses it, then
// wasm-opt.
import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { ROOT_DIRECTORY, runCommand, runForOutput } from '../commands.js';
import { WASM_TARGET } from '../toolchain.js';

/** The WebAssembly features that the oldest supported browsers have (docs/support.md). */
const BASELINE_FEATURES = [
  'bulk-memory',
  'multivalue',
  'mutable-globals',
  'nontrapping-float-to-int',
  'reference-types',
  'sign-ext',
];

// Constants go before the stack, where their addresses have shorter encodings. The first 1024 bytes
// stay empty for wasm-opt's `--low-memory-unused`. No function recurses deeply.
const LINKER_FLAGS = ['--no-stack-first', '--global-base=1024', '-zstack-size=65536'];

const SIMD_LLVM_OPTIONS = [
  // These loop optimizations add 1.4 KB after Brotli, and gain the SIMD module at most about 5%,
  // because its kernels are vectorized by hand.
  '-disable-lsr',
  '-unroll-partial-threshold=0',
  '-unroll-runtime=false',
  '-unswitch-threshold=0',
  '-vectorize-loops=false',
  // Partial redundancy elimination copies code into branches: 0.5 KB, for no measurable speed.
  '-enable-pre=false',
  '-enable-load-pre=false',
];

const SIMD_RUST_FLAGS = [
  '-Ctarget-feature=+simd128',
  // Both rustc and the linker run LLVM.
  ...SIMD_LLVM_OPTIONS.flatMap((option) => [
    `-Cllvm-args=${option}`,
    `-Clink-arg=--mllvm=${option}`,
  ]),
];

// Rebuilding the control flow between passes saves 0.7 KB, but triples wasm-opt's run time. So
// only the SIMD module, which nearly every device downloads, gets it.
const SIMD_WASM_OPT_PASSES = ['--flatten', '--rereloop', '-Oz', '--flatten', '--rereloop'];

/** Removes the machine-specific part of any source path that a module keeps for a panic. */
function getPathRemapFlags() {
  const cargoHome = process.env.CARGO_HOME ?? join(homedir(), '.cargo');
  const sysroot = runForOutput('rustc', ['--print', 'sysroot']).trim();
  // If several prefixes match a path, the last one applies.
  const prefixes = [
    ROOT_DIRECTORY,
    cargoHome,
    join(cargoHome, 'registry/src'),
    join(sysroot, 'lib/rustlib/src/rust/library'),
  ];
  return prefixes.map((prefix) => `--remap-path-prefix=${prefix}=`);
}

function runCargo({ crateName, hasSimd, buildId }, targetDirectory) {
  const rustFlags = [
    ...getPathRemapFlags(),
    ...LINKER_FLAGS.map((flag) => `-Clink-arg=${flag}`),
    ...(hasSimd ? SIMD_RUST_FLAGS : []),
  ];
  const args = [
    'rustc',
    '--quiet',
    '--locked',
    `--package=${crateName}`,
    '--lib',
    // Without the `std` feature, which only the scalar kernels need.
    ...(hasSimd ? ['--no-default-features'] : []),
    '--crate-type=cdylib',
    '--profile=wasm',
    `--target=${WASM_TARGET}`,
    `--target-dir=${targetDirectory}`,
    '--',
    // The linker optimizes the module once more after rustc's link-time optimization. That pass
    // removes the panic locations, which the engine's panic handler ignores: 2.7 KB after Brotli.
    '-Clinker-plugin-lto',
  ];
  const env = {
    ...process.env,
    CARGO_ENCODED_RUSTFLAGS: rustFlags.join('\x1f'),
    SIDETRAIL_BUILD_ID: String(buildId),
  };
  runCommand('cargo', args, { env });
}

function runWasmOpt({ hasSimd, outputPath }, inputPath) {
  const features = hasSimd ? [...BASELINE_FEATURES, 'simd'] : BASELINE_FEATURES;
  runCommand('wasm-opt', [
    inputPath,
    ...features.map((feature) => `--enable-${feature}`),
    '--low-memory-unused',
    '--zero-filled-memory',
    // Brotli compresses repeated code better than these passes do.
    '--skip-pass=local-cse',
    '--skip-pass=merge-similar-functions',
    // A call is about as large as a body of this many instructions.
    '--always-inline-max-function-size=5',
    ...(hasSimd ? SIMD_WASM_OPT_PASSES : []),
    // A second pass shrinks the module further.
    '-Oz',
    '-Oz',
    // Similar functions have similar names, and compress better when they are adjacent.
    '--reorder-functions-by-name',
    '--strip-debug',
    '--strip-producers',
    '--strip-target-features',
    '-o',
    outputPath,
  ]);
}

/** Returns the path of the module that Cargo has built. */
function buildCrate(options) {
  // Separate directories, because a change of flags would invalidate Cargo's cache.
  const targetDirectory = join(
    ROOT_DIRECTORY,
    `target/wasm-${options.hasSimd ? 'simd' : 'scalar'}`,
  );
  runCargo(options, targetDirectory);
  return join(targetDirectory, WASM_TARGET, `wasm/${options.crateName.replaceAll('-', '_')}.wasm`);
}

/** `options` is `{ crateName, hasSimd, buildId, outputPath }`. Writes the module to `outputPath`. */
export function compileModule(options) {
  runWasmOpt(options, buildCrate(options));
}

/**
 * The same for a crate that uses wasm-bindgen. Returns its `glue` and `declarations`, and the name
 * that the module imports from.
 */
export function compileModuleWithGlue(options) {
  const modulePath = buildCrate(options);
  const bindgenDirectory = join(dirname(modulePath), 'bindgen');
  const stem = basename(modulePath, '.wasm');
  runCommand('wasm-bindgen', ['--target=bundler', `--out-dir=${bindgenDirectory}`, modulePath]);
  runWasmOpt(options, join(bindgenDirectory, `${stem}_bg.wasm`));
  return {
    glue: readFileSync(join(bindgenDirectory, `${stem}_bg.js`), 'utf8'),
    declarations: readFileSync(join(bindgenDirectory, `${stem}.d.ts`), 'utf8'),
    importModuleName: `./${stem}_bg.js`,
  };
}
