/** The driver's side of the operators. It needs only their types, so a driver never loads their code. */
import { captureCode } from '../code.ts';
import type { Code, Operator } from '../stage.ts';
import type { CallOf, OperatorName } from './index.ts';

/** Describes a call of an operator. `code` is captured now; `options` must be plain data. */
export function operator<Name extends OperatorName>(
  name: Name,
  code?: CallOf<Name>['code'],
  options?: CallOf<Name>['options'],
): Operator {
  return { name, options, code: code === undefined ? undefined : captureCode(code, 'the function') };
}

/** The same, for code that was captured earlier. */
export function withCode<Name extends OperatorName>(
  name: Name,
  code: Code,
  options: CallOf<Name>['options'],
): Operator {
  return { name, code, options };
}
