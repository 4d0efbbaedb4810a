/** CASE and `if`. */
import { BOOLEAN } from '../../core/types.ts';
import type { Call } from '../call.ts';
import { ANY, exactly } from '../coercion/type-class.ts';
import { type Definition, rest, type Scalar, scalar } from '../definition.ts';
import type { Typed } from '../typed.ts';

/** `WHEN a THEN b … ELSE c`, of conditions and values by turns. */
function caseText(parts: readonly string[]): string {
  const keyword = (i: number): string => (i % 2 === 1 ? 'THEN' : i === parts.length - 1 ? 'ELSE' : 'WHEN');
  return `CASE ${parts.map((part, i) => `${keyword(i)} ${part}`).join(' ')} END`;
}

function branches(args: readonly Typed[], call: Call): Scalar {
  const isValue = (i: number): boolean => i % 2 === 1 || i === args.length - 1;
  const { type } = call.unify(args.filter((_, i) => isValue(i)));
  const operands = args.map((arg, i) => {
    if (isValue(i)) return call.cast(arg, type);
    if (arg.type.kind === 'boolean') return arg;
    throw call.mismatch('UNEXPECTED_INPUT_TYPE', `the condition "${arg.text}" has the type "${arg.type.sql()}"`);
  });
  const certain = operands.findIndex((arg, i) => !isValue(i) && arg.kind === 'constant' && arg.value === true);
  const reachable = certain < 0 ? operands : operands.slice(0, certain + 2);
  const mayFallThrough = certain < 0 && args.length % 2 === 0;
  return {
    returns: type,
    operands,
    nullable: mayFallThrough || reachable.some((arg, i) => isValue(i) && arg.nullable),
    sql: (parts) => `(${caseText(parts.map(String))})`,
  };
}

export const branching: readonly Definition[] = [
  scalar({
    name: 'when',
    args: { condition: ANY, value: ANY, more: rest(ANY) },
    resolve: (args, call) => ({ ...branches(args, call), text: caseText(args.map(({ text }) => text)) }),
  }),
  scalar({
    name: 'if',
    args: { condition: exactly(BOOLEAN), whenTrue: ANY, otherwise: ANY },
    resolve: (args, call) => ({
      ...branches(args, call),
      nullable: ([, whenTrue, otherwise]) => whenTrue.nullable || otherwise.nullable,
      text: `(${call.text(args, 'IF')})`,
    }),
  }),
];
