import { register } from 'node:module';
import { pathToFileURL } from 'node:url';

/** Runs a program in this process. TypeScript is compiled as it loads, with source maps so that errors name its lines. */
export async function importProgram(path: string): Promise<void> {
  const url = pathToFileURL(path).href;
  if (/\.[cm]?tsx?$/.test(path)) {
    const [esm, commonJs] = await Promise.all([import('tsx/esm/api'), import('tsx/cjs/api')]);
    commonJs.register();
    esm.register();
  }
  register(import.meta.resolve('#dist/cli/program-hooks.entry.js'));
  try {
    await import(url);
  } catch (error) {
    // Outside a package of type "module" the file counts as CommonJS, and fails before its first line has run.
    const { name, message } = Object(error);
    if (name !== 'TransformError' || !/top-level await/i.test(message) || !message.includes(path)) throw error;
    await import(`${url}#module`);
  }
}
