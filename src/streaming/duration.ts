import { wrongArgument } from '../api/dataframe/arguments.ts';

/** A length of time, made by `Milliseconds`, `Seconds` or `Minutes`. */
export class Duration {
  readonly milliseconds: number;

  constructor(milliseconds: number) {
    this.milliseconds = milliseconds;
  }

  toString(): string {
    return `${this.milliseconds} ms`;
  }
}

/** As in PySpark, a bare number counts seconds. */
export type DurationLike = Duration | number;

/** `Milliseconds(500)` */
export function Milliseconds(count: number): Duration {
  return new Duration(count);
}

/** `Seconds(10)` */
export function Seconds(count: number): Duration {
  return new Duration(Math.round(count * 1000));
}

/** `Minutes(5)` */
export function Minutes(count: number): Duration {
  return Seconds(count * 60);
}

export function millisecondsArgument(name: string, value: DurationLike, least = 1): number {
  const duration = typeof value === 'number' ? Seconds(value) : value;
  if (duration instanceof Duration && Number.isSafeInteger(duration.milliseconds) && duration.milliseconds >= least) {
    return duration.milliseconds;
  }
  throw wrongArgument('VALUE_NOT_POSITIVE', name, `a duration of at least ${least} ms, such as Seconds(1)`, value);
}
