// Generates pkg/generated/: the wasm modules, the reports module's glue, and the types from Rust.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readBuildId } from './build-id.js';
import { runForOutput } from './commands.js';
import { compileModule, compileModuleWithGlue } from './wasm/compile.js';
import { declareGlueFactory, patchGlue } from './wasm/glue.js';

/** Writes NAME-glue.js, NAME-glue.d.ts and NAME-bindings.d.ts. */
function writeBindings(outputDirectory, name, { glue, declarations, importModuleName }) {
  const writeOutput = (suffix, text) =>
    writeFileSync(join(outputDirectory, `${name}-${suffix}`), text);
  writeOutput('glue.js', patchGlue(glue, importModuleName));
  writeOutput('glue.d.ts', declareGlueFactory(glue, `./${name}-bindings.js`));
  writeOutput('bindings.d.ts', declarations);
}

export function buildWasm(outputDirectory) {
  const buildId = readBuildId();
  const getOptions = (name, crateName, hasSimd) => ({
    crateName,
    hasSimd,
    buildId,
    outputPath: join(outputDirectory, `${name}.wasm`),
  });

  compileModule(getOptions('simd', 'sidetrail-wasm', true));
  compileModule(getOptions('scalar', 'sidetrail-wasm', false));
  const reports = compileModuleWithGlue(getOptions('reports', 'sidetrail-wasm-reports', false));
  writeBindings(outputDirectory, 'reports', reports);

  const args = ['run', '--quiet', '--locked', '--package=sidetrail-typescript'];
  const typesAndConstants = runForOutput('cargo', args);
  writeFileSync(
    join(outputDirectory, 'engine.ts'),
    `${typesAndConstants}export const BUILD_ID: number = ${buildId};\n`,
  );
}
