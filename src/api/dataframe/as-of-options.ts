import { parseCalendarInterval } from '../../core/intervals/parse.ts';
import { CALENDAR_INTERVAL } from '../../core/types.ts';
import { DayTimeInterval } from '../../core/values/intervals.ts';
import { literal } from '../../plan/build.ts';
import type { Expression } from '../../plan/expression.ts';
import type { Plan } from '../../plan/plan.ts';
import { choiceArgument, isPlainObject, textArgument, wrongArgument } from './arguments.ts';
import { type Column, expressionOf } from './column.ts';
import { atCallSite } from './literals.ts';
import type { AsOf, AsOfSide } from './rewrites/as-of-join.ts';

type Names = string | readonly string[];

/** The options of `joinAsOf`, named as in pandas' `merge_asof`. */
export interface AsOfOptions {
  /** The ordered column of both sides, usually a time. */
  readonly on?: string;
  readonly leftOn?: string;
  readonly rightOn?: string;
  /** Columns that must be equal. */
  readonly by?: Names;
  readonly leftBy?: Names;
  readonly rightBy?: Names;
  /** Takes the last right row at or before the left one (the default), the first at or after it, or the closest. */
  readonly direction?: 'backward' | 'forward' | 'nearest';
  /** The greatest distance of a match: a number, an interval, or text such as `'5 minutes'`. */
  readonly tolerance?: number | bigint | string | DayTimeInterval | Column;
  /** Whether a right row with the very same time matches. It does by default. */
  readonly allowExactMatches?: boolean;
  /** `left`, the default, keeps the rows with no match. */
  readonly how?: 'left' | 'inner';
  /** End the names that both sides have. The default is `['_x', '_y']`. */
  readonly suffixes?: readonly [left: string, right: string];
}

function toleranceOf(tolerance: NonNullable<AsOfOptions['tolerance']>): Expression {
  const interval = typeof tolerance === 'string' ? atCallSite(() => parseCalendarInterval(tolerance)) : undefined;
  const sizes: unknown[] = interval ?? [tolerance instanceof DayTimeInterval ? tolerance.microseconds : tolerance];
  if (sizes.some((size) => typeof size !== 'object' && !((size as number) >= 0))) {
    throw wrongArgument('AS_OF_JOIN.TOLERANCE_IS_NON_NEGATIVE', 'tolerance', '0 or more', tolerance);
  }
  return interval ? literal(interval, CALENDAR_INTERVAL) : expressionOf(tolerance);
}

/** Reads the arguments after the other frame: one or two column names, and the options. */
export function asOfArguments(left: Plan, right: Plan, args: readonly unknown[]): [AsOfSide, AsOfSide, AsOf] {
  const options: AsOfOptions = args.find(isPlainObject) ?? {};
  const [first, second] = args.filter((arg) => arg !== undefined && !isPlainObject(arg));
  const { on = first, by = [], leftBy = by, rightBy = by, suffixes = ['_x', '_y'], tolerance } = options;
  const {
    leftOn = on,
    rightOn = second ?? on,
    direction = 'backward',
    how = 'left',
    allowExactMatches = true,
  } = options;
  const side = (plan: Plan, time: unknown, keys: Names, suffix: string): AsOfSide => ({
    plan,
    on: textArgument('on', time),
    by: [keys].flat().map((name) => textArgument('by', name)),
    suffix,
  });
  const sides = [side(left, leftOn, leftBy, suffixes[0]), side(right, rightOn, rightBy, suffixes[1])] as const;
  if (sides[0].by.length !== sides[1].by.length) {
    throw wrongArgument('LENGTH_SHOULD_BE_THE_SAME', 'rightBy', 'as many columns as leftBy', rightBy);
  }
  return [
    ...sides,
    {
      direction: choiceArgument('direction', direction, ['backward', 'forward', 'nearest']),
      how: choiceArgument('how', how, ['left', 'inner']),
      tolerance: tolerance === undefined ? undefined : toleranceOf(tolerance),
      allowExactMatches,
    },
  ];
}
