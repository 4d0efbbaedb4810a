import { SparkError } from '../../core/errors.ts';
import { containsType } from '../../core/type-traits.ts';
import { BIGINT, INT } from '../../core/types.ts';
import { constant } from '../../functions/constant.ts';
import { implicitCast } from '../../functions/convert.ts';
import { resolveFunction } from '../../functions/resolve.ts';
import {
  type AggregateCall,
  type Attribute,
  attribute,
  contains,
  find,
  isFoldable,
  isVolatile,
  references,
  substitute,
  type Typed,
} from '../../functions/typed.ts';
import { bind, hoistUdfs } from '../build.ts';
import type { Context } from '../context.ts';
import { Fingerprints } from '../fingerprint.ts';
import type { Frame } from '../frame.ts';
import type { Aggregate, Binding, GroupingSets, Logical } from '../logical.ts';

function isGroupingCall({ name }: AggregateCall): boolean {
  return name === 'grouping' || name === 'grouping_id';
}

/**
 * One GROUP BY. It lifts expressions over the input's rows into expressions over the groups, and gathers the aggregates
 * that they need. Those of a HAVING or ORDER BY above join the plan after it was built.
 */
export class Aggregation {
  readonly input: Frame;
  readonly plan: Aggregate;
  readonly fingerprints = new Fingerprints();
  readonly #context: Context;
  readonly #inputIds: ReadonlySet<number>;
  readonly #keys: Binding[] = [];
  readonly #calls: Binding<AggregateCall>[] = [];
  readonly #columns = new Map<number, Attribute>();
  readonly #grouping?: GroupingSets;
  #rows: Logical;

  constructor(input: Frame, keys: readonly Typed[], sets: readonly (readonly Typed[])[] | undefined, context: Context) {
    this.input = input;
    this.#context = context;
    this.#rows = input.plan;
    this.#inputIds = new Set([...input.columns, ...(input.hidden ?? [])].map((column) => column.attribute.id));
    for (const key of keys) this.#addKey(key, sets !== undefined);
    this.#grouping = sets && {
      sets: sets.map((set) => [...new Set(set.map((key) => this.#keyPosition(key)))]),
      id: attribute('grouping_id', BIGINT, false),
    };
    const rows = (): Logical => this.#rows;
    this.plan = {
      kind: 'aggregate',
      keys: this.#keys,
      grouping: this.#grouping,
      calls: this.#calls,
      get input() {
        return rows();
      },
    };
  }

  /** Whether this column of the input is a key. */
  isKey(id: number): boolean {
    return this.#keys.some((key) => key.attribute.id === id);
  }

  addCall(call: AggregateCall): Attribute {
    const known = this.#columns.get(this.fingerprints.of(call));
    if (known) return known;
    this.#check(call);
    const binding = bind(this.#withoutUdfs(call));
    this.#calls.push(binding);
    this.#columns.set(this.fingerprints.of(call), binding.attribute);
    return binding.attribute;
  }

  /** The expression over the groups. `ungrouped` hears of each column of the input that is left in it. */
  lift(value: Typed, ungrouped: (column: Attribute) => void): Typed {
    return substitute(value, (node) => {
      if (node.kind === 'aggregate') return isGroupingCall(node) ? this.#groupingValue(node) : this.addCall(node);
      const key = this.#columns.get(this.fingerprints.of(node));
      // With grouping sets even a constant key is null in the rows of the sets that lack it.
      if (key && (this.#grouping || !isFoldable(node))) return key;
      if (node.kind === 'attribute' && this.#inputIds.has(node.id)) ungrouped(node);
      return undefined;
    });
  }

  /** Resolves `grouping()` and `grouping_id()`, and leaves the rest as it is. */
  liftGrouping(value: Typed): Typed {
    return substitute(value, (node) =>
      node.kind === 'aggregate' && isGroupingCall(node) ? this.#groupingValue(node) : undefined,
    );
  }

  #addKey(key: Typed, nullable: boolean): void {
    if (this.#columns.has(this.fingerprints.of(key))) return;
    if (contains(key, 'aggregate'))
      throw new SparkError('GROUP_BY_AGGREGATE', `GROUP BY cannot have the aggregate "${key.text}".`);
    if (containsType(key.type, ({ kind }) => kind === 'variant')) {
      throw new SparkError(
        'GROUP_EXPRESSION_TYPE_IS_NOT_ORDERABLE',
        `Cannot group by "${key.text}", which is "${key.type.sql()}".`,
      );
    }
    const own = key.kind === 'attribute' && this.#inputIds.has(key.id) ? key : bind(key).attribute;
    const column = nullable ? { ...own, nullable } : own;
    this.#keys.push({ attribute: column, value: this.#withoutUdfs(this.#normalized(key)) });
    this.#columns.set(this.fingerprints.of(key), column);
  }

  /** Maps with the same entries in another order are one group. */
  #normalized(key: Typed): Typed {
    const steps = key.type.kind === 'map' ? ['map_entries', 'array_sort', 'map_from_entries'] : [];
    return steps.reduce((value, name) => resolveFunction(name, [value], this.#context.env), key);
  }

  #withoutUdfs<Value extends Typed>(value: Value): Value {
    const hoisted = hoistUdfs(this.#rows, [value]);
    this.#rows = hoisted.plan;
    return hoisted.values[0] as Value;
  }

  #keyPosition(key: Typed): number {
    const column = this.#columns.get(this.fingerprints.of(key));
    return this.#keys.findIndex((one) => one.attribute === column);
  }

  #check(call: AggregateCall): void {
    const inner = call.args
      .map((arg) => find(arg, ({ kind }) => kind === 'aggregate' || kind === 'window'))
      .find(Boolean);
    if (inner) {
      const condition = inner.kind === 'aggregate' ? 'NESTED_AGGREGATE_FUNCTION' : 'UNSUPPORTED_EXPR_FOR_OPERATOR';
      throw new SparkError(
        condition,
        `"${inner.text}" cannot stand inside the aggregate "${call.text}". Compute it in a subquery.`,
      );
    }
    if (call.args.some((arg) => isVolatile(arg) && !contains(arg, 'udf'))) {
      const message = `The arguments of the aggregate "${call.text}" cannot be random. Compute them in a subquery.`;
      throw new SparkError('AGGREGATE_FUNCTION_WITH_NONDETERMINISTIC_EXPRESSION', message);
    }
    const alias = references(call).find(({ id }) => !this.#inputIds.has(id) && !this.#context.outer?.used.has(id));
    if (!alias) return;
    const condition = alias.text.startsWith('lateralAliasReference')
      ? 'UNSUPPORTED_FEATURE.LATERAL_COLUMN_ALIAS_IN_AGGREGATE_FUNC'
      : 'MISSING_ATTRIBUTES.RESOLVED_ATTRIBUTE_APPEAR_IN_OPERATION';
    throw new SparkError(
      condition,
      `The aggregate "${call.text}" cannot use \`${alias.label}\`, an alias of the SELECT list.`,
    );
  }

  #groupingValue({ name, args, text, type }: AggregateCall): Typed {
    if (!this.#grouping)
      throw new SparkError('UNSUPPORTED_GROUPING_EXPRESSION', `"${text}" needs ROLLUP, CUBE or GROUPING SETS.`);
    const positions = args.map((arg) => this.#keyPosition(arg));
    const keys = this.#keys.map(({ value }) => value.text).join(', ');
    if (name === 'grouping_id') {
      if (args.length === 0 || (args.length === this.#keys.length && positions.every((position, i) => position === i)))
        return this.#grouping.id;
      throw new SparkError('GROUPING_ID_COLUMN_MISMATCH', `"${text}" must list exactly the grouping columns: ${keys}.`);
    }
    if (positions[0] < 0)
      throw new SparkError('GROUPING_COLUMN_MISMATCH', `"${text}" must name one of the grouping columns: ${keys}.`);
    const bit = constant(this.#keys.length - 1 - positions[0], INT);
    return implicitCast(resolveFunction('getbit', [this.#grouping.id, bit], this.#context.env), type, 'ansi');
  }
}
