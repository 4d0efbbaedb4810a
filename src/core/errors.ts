import { maskedSql } from './secrets.ts';

/** Where a step of a plan came from: a place in SQL text, or a call in the user's program. */
export type Origin =
  | { readonly kind: 'sql'; readonly text: string; readonly offset: number }
  /** `trace` is filled by `Error.captureStackTrace`, so that its text is only made when something fails. A
   * program in another process sends its `place` ready-made. */
  | { readonly kind: 'program'; readonly trace: { readonly stack?: string }; readonly place?: string };

export interface SparkErrorOptions {
  readonly origin?: Origin;
  readonly cause?: unknown;
}

const SHOWN_WIDTH = 120;

function describeSqlOrigin(text: string, offset: number): string {
  const lines = text.slice(0, offset).split('\n');
  const column = lines.at(-1)!.length;
  const start = offset - Math.min(column, SHOWN_WIDTH / 2);
  const [excerpt] = text.slice(start, start + SHOWN_WIDTH).split(/\r?\n/);
  const indent = text.slice(start, offset).replace(/[^\t]/g, ' ');
  return `== SQL (line ${lines.length}, column ${column + 1}) ==\n${excerpt}\n${indent}^`;
}

const PACKAGE_ROOT = import.meta.url.replace(/^file:\/\/|(?<=\/)(?:dist|src)\/(?!(?:.*\/)?(?:dist|src)\/).*$/g, '');

/** Where source maps are on, a stack trace shows our code under src/ although it runs from dist/. */
const PACKAGE_CODE = [PACKAGE_ROOT, decodeURI(PACKAGE_ROOT)].flatMap((root) => [`${root}dist/`, `${root}src/`]);

/** The first frame of a stack trace that is neither ours nor Node's. */
export function userFrame(stack: string | undefined): string | undefined {
  const foreign = (line: string): boolean =>
    /^\s+at .*:\d+/.test(line) && !PACKAGE_CODE.some((folder) => line.includes(folder)) && !/[( ]node:/.test(line);
  return stack?.split('\n').find(foreign)?.trim();
}

/** The method of ours that the user's program called, and the file and line from which it did. */
export function userCall(origin: Origin | undefined): { method?: string; place?: string } {
  const stack = origin?.kind === 'program' ? origin.trace.stack : undefined;
  const frame = userFrame(stack);
  if (!stack || !frame) return {};
  const called = stack.slice(0, stack.indexOf(frame)).trimEnd().split('\n').at(-1)!;
  return {
    method: /(\w+) \(/.exec(called)?.[1],
    place: /([^/\\(]+:\d+)(?::\d+)\)?$/.exec(frame)?.[1].replace(/^at /, ''),
  };
}

/**
 * Every failure of Faísca. `condition` is Spark's name for it, such as `DIVIDE_BY_ZERO`.
 *
 * @example
 * try { await spark.sql('SELECT 1 / 0').collect(); } catch (error) {
 *   if (error instanceof SparkError) console.log(error.condition);
 * }
 */
export class SparkError extends Error {
  override readonly name = 'SparkError';
  readonly condition: string;
  readonly #placed = new Set<Origin['kind']>();

  constructor(condition: string, message: string, options: SparkErrorOptions = {}) {
    super(`[${condition}] ${message}`, options.cause === undefined ? undefined : { cause: options.cause });
    this.condition = condition;
    this.at(options.origin);
  }

  /**
   * Adds the place to the message. The first place of each kind wins, which is the innermost as the error unwinds.
   * @internal
   */
  at(origin: Origin | undefined): this {
    if (!origin || this.#placed.has(origin.kind)) return this;
    const frame = origin.kind === 'program' ? userFrame(origin.trace.stack) : undefined;
    const place =
      origin.kind === 'sql'
        ? describeSqlOrigin(maskedSql(origin.text), origin.offset)
        : frame
          ? `Built ${frame}`
          : origin.place;
    if (!place) return this;
    this.#placed.add(origin.kind);
    const message = `${this.message}\n${place}`;
    this.stack = this.stack?.replace(this.message, () => message);
    this.message = message;
    return this;
  }
}

/** The error for what Spark has and Faísca lacks: `notImplemented('The function xpath')`. */
export function notImplemented(feature: string, origin?: Origin): SparkError {
  return new SparkError('NOT_IMPLEMENTED', `${feature} is not supported.`, { origin });
}

/** The error for a broken invariant of our own. */
export function internalError(message: string, cause?: unknown): SparkError {
  return new SparkError('INTERNAL_ERROR', `${message} This is a bug in Faísca.`, { cause });
}

/** The place in the user's program that is calling into the API right now. */
export function callSite(): Origin {
  const trace = {};
  Error.captureStackTrace(trace, callSite);
  return { kind: 'program', trace };
}
