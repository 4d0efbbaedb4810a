import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { pipeline } from 'node:stream/promises';
import { SparkError } from '../../core/errors.ts';
import type { Values } from '../codec/columns.ts';
import { chunksOf, type Flow } from '../flow.ts';
import { linesOf, textOf } from '../lines.ts';
import type { Call } from './call.ts';

export interface PipeOptions {
  readonly command: readonly string[];
  readonly env?: Readonly<Record<string, string>>;
  readonly checkCode: boolean;
}

/** Sends the records as lines through a program, which is started with no shell. */
export function pipe({ inputs, options: { command, env, checkCode } }: Call<undefined, PipeOptions>): Flow {
  async function* chunks(): AsyncIterable<Values> {
    const [program, ...args] = command;
    const child = spawn(program, args, { env: { ...process.env, ...env }, stdio: ['pipe', 'pipe', 'inherit'] });
    await once(child, 'spawn');
    const closed = once(child, 'close');
    let upstream: { readonly error: unknown } | undefined;
    async function* input(): AsyncIterable<string> {
      try {
        for await (const chunk of chunksOf(inputs[0])) yield textOf(chunk);
      } catch (error) {
        upstream = { error };
      }
    }
    // A program such as `head` may close its input early, which is no failure.
    const fed = pipeline(input, child.stdin).catch(() => {});
    try {
      yield* linesOf(child.stdout);
      const [[status, signal]] = await Promise.all([closed, fed]);
      if (upstream) throw upstream.error;
      if (signal || (checkCode && status !== 0)) {
        throw new SparkError(
          'PIPE_FUNCTION_EXITED',
          `The program ${program} ended with ${signal ?? `code ${status}`}.`,
        );
      }
    } finally {
      child.kill();
    }
  }
  return { chunks: chunks() };
}
