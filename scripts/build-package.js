// Generates dist/ from pkg/: the entries, their lazily loaded chunks, the .wasm files and the types.
import { copyFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT_DIRECTORY } from './commands.js';
import { ENTRY_NAMES } from './entries.js';
import { writeDeclarations } from './package/declarations.js';
import {
  createExternalChunksPlugin,
  inlineWasmPlugin,
  nodeFilesPlugin,
} from './package/plugins.js';

const WASM_FILES = ['simd.wasm', 'scalar.wasm', 'reports.wasm'];

const getEntrySource = (name) => `pkg/entries/${name}.ts`;

/** The source of each file that is built both as NAME.js and as NAME.cjs. */
const SOURCES = {
  ...Object.fromEntries(ENTRY_NAMES.map((name) => [name, getEntrySource(name)])),
  scalar: 'wasm:scalar',
  reports: 'pkg/reports/index.ts',
};

const SHARED_OPTIONS = {
  absWorkingDir: ROOT_DIRECTORY,
  bundle: true,
  write: false,
  external: ['node:*', 'react'],
  target: ['es2021', 'safari15', 'chrome96'],
  minify: true,
  // A property opts in to renaming with a `_` prefix. wasm-bindgen's `__` names are left alone.
  mangleProps: /^_[a-z]/,
  logLevel: 'warning',
};

const ESM_OPTIONS = {
  format: 'esm',
  define: { IS_ESM: 'true' },
  plugins: [createExternalChunksPlugin('js')],
};

const COMMONJS_OPTIONS = {
  format: 'cjs',
  // Adds the annotation from which Node detects the named exports of a CommonJS file.
  platform: 'node',
  // Jest cannot run `import()` by default.
  supported: { 'dynamic-import': false },
  define: { 'import.meta.url': 'fileUrl', IS_ESM: 'false' },
  inject: ['scripts/package/file-url.js'],
  plugins: [nodeFilesPlugin, createExternalChunksPlugin('cjs')],
};

/** Yields `[output file, source, esbuild options]`. */
function* listOutputs() {
  for (const [name, source] of Object.entries(SOURCES)) {
    const banner = name === 'react' ? { js: "'use client';" } : {};
    yield [`${name}.js`, source, { ...ESM_OPTIONS, banner }];
    yield [`${name}.cjs`, source, { ...COMMONJS_OPTIONS, banner }];
  }
  const nodePlugins = [nodeFilesPlugin, ...ESM_OPTIONS.plugins];
  yield ['slim.node.js', SOURCES.slim, { ...ESM_OPTIONS, plugins: nodePlugins }];
  // The classic script has no external chunks, so that it makes no request.
  yield ['sidetrail.js', getEntrySource('classic'), { format: 'iife', globalName: 'Sidetrail' }];
}

// esbuild and terser are imported on use, because the build installs them first.

async function runEsbuild({ plugins = [], ...options }) {
  const { build } = await import('esbuild');
  return build({ ...SHARED_OPTIONS, ...options, plugins: [...plugins, inlineWasmPlugin] });
}

/** Terser's output compresses better than esbuild's. */
async function runTerser(code, isModule) {
  const { minify } = await import('terser');
  const result = await minify(code, {
    ecma: 2020,
    module: isModule,
    // `directives: false` keeps 'use client'. Constants compress better on the right of `===`.
    compress: { passes: 2, directives: false, lhs_constants: false },
    format: { ascii_only: true },
  });
  return result.code;
}

/** Tells an app's bundler to leave each `import()` of a computed URL to the browser. */
const annotateUrlImports = (code) =>
  code.replace(/\bimport\((?=[\w$]+\.href\))/g, '$&/* webpackIgnore: true */ /* @vite-ignore */ ');

/** Mangles all sources together, so that a property gets the same name in every output file. */
async function createMangleCache() {
  const exportStatements = ENTRY_NAMES.map(
    (name) => `export * as ${name} from './${getEntrySource(name)}';`,
  );
  const stdin = { contents: exportStatements.join('\n'), resolveDir: ROOT_DIRECTORY };
  const { mangleCache } = await runEsbuild({ stdin, format: 'esm', mangleCache: {} });
  return mangleCache;
}

export async function buildPackage(distDirectory) {
  for (const file of WASM_FILES)
    copyFileSync(join(ROOT_DIRECTORY, 'pkg/generated', file), join(distDirectory, file));

  const mangleCache = await createMangleCache();
  for (const [file, source, options] of listOutputs()) {
    const { outputFiles } = await runEsbuild({ ...options, entryPoints: [source], mangleCache });
    const [{ text }] = outputFiles;
    // Terser would remove the annotation of a CommonJS file's exports.
    const code = options.format === 'cjs' ? text : await runTerser(text, options.format === 'esm');
    writeFileSync(join(distDirectory, file), annotateUrlImports(code));
  }
  writeDeclarations(distDirectory);
}
