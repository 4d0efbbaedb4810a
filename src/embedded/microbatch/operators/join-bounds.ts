/** What the condition of a join of two streams says about how long a row can still find a match. */
import { isNumeric } from '../../../core/type-traits.ts';
import { type Attribute, conjunctsOf, isVolatile, references, type Typed } from '../../../functions/typed.ts';
import { delayOf, type EventTimes } from './stream.ts';

export interface Side {
  readonly columns: readonly Attribute[];
  readonly eventTimes: EventTimes;
}

/** A row is of no more use once `time` lies at or before the watermark plus `shiftMs`. */
export interface Expiry {
  readonly time: Typed;
  readonly shiftMs: number;
}

export function readsOnly(value: Typed, { columns }: Side): boolean {
  const read = references(value);
  return read.length > 0 && !isVolatile(value) && read.every((one) => columns.some(({ id }) => id === one.id));
}

export function conjuncts(condition: Typed | undefined): Typed[] {
  return condition ? conjunctsOf(condition) : [];
}

/** The pairs that must be equal, this side's first. */
export function equalKeys(condition: Typed | undefined, own: Side, other: Side): (readonly Typed[])[] {
  return conjuncts(condition).flatMap((part) => {
    if (part.kind !== 'apply' || !['=', '<=>'].includes(part.name)) return [];
    return [part.args, part.args.toReversed()].filter(([a, b]) => readsOnly(a, own) && readsOnly(b, other));
  });
}

/** Columns with their signs, plus microseconds. */
interface Sum {
  readonly columns: readonly (readonly [Attribute, sign: number])[];
  readonly micros: number;
}

function microsOf(node: Extract<Typed, { kind: 'constant' }>): number | undefined {
  const { type, value } = node;
  if (value === null) return undefined;
  if (type.kind === 'dayTime') return Number(value);
  // A number beside a timestamp that was cast to one is seconds.
  if (isNumeric(type)) return Number(value) * 10 ** (6 - (type.kind === 'decimal' ? type.scale : 0));
  if (type.kind !== 'interval') return undefined;
  const [months, days, micros] = value as [number, number, bigint];
  return months === 0 ? days * 864e8 + Number(micros) : undefined;
}

function plus(a: Sum | undefined, b: Sum | undefined): Sum | undefined {
  return a && b && { columns: [...a.columns, ...b.columns], micros: a.micros + b.micros };
}

function sumOf(node: Typed, sign: number): Sum | undefined {
  if (node.kind === 'attribute') return { columns: [[node, sign]], micros: 0 };
  if (node.kind === 'constant') {
    const micros = microsOf(node);
    return micros === undefined ? undefined : { columns: [], micros: sign * micros };
  }
  if (node.kind !== 'apply') return undefined;
  const [a, b] = node.args;
  if (node.name === 'identity' || (node.name === 'cast' && node.type.kind !== 'date')) return sumOf(a, sign);
  if (node.name === 'negative') return sumOf(a, -sign);
  if (!b || !['+', '-'].includes(node.name)) return undefined;
  return plus(sumOf(a, sign), sumOf(b, node.name === '+' ? sign : -sign));
}

type Ordering = readonly [less: Typed, greater: Typed, orEqual: boolean];

function orderingsOf(part: Typed): Ordering[] {
  if (part.kind !== 'apply') return [];
  const [a, b, c] = part.args;
  if (part.name === '<' || part.name === '<=') return [[a, b, part.name === '<=']];
  if (part.name === '>' || part.name === '>=') return [[b, a, part.name === '>=']];
  if (part.name !== 'between') return [];
  return c
    ? [
        [b, a, true],
        [a, c, true],
      ]
    : conjuncts(a).flatMap(orderingsOf);
}

/** From `other time + shift < own time`: the other side's rows to come lie after the watermark. */
function lowerBound([less, greater, orEqual]: Ordering, own: Side, other: Side): Expiry[] {
  const sum = plus(sumOf(less, 1), sumOf(greater, -1));
  if (sum?.columns.length !== 2) return [];
  const timeOf = (side: Side, sign: number): Attribute | undefined =>
    sum.columns.find(([column, its]) => its === sign && side.eventTimes.has(column.id))?.[0];
  const time = timeOf(own, -1);
  return time && timeOf(other, 1) ? [{ time, shiftMs: Math.floor(sum.micros / 1000) - Number(orEqual) }] : [];
}

/** Gives `undefined` where a row of this side must be kept for ever. */
export function expiryOf(condition: Typed | undefined, own: Side, other: Side): Expiry | undefined {
  const key = equalKeys(condition, own, other).find(
    ([a, b]) => delayOf(a, own.eventTimes) !== undefined || delayOf(b, other.eventTimes) !== undefined,
  );
  if (key) return { time: key[0], shiftMs: 0 };
  const bounds = conjuncts(condition)
    .flatMap(orderingsOf)
    .flatMap((ordering) => lowerBound(ordering, own, other));
  return bounds.sort((a, b) => a.shiftMs - b.shiftMs)[0];
}
