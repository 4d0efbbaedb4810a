import type { Call } from '../call.ts';
import type { CastMode } from '../cast/index.ts';
import { ANY } from '../coercion/type-class.ts';
import { defaultCastMode } from '../convert.ts';
import { type Definition, optional, type Scalar, scalar } from '../definition.ts';
import { datetimeArithmetic } from '../intervals/arithmetic.ts';
import type { Typed } from '../typed.ts';
import { numericArithmetic } from './binary.ts';
import type { Operator } from './operands.ts';
import { NEGATABLE, negation, unary, unaryPlus } from './unary.ts';

function arithmetic(operator: Operator, [left, right]: readonly Typed[], call: Call, mode: CastMode): Scalar {
  const takesDatetimes = operator === '+' || operator === '-' || operator === '*' || operator === '/';
  const temporal = takesDatetimes ? datetimeArithmetic(operator, left, right, call) : undefined;
  return temporal ?? numericArithmetic(operator, left, right, call, mode);
}

function infix(operator: Operator, args: readonly Typed[], call: Call): Scalar {
  const text = `(${args[0].text} ${operator} ${args[1].text})`;
  return { text, ...arithmetic(operator, args, call, defaultCastMode(call.env)) };
}

const LENIENT: readonly [name: string, operator: Operator, doc: string][] = [
  ['try_add', '+', 'The sum, or null where it overflows.'],
  ['try_subtract', '-', 'The difference, or null where it overflows.'],
  ['try_multiply', '*', 'The product, or null where it overflows.'],
  ['try_divide', '/', 'The quotient, or null where the divisor is zero.'],
  ['try_mod', '%', 'The remainder, or null where the divisor is zero.'],
];

export const definitions: readonly Definition[] = [
  scalar({
    name: '+',
    args: { left: ANY, right: optional(ANY) },
    resolve: (args, call) => (args[1] ? infix('+', args, call) : unaryPlus(call.coerce(args[0], NEGATABLE))),
  }),
  scalar({
    name: '-',
    args: { left: ANY, right: optional(ANY) },
    resolve: (args, call) =>
      args[1] ? infix('-', args, call) : { ...negation(call.coerce(args[0], NEGATABLE)), text: `(- ${args[0].text})` },
  }),
  ...(['*', '/', '%', 'div'] as const).map((name) =>
    scalar({ name, args: { left: ANY, right: ANY }, resolve: (args, call) => infix(name, args, call) }),
  ),
  scalar({
    name: 'mod',
    doc: 'The remainder, with the sign of the dividend.',
    args: { dividend: ANY, divisor: ANY },
    resolve: (args, call) => arithmetic('%', args, call, defaultCastMode(call.env)),
  }),
  scalar({
    name: 'pmod',
    doc: 'The remainder, which is never negative for a positive divisor.',
    args: { dividend: ANY, divisor: ANY },
    resolve: (args, call) => arithmetic('pmod', args, call, defaultCastMode(call.env)),
  }),
  ...LENIENT.map(([name, operator, doc]) =>
    scalar({
      name,
      doc,
      args: { left: ANY, right: ANY },
      resolve: (args, call) => ({ ...arithmetic(operator, args, call, 'try'), nullable: true, text: call.text(args) }),
    }),
  ),
  ...unary,
];
