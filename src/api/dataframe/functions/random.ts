/** The random functions. Without a seed, one is drawn at the call, so that every action on a frame sees the same values. */
import { BIGINT } from '../../../core/types.ts';
import { literal } from '../../../plan/build.ts';
import type { Expression } from '../../../plan/expression.ts';
import { seedArgument } from '../arguments.ts';
import { type AnyColumn, Column, expressionOf, placed, referenceOf } from '../column.ts';
import type { ArgumentUses, ArgumentValue, ColumnOrName } from '../typing/columns.ts';

type Seed = number | bigint | Column | { readonly seed?: number | bigint };

function seeded(name: string, seed: Seed | undefined, args: readonly Expression[] = []): AnyColumn {
  const given = seed instanceof Column || typeof seed !== 'object' ? seed : seed?.seed;
  const start = given instanceof Column ? given.expression : literal(seedArgument(given), BIGINT);
  return placed({ kind: 'call', name, args: [...args, start] });
}

/** A random number from 0 up to 1. */
export function rand(seed?: Seed): Column<number> {
  return seeded('rand', seed);
}

/** A random number from `min` up to `max`, whole where both are. */
export function uniform(min: number | Column, max: number | Column, seed?: Seed): Column {
  return seeded('uniform', seed, [min, max].map(expressionOf));
}

/** A random number from the standard normal distribution. */
export function randn(seed?: Seed): Column<number> {
  return seeded('randn', seed);
}

/** A random UUID, as text. */
export function uuid(seed?: Seed): Column<string> {
  return seeded('uuid', seed);
}

/** The elements of an array in a random order. */
export function shuffle<A extends ColumnOrName>(
  col: A,
  seed?: Seed,
): Column<ArgumentValue<A>, string, ArgumentUses<A>> {
  return seeded('shuffle', seed, [referenceOf(col)]);
}
