import type { Options } from '../../plan/plan.ts';

export type OptionValue = string | number | boolean | bigint | null | undefined;

/** Options by Spark's names, in any case: `{ header: true, sep: ';' }`. */
export type OptionValues = Readonly<Record<string, OptionValue>>;

/** The options with more laid over them. A null takes an option away, and `undefined` says nothing. */
export function withOptions(options: Options, more: OptionValues): Options {
  const merged = new Map(Object.entries(options));
  for (const [key, value] of Object.entries(more)) {
    if (value === null) merged.delete(key.toLowerCase());
    else if (value !== undefined) merged.set(key.toLowerCase(), String(value));
  }
  return Object.fromEntries(merged);
}

/** What every reader and writer has: options, set one by one or together. */
export abstract class OptionSetter {
  /** @internal */
  protected given: Options = {};

  /** Sets one option, by Spark's name for it: `option('header', true)`. */
  option(key: string, value: OptionValue): this {
    return this.options({ [key]: value });
  }

  /** Sets several options. */
  options(options: OptionValues): this {
    this.given = withOptions(this.given, options);
    return this;
  }
}
