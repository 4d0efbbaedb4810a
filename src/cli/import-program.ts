import Module, { createRequire, register } from 'node:module';
import { pathToFileURL } from 'node:url';

/** What the module hooks do for `import`. Node 20 has no public hook for `require`. */
function lendPackageToRequire(): void {
  const loader = Module as unknown as { _resolveFilename(request: string, ...rest: unknown[]): string };
  const resolveFilename = loader._resolveFilename;
  const here = createRequire(import.meta.url);
  const manifest = here('faisca/package.json') as { exports: object };
  const entries = new Map(
    Object.keys(manifest.exports)
      .map((path) => `faisca${path.slice(1)}`)
      .map((name) => [name, here.resolve(name)]),
  );
  loader._resolveFilename = (request, ...rest) =>
    entries.get(request) ?? resolveFilename.call(loader, request, ...rest);
}

/** Lets code anywhere import `faisca`. TypeScript is compiled as it loads, with source maps so that errors name its lines. */
export async function prepareImports({ typeScript }: { typeScript: boolean }): Promise<void> {
  lendPackageToRequire();
  if (typeScript) {
    const [esm, commonJs] = await Promise.all([import('tsx/esm/api'), import('tsx/cjs/api')]);
    commonJs.register();
    esm.register();
  }
  register(import.meta.resolve('#dist/cli/program-hooks.entry.js'));
}

/** Runs a program in this process. */
export async function importProgram(path: string): Promise<void> {
  const url = pathToFileURL(path).href;
  await prepareImports({ typeScript: /\.[cm]?tsx?$/.test(path) });
  try {
    await import(url);
  } catch (error) {
    // Outside a package of type "module" the file counts as CommonJS, and fails before its first line has run.
    const { name, message } = Object(error);
    if (name !== 'TransformError' || !/top-level await/i.test(message) || !message.includes(path)) throw error;
    await import(`${url}#module`);
  }
}
