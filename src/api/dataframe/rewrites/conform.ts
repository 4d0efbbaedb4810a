/** Makes a frame match a schema by name: `to` converts what it can, and `as` only checks and widens. */
import { SparkError } from '../../../core/errors.ts';
import { nearest } from '../../../core/suggest.ts';
import { isAtomic, isDatetime, isFloating, isIntegral, isNumeric, sameType } from '../../../core/type-traits.ts';
import { type DataType, quoteName, type StructField, type StructType } from '../../../core/types.ts';
import { alias, call, column, literal } from '../../../plan/build.ts';
import type { Expression } from '../../../plan/expression.ts';
import type { Plan } from '../../../plan/plan.ts';
import { byPosition, cast, type Probe, project, sameName, text } from './probe.ts';

export type Conformance = 'to' | 'as';

interface Source {
  readonly value: Expression;
  readonly dataType: DataType;
  readonly nullable: boolean;
}

type Path = readonly string[];

const INTEGER_DIGITS: Readonly<Record<string, number>> = { tinyint: 3, smallint: 5, int: 10, bigint: 20 };

/** Spark's ANSI store assignment. */
function canStore(from: DataType, to: DataType): boolean {
  if (from.kind === 'void' || from.kind === to.kind || (isAtomic(from) && to.kind === 'string')) return true;
  return [isNumeric, isDatetime].some((test) => test(from) && test(to));
}

/** Whether every value survives the cast. */
function canWiden(from: DataType, to: DataType): boolean {
  if (from.kind === 'void') return true;
  if (to.kind === 'double') return isFloating(from) || (isIntegral(from) && from.kind !== 'bigint');
  if (isIntegral(from) && isIntegral(to)) return INTEGER_DIGITS[from.kind] <= INTEGER_DIGITS[to.kind];
  if (to.kind !== 'decimal') return false;
  const [digits, scale] =
    from.kind === 'decimal' ? [from.precision - from.scale, from.scale] : [INTEGER_DIGITS[from.kind], 0];
  return digits <= to.precision - to.scale && scale <= to.scale;
}

function shown(path: Path): string {
  return path.map(quoteName).join('.');
}

class Conformer {
  readonly #probe: Probe;
  readonly #mode: Conformance;

  constructor(probe: Probe, mode: Conformance) {
    this.#probe = probe;
    this.#mode = mode;
  }

  fields(given: readonly StructField[], values: readonly Expression[], wanted: StructType, path: Path): Expression[] {
    return wanted.fields.map(({ name, dataType, nullable, metadata }) => {
      const matches = [...given.keys()].filter((at) => sameName(this.#probe, given[at].name, name));
      if (matches.length > 1) {
        throw new SparkError(
          'AMBIGUOUS_COLUMN_OR_FIELD',
          `There are ${matches.length} columns named ${shown([...path, name])}.`,
        );
      }
      const [at] = matches;
      if (at === undefined && nullable && this.#mode === 'to')
        return { ...alias(literal(null, dataType), name), metadata };
      if (at === undefined) {
        const near = nearest(
          name,
          given.map((field) => field.name),
          3,
        )
          .map(quoteName)
          .join(', ');
        const condition = `UNRESOLVED_${path.length > 0 ? 'FIELD' : 'COLUMN'}.WITH_SUGGESTION`;
        throw new SparkError(
          condition,
          `The schema asks for ${shown([...path, name])}, which is missing. Did you mean one of ${near}?`,
        );
      }
      const value = this.#value({ ...given[at], value: values[at] }, dataType, nullable, [...path, name]);
      return {
        ...alias(value, name),
        metadata: metadata ? { ...given[at].metadata, ...metadata } : given[at].metadata,
      };
    });
  }

  #value(source: Source, type: DataType, nullable: boolean, path: Path): Expression {
    const value = this.#converted(source, type, path);
    if (nullable || !source.nullable) return value;
    const message = `${shown(path)} must not be null, as the schema says.`;
    const check = call('assert_true', call('isnotnull', value), text(message));
    if (this.#mode === 'as') return call('when', call('isnull', check), value);
    throw new SparkError('NULLABLE_COLUMN_OR_FIELD', `${message} In this frame it is nullable.`);
  }

  #converted({ value, dataType: from, nullable }: Source, to: DataType, path: Path): Expression {
    if (from.json() === to.json() || (isAtomic(from) && sameType(from, to))) return value;
    if (from.kind === 'struct' && to.kind === 'struct') {
      const parts = from.fields.map(({ name }): Expression => ({ kind: 'extract', child: value, key: text(name) }));
      const struct = call('struct', ...this.fields(from.fields, parts, to, path));
      return nullable ? call('when', call('isnotnull', value), struct) : struct;
    }
    if (from.kind === 'array' && to.kind === 'array') {
      return this.#each(
        value,
        [from.elementType, from.containsNull],
        [to.elementType, to.containsNull],
        [...path, 'element'],
      );
    }
    if (from.kind === 'map' && to.kind === 'map') {
      return call(
        'map_from_arrays',
        this.#each(call('map_keys', value), [from.keyType, false], [to.keyType, false], [...path, 'key']),
        this.#each(
          call('map_values', value),
          [from.valueType, from.valueContainsNull],
          [to.valueType, to.valueContainsNull],
          [...path, 'value'],
        ),
      );
    }
    if ((this.#mode === 'to' ? canStore : canWiden)(from, to)) return cast(value, to, 'ansi');
    const condition = this.#mode === 'to' ? 'INVALID_COLUMN_OR_FIELD_DATA_TYPE' : 'CANNOT_UP_CAST_DATATYPE';
    throw new SparkError(
      condition,
      `${shown(path)} is ${from.sql()}, where the schema asks for ${to.sql()}. Cast it first.`,
    );
  }

  #each(array: Expression, [dataType, nullable]: [DataType, boolean], to: [DataType, boolean], path: Path): Expression {
    const parameter = `element_${path.length}`;
    const body = this.#value({ value: column(parameter), dataType, nullable }, ...to, path);
    return call('transform', array, { kind: 'lambda', parameters: [parameter], body });
  }
}

export async function conform(probe: Probe, input: Plan, schema: StructType, mode: Conformance): Promise<Plan> {
  const { plan, fields, columns } = await byPosition(probe, input);
  return project(plan, new Conformer(probe, mode).fields(fields, columns, schema, []));
}
