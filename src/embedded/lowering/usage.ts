/** Which columns a plan really needs, and where. Everything else is left out of the SQL. */
import {
  type Cached,
  type CommonTable,
  expressionsOf,
  type Foreign,
  inputsOf,
  type Local,
  type Logical,
  type Scan,
  type Selection,
  subqueryOf,
  type Udfs,
} from '../../analyzer/logical.ts';
import { type Attribute, find, type Typed } from '../../functions/typed.ts';

/** A node whose rows the engine has to provide before the SQL can be written. */
export type Input = Scan | Local | Cached | Foreign | Udfs;

/** The columns that a node adds to those of its inputs, or gives in their place. */
export function columnsMade(node: Logical): readonly Attribute[] {
  if ('output' in node) return node.output;
  if ('bindings' in node) return node.bindings.map(({ attribute }) => attribute);
  if (node.kind !== 'aggregate') return node.kind === 'generate' ? node.columns : [];
  return [
    ...[...node.keys, ...node.calls].map(({ attribute }) => attribute),
    ...(node.grouping ? [node.grouping.id] : []),
  ];
}

function columnsWithin(plan: Logical): Map<number, Attribute> {
  const columns = new Map<number, Attribute>();
  const pending = [plan];
  for (let node = pending.pop(); node; node = pending.pop()) {
    for (const column of columnsMade(node)) if (!columns.has(column.id)) columns.set(column.id, column);
    pending.push(...inputsOf(node));
  }
  return columns;
}

/**
 * The nodes are numbered from the root down, and each column remembers the first node that reads it. A column is then
 * needed above a node exactly where that number is lower than the node's.
 */
export class Usage {
  /** The inputs to provide, with the columns needed of each. */
  readonly inputs = new Map<Input, readonly Attribute[]>();
  /** The CTEs in use, with the positions of their needed columns. */
  readonly tables = new Map<CommonTable, Set<number>>();
  readonly #numbers = new Map<Logical, number>();
  readonly #firstReader = new Map<number, number>();
  readonly #reads = new Map<number, number>();

  readonly #alsoRead?: (node: Logical) => readonly Typed[];

  /**
   * `alsoRead` is for a streaming plan, and gives what else is read of a node's rows or of its input's. Such a plan is
   * followed past the places where a batch query is cut.
   */
  constructor(root: Selection, alsoRead?: (node: Logical) => readonly Typed[]) {
    this.#alsoRead = alsoRead;
    this.#visit(root);
    // A table's readers have higher ids, so by its turn all that is needed of it is known.
    const done = new Set<CommonTable>();
    while (done.size < this.tables.size) {
      const table = [...this.tables.keys()].filter((one) => !done.has(one)).reduce((a, b) => (a.id > b.id ? a : b));
      done.add(table);
      for (const term of [table.anchor, table.step]) if (term) this.#visit(this.needed(table, term));
    }
  }

  /** Whether something above the node reads the column. */
  isNeededAbove(node: Logical, id: number): boolean {
    return (this.#firstReader.get(id) ?? Infinity) < this.#numbers.get(node)!;
  }

  /** Whether the node, or something above it, reads the column. */
  isNeededAt(node: Logical, id: number): boolean {
    return (this.#firstReader.get(id) ?? Infinity) <= this.#numbers.get(node)!;
  }

  isReadOnce(id: number): boolean {
    return this.#reads.get(id) === 1;
  }

  /** A term of a CTE, cut down to the needed columns. */
  needed(table: CommonTable, { plan, output }: Selection): Selection {
    return { plan, output: output.filter((_, i) => this.tables.get(table)!.has(i)) };
  }

  /** Only UNION ALL may leave out the columns that nobody reads. */
  keptPositions(node: Extract<Logical, { kind: 'setOperation' }>): number[] {
    const all = [...node.output.keys()];
    return node.operator === 'union' && node.all ? all.filter((i) => this.isNeededAbove(node, node.output[i].id)) : all;
  }

  #read(values: readonly Typed[], number: number, subqueries: Selection[]): void {
    for (const value of values) {
      find(value, (node) => {
        if (node.kind === 'subquery') subqueries.push(subqueryOf(node));
        if (node.kind !== 'attribute') return false;
        if (!this.#firstReader.has(node.id)) this.#firstReader.set(node.id, number);
        this.#reads.set(node.id, (this.#reads.get(node.id) ?? 0) + 1);
        return false;
      });
    }
  }

  #visit(root: Selection): void {
    const pending = [root];
    for (let next = pending.pop(); next; next = pending.pop()) {
      const { plan: node, output } = next;
      this.#read(output, this.#numbers.size - 1, pending);
      if (this.#numbers.has(node)) continue;
      this.#read(this.#alsoRead?.(node) ?? [], this.#numbers.size - 1, pending);
      this.#numbers.set(node, this.#numbers.size);
      // The right side of a join comes off the stack first, since a lateral one reads the left.
      const subqueries: Selection[] = [];
      const below = this.#enter(node, (values) => this.#read(values, this.#numbers.get(node)!, subqueries));
      pending.push(...(below.length === 0 && this.#alsoRead ? beyondCut(node) : below), ...subqueries);
    }
  }

  #enter(node: Logical, read: (values: readonly Typed[]) => void): Selection[] {
    const needed = ({ id }: Attribute): boolean => this.isNeededAbove(node, id);
    const provide = (input: Input, columns: Iterable<Attribute>): Selection[] => {
      this.inputs.set(input, [...columns].filter(needed));
      return [];
    };
    if (this.#alsoRead && ['cached', 'udfs', 'foreign'].includes(node.kind)) {
      read(expressionsOf(node));
      if (node.kind !== 'foreign') return inputsOf(node).map((plan) => ({ plan, output: [] }));
      return node.inputs.map(({ plan, output, keys = [] }) => ({ plan, output: [...output, ...keys] }));
    }
    switch (node.kind) {
      case 'scan':
      case 'local':
      case 'foreign':
        return provide(node, node.output);
      case 'cached':
        if (!node.spare.some(needed)) return provide(node, new Map(node.output.map((one) => [one.id, one])).values());
        break;
      case 'udfs':
        if (columnsMade(node).some(needed)) return provide(node, columnsWithin(node).values());
        break;
      case 'tableReference': {
        const positions = this.tables.get(node.table) ?? new Set();
        for (const [i, column] of node.output.entries()) if (node.table.step || needed(column)) positions.add(i);
        this.tables.set(node.table, positions);
        break;
      }
      case 'setOperation': {
        const kept = this.keptPositions(node);
        return node.inputs.map(({ plan, output }) => ({ plan, output: kept.map((i) => output[i]) }));
      }
      case 'compute':
      case 'window':
        for (const { attribute, value } of node.bindings.toReversed())
          if (this.isNeededAt(node, attribute.id)) read([value]);
        break;
      case 'aggregate':
        read([...node.keys, ...node.calls.filter(({ attribute }) => needed(attribute))].map(({ value }) => value));
        break;
      default:
        read(expressionsOf(node));
    }
    return inputsOf(node).map((plan) => ({ plan, output: [] }));
  }
}

/** What foreign code reads. A batch query plans that apart, but a stream is compiled as a whole. */
function beyondCut(node: Logical): Selection[] {
  if (node.kind === 'foreign')
    return node.inputs.map(({ plan, keys = [], output }) => ({ plan, output: [...keys, ...output] }));
  if (node.kind !== 'udfs') return [];
  return [{ plan: node.input, output: node.bindings.flatMap(({ value }) => value.args as Attribute[]) }];
}
