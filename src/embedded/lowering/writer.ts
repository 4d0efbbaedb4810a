import { type Logical, type Selection, subqueryOf } from '../../analyzer/logical.ts';
import { internalError } from '../../core/errors.ts';
import type { Environment } from '../../functions/environment.ts';
import { conditionSql } from '../../functions/predicates/short-circuit.ts';
import type { SqlHost } from '../../functions/sql/context.ts';
import { fieldName, sqlType } from '../../functions/sql/dialect.ts';
import { Emitter, Operand } from '../../functions/sql/emitter.ts';
import { type Attribute, conjunctsOf, references, type SubqueryCall, type Typed } from '../../functions/typed.ts';
import type { Select } from './select.ts';
import type { Input, Usage } from './usage.ts';

/** A computed column is written out again wherever it is read while it is this short, or is read once and is not huge. */
const SHORT = 300;
const HUGE = 4000;

/** What the lowering of each operator works with: the query's names, its emitter, and what is needed where. */
export class Writer {
  readonly usage: Usage;
  /** A SELECT for each input, with its needed columns. */
  readonly provided: ReadonlyMap<Input, string>;
  readonly lowerPlan: (plan: Logical) => Select;
  readonly #root: Emitter;
  /** The columns of the queries around the subquery being written. */
  readonly #outer = new Map<number, Operand>();
  #names = 0;
  #correlations = 0;

  constructor(
    usage: Usage,
    provided: ReadonlyMap<Input, string>,
    { env, host }: { env: Environment; host: SqlHost },
    lowerPlan: (plan: Logical, writer: Writer) => Select,
  ) {
    this.usage = usage;
    this.provided = provided;
    this.lowerPlan = (plan) => lowerPlan(plan, this);
    this.#root = Emitter.create(env, host);
  }

  name(prefix: string): string {
    return `${prefix}${++this.#names}`;
  }

  /** Lowers expressions over the columns of these SELECTs. */
  emitter(...selects: Select[]): Emitter {
    return this.#root.at(undefined, (node, emit) => {
      if (node.kind === 'subquery') return this.#subquery(node, emit);
      const column =
        node.kind === 'attribute' &&
        (selects.find(({ columns }) => columns.has(node.id))?.columns ?? this.#outer).get(node.id);
      if (!column) throw internalError(`"${node.text}" is out of reach where it is used.`);
      // An outer join may have made the column nullable since it was computed.
      return node.nullable && !column.nullable
        ? new Operand(column.sql, column.type, { ...column.traits, nullable: true })
        : column;
    });
  }

  /** Puts the SELECT in a subquery, with the columns that `node` and the steps above it need. */
  nest(select: Select, node: Logical): Select {
    return select.nest((id) => this.usage.isNeededAt(node, id));
  }

  /** The SELECT itself if `node` can compute these values in it, or else one around it. */
  readyFor(select: Select, node: Logical, values: readonly Typed[]): Select {
    const inlines = ({ id }: Attribute): boolean => {
      const column = select.columns.get(id);
      if (!column) return true;
      const { sql, traits } = column;
      return !traits.volatile && !traits.hasSubquery && sql.length <= (this.usage.isReadOnce(id) ? HUGE : SHORT);
    };
    return !select.sliced && values.flatMap(references).every(inlines) ? select : this.nest(select, node);
  }

  /** Whether the plan being written reads columns of a query around it. */
  get correlated(): boolean {
    return this.#correlations > 0;
  }

  /** The whole SELECT for a selection. Its columns are `f0`, `f1`, … */
  statement({ plan, output }: Selection): string {
    let select = this.lowerPlan(plan);
    const ids = new Set(output.map(({ id }) => id));
    if (ids.size < output.length) select = select.nest((id) => ids.has(id));
    const emit = this.emitter(select);
    // DuckDB gives an expression that it has folded to NULL a type of its own.
    const typed = (column: Attribute): string =>
      select.isComputed(column.id) ? `CAST(${emit.lower(column)} AS ${sqlType(column.type)})` : emit.lower(column).sql;
    return select.text(output.map((column, i) => `${typed(column)} AS ${fieldName(i)}`));
  }

  /** Writes a plan that reads these columns of the query around it. */
  within<T>(columns: ReadonlyMap<number, Operand>, write: () => T): T {
    for (const [id, operand] of columns) this.#outer.set(id, operand);
    this.#correlations += columns.size;
    const written = write();
    this.#correlations -= columns.size;
    return written;
  }

  /** A condition of WHERE or ON. Null and false are alike there, so DuckDB may turn a bare IN into a join. */
  condition(value: Typed, ...selects: Select[]): string {
    const emit = this.emitter(...selects);
    const parts = conjunctsOf(value).map((part) =>
      part.kind === 'subquery' ? this.#subquerySql(part, emit) : conditionSql(part, (test) => emit.lower(test).sql),
    );
    return parts.join(' AND ');
  }

  /** As a value, IN and NOT IN are false in Spark where the standard says null. */
  #subquery(node: SubqueryCall, emit: Emitter): Operand {
    const sql = this.#subquerySql(node, emit);
    const known = (node.form === 'in' || node.form === 'notIn') && !node.threeValued ? `coalesce(${sql}, false)` : sql;
    return new Operand(known, node.type, { nullable: node.nullable, hasSubquery: true });
  }

  #subquerySql(node: SubqueryCall, emit: Emitter): string {
    const values = node.args.map((arg) => emit.lower(arg));
    const outer = values.splice(values.length - node.outer.length);
    const inner = this.within(new Map(node.outer.map(({ id }, i) => [id, outer[i]])), () =>
      this.statement(subqueryOf(node)),
    );
    if (node.form === 'scalar') return `(${inner})`;
    if (node.form === 'exists') return `(EXISTS (${inner}))`;
    if (values.length === 1 || outer.length === 0)
      return `((${values.join(', ')}) ${node.form === 'in' ? 'IN' : 'NOT IN'} (${inner}))`;
    // DuckDB has no correlated IN of several columns.
    const equal = values.map((value, i) => `${value} = ${fieldName(i)}`).join(' AND ');
    const rows = `SELECT true FROM (${inner}) WHERE`;
    return node.form === 'in' ? `(EXISTS (${rows} ${equal}))` : `(NOT EXISTS (${rows} (${equal}) IS NOT FALSE))`;
  }
}
