import Module from 'node:module';
import { resolve } from 'node:path';
import { runInNewContext } from 'node:vm';
import { stop } from 'esbuild';
import { prepareImports } from '../import-program.ts';
import { compile } from './compile.ts';

type Input = () => Promise<[value: unknown] | undefined>;

let inputs = 0;
let importsReady: Promise<void> | undefined;

/** Each input is a file of the working folder to `import` and `require`, here and on the executors. */
function functionOf(body: string): Input {
  const file = resolve(`[input ${++inputs}]`);
  const loader = Module as unknown as { _nodeModulePaths(folder: string): string[] };
  const module = Object.assign(new Module(file), { filename: file, paths: loader._nodeModulePaths(process.cwd()) });
  const compiler = module as unknown as { _compile(code: string, file: string): Input };
  return compiler._compile(`'use strict'; return async () => { ${body}\n};`, file);
}

function declareGlobal(name: string): void {
  const value = Reflect.get(globalThis, name);
  Object.defineProperty(globalThis, name, { value, writable: true, enumerable: true, configurable: true });
}

/** Up to its first `await` the input holds this thread, so only a real signal can break an endless loop in it. */
function startBreakably(input: Input): ReturnType<Input> {
  const { stdin } = process;
  if (!stdin.isRaw) return input();
  stdin.setRawMode(false);
  try {
    return runInNewContext('input()', { input }, { breakOnSigint: true });
  } catch (cause) {
    // The terminal sent the signal to the compiler's process too.
    stop();
    throw new Error('Cancelled.', { cause });
  } finally {
    stdin.setRawMode(true);
  }
}

/** Runs one input, and gives the value of its last expression, awaited. */
export async function evaluate(text: string): Promise<unknown> {
  const { body, declared } = await compile(text);
  if (/\b(import|require)\(/.test(body)) importsReady ??= prepareImports({ typeScript: true });
  await importsReady;
  const input = functionOf(body);
  for (const name of declared) declareGlobal(name);
  return (await startBreakably(input))?.[0];
}
