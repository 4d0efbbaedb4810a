// Reads the function entries of src/functions, and the functions of `F` that are written by hand.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';
import { compileFunction } from 'node:vm';
import { build } from 'esbuild';
import { globSync } from 'tinyglobby';

export const FUNCTIONS_FOLDER = 'src/api/dataframe/functions';

/** Older and other names that PySpark has for a SQL function. */
const PYSPARK_NAMES = {
  approx_count_distinct: ['approxCountDistinct'],
  degrees: ['toDegrees'],
  radians: ['toRadians'],
  shiftleft: ['shiftLeft'],
  shiftright: ['shiftRight'],
  shiftrightunsigned: ['shiftRightUnsigned'],
};

async function loadRegistry() {
  const contents = ['registry', 'definition', 'unsupported', 'coercion/type-class']
    .map((name) => `export * from './src/functions/${name}.ts';`)
    .join('\n');
  const { outputFiles } = await build({
    stdin: { contents, resolveDir: '.' },
    bundle: true,
    write: false,
    packages: 'external',
    platform: 'node',
    format: 'cjs',
    define: { 'import.meta.url': JSON.stringify(pathToFileURL('src/functions/registry.ts').href) },
    logLevel: 'error',
  });
  const module = {};
  compileFunction(outputFiles[0].text, ['module', 'require'])(module, createRequire(import.meta.url));
  return module.exports;
}

/** Each documented export of the files beside `F`'s index, which take the place of generated ones. */
function readHandWritten() {
  const index = readFileSync(`${FUNCTIONS_FOLDER}/index.ts`, 'utf8');
  const files = globSync('*.ts', { cwd: FUNCTIONS_FOLDER }).filter((file) => index.includes(`'./${file}'`));
  const declaration = /\/\*\*((?:(?!\*\/).)*)\*\/\nexport (?:function|const) (\w+)/gs;
  return files
    .sort()
    .flatMap((file) => [...readFileSync(`${FUNCTIONS_FOLDER}/${file}`, 'utf8').matchAll(declaration)])
    .map(([, comment, name]) => ({
      name,
      doc: comment
        .split('@example')[0]
        .replace(/\s*\n \*\s*/g, ' ')
        .trim(),
    }));
}

export async function readEntries() {
  const { families, parameter, UNSUPPORTED, LAMBDA } = await loadRegistry();
  const entryOf = (definition) => ({
    ...definition,
    names: [definition.name, ...(definition.aliases ?? [])],
    pysparkNames: PYSPARK_NAMES[definition.name] ?? [],
    parameters: Object.entries(definition.args).map(([name, spec]) => ({
      ...parameter(spec),
      name,
      lambda: parameter(spec).expected === LAMBDA,
    })),
  });
  const documented = Object.entries(families()).map(([family, definitions]) => ({
    family,
    entries: definitions.filter(({ doc }) => doc).map(entryOf),
  }));
  return {
    families: documented.filter(({ entries }) => entries.length > 0),
    handWritten: readHandWritten(),
    unsupported: UNSUPPORTED,
  };
}
