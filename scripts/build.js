// Bundles src/ into dist/. A few chunks load several times quicker than hundreds of modules, and splitting
// keeps one copy of each class for all entry points and lets `import()` load heavy parts on first use.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { build } from 'esbuild';
import { globSync } from 'tinyglobby';
import { generateFunctions } from './functions/namespace.js';

await generateFunctions();

const manifest = JSON.parse(readFileSync('package.json', 'utf8'));
const exported = Object.values(manifest.exports).flatMap((target) => target.default ?? []);

// `main.ts` is a program and `*.entry.ts` a module that another process loads, both found as `#dist/<path>.js`.
const entryPoints = globSync([
  ...exported.map((file) => file.replace('./dist/', 'src/').replace(/\.js$/, '.ts')),
  'src/**/main.ts',
  'src/**/*.entry.ts',
]);
const assets = globSync('src/**/*.{py,html,css,svg}');

rmSync('dist/chunks', { recursive: true, force: true });
await build({
  entryPoints: [...entryPoints, ...assets],
  loader: { '.py': 'copy', '.html': 'copy', '.css': 'copy', '.svg': 'copy' },
  outbase: 'src',
  outdir: 'dist',
  chunkNames: 'chunks/[name]-[hash]',
  bundle: true,
  splitting: true,
  packages: 'external',
  platform: 'node',
  format: 'esm',
  target: 'node20',
  // Through this function's scope, executors reach the top-level bindings that closures refer to (src/closure).
  footer: { js: "(globalThis[Symbol.for('faisca.files')] ??= new Map()).set(import.meta.url, () => {});" },
  sourcemap: true,
  sourcesContent: false,
  logLevel: 'warning',
});

await build({
  entryPoints: ['src/ui/page/app.ts'],
  outfile: 'dist/ui/page/app.js',
  bundle: true,
  platform: 'browser',
  format: 'esm',
  target: 'es2022',
  logLevel: 'warning',
});

// `require` enters through a file with no extension, which Node loads as a module and tsx leaves alone. A `.js` file
// tsx would compile to CommonJS, making a second copy of every class beside the one that `import()` loads.
mkdirSync('dist/require', { recursive: true });
for (const target of Object.values(manifest.exports).filter((each) => each.require)) {
  const entry = target.require.replace(/\.cjs$/, '');
  writeFileSync(entry, `export * from '${target.default.replace('./dist/', '../')}';\n`);
  // A `.cts` file under tsx gets a stand-in for `require` that cannot load modules, so this one makes the real thing.
  const load = `require('node:module').createRequire(__filename)('./${basename(entry)}')`;
  writeFileSync(target.require, `module.exports = ${load};\n`);
}
