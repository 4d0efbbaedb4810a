/** Draws random queries from the signatures of the built-in functions. */
import type { DataType } from '../../src/core/types.ts';
import { parametersOf } from '../../src/functions/arguments.ts';
import { implicitType } from '../../src/functions/coercion/implicit.ts';
import { ANY, accepts, type Expected, LAMBDA } from '../../src/functions/coercion/type-class.ts';
import type { AggregateDefinition, Definition } from '../../src/functions/definition.ts';
import { type RandomSource, XorShiftRandom } from '../../src/functions/math/random-source.ts';
import { LAMBDAS, meaningfulTexts, POOLS, type Pool } from './values.ts';

const LONGEST_REUSED = 120;
const INFIX = /^(\W+|and|or|div)$/;
const FRAMES = ['', '', 'ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING', 'ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING'];

export interface Query {
  readonly sql: string;
  /** Where the query is one scalar expression, which later ones may take as an argument. */
  readonly expression?: string;
}

export class Generator {
  readonly #random: RandomSource;
  /** Expressions that have given rows, by their type. */
  readonly #proven = new Map<string, string[]>();

  constructor(seed: bigint) {
    this.#random = new XorShiftRandom(seed);
  }

  chance(probability: number): boolean {
    return this.#random.nextDouble() < probability;
  }

  remember(expression: string, type: string): void {
    if (expression.length > LONGEST_REUSED) return;
    this.#proven.set(type, [...(this.#proven.get(type) ?? []), expression]);
  }

  /** A query that calls the function, or without one makes a cast. */
  query(definition: Definition | undefined): Query {
    if (!definition || definition.kind === 'scalar') {
      const expression = definition ? this.#call(definition) : this.#cast();
      return { expression, sql: `SELECT id, ${expression} ${this.#from(expression, 3)}` };
    }
    const call = this.#call(definition);
    if (definition.kind === 'generator') return { sql: `SELECT id, ${call} ${this.#from(call, 3)}` };
    return { sql: this.#aggregation(definition, call) };
  }

  #aggregation(definition: AggregateDefinition, call: string): string {
    const ordered = definition.withinGroup ? `${call} WITHIN GROUP (ORDER BY ${this.#sortKey()})` : call;
    // Where squares overflow, the answer depends on the order of the arithmetic.
    const from = this.#from(ordered, 7).replaceAll('1.7e308', '1e30');
    const settled = (value: string): string => (definition.name === 'collect_set' ? `sort_array(${value})` : value);
    if (definition.window || (!definition.withinGroup && this.chance(0.2))) {
      const frame = definition.window ? '' : this.#pick(FRAMES);
      return `SELECT id, ${settled(`${call} OVER (PARTITION BY id % 2 ORDER BY id ${frame})`)} ${from}`;
    }
    const value = settled(this.chance(0.15) ? `${ordered} FILTER (WHERE id > 3)` : ordered);
    return this.chance(0.5) ? `SELECT ${value} ${from}` : `SELECT id % 2, ${value} ${from} GROUP BY 1`;
  }

  #pick<T>(items: readonly T[]): T {
    return items[this.#random.nextInt(items.length)];
  }

  #column(pool: Pool): string {
    return `c${POOLS.indexOf(pool)}${this.#pick(['a', 'b', 'c'])}`;
  }

  #sortKey(): string {
    return `${this.#column(this.#pick(POOLS))}${this.#pick(['', ' DESC'])}`;
  }

  #value({ type, values }: Pool): string {
    return this.chance(0.08) ? `CAST(NULL AS ${type.sql()})` : this.#pick(values);
  }

  #poolFor(expected: Expected, previous: Pool | undefined): Pool {
    if (expected === ANY && previous && this.chance(0.5)) return previous;
    const fits = this.chance(0.85)
      ? (type: DataType) => accepts(expected, type)
      : (type: DataType) => implicitType(type, expected, true) !== undefined;
    const candidates = POOLS.filter(({ type }) => fits(type));
    return this.#pick(candidates.length > 0 ? candidates : POOLS);
  }

  #argument(pool: Pool): string {
    const proven = this.#proven.get(pool.type.simpleString());
    if (proven && this.chance(0.15)) return this.#pick(proven);
    if (this.chance(0.02)) return 'NULL';
    return this.chance(0.3) ? this.#value(pool) : this.#column(pool);
  }

  #arguments(definition: Definition): string[] {
    const args: string[] = [];
    let pool: Pool | undefined;
    for (const [name, { expected, optional, rest }] of parametersOf(definition)) {
      if (optional && this.chance(0.4)) break;
      const texts = meaningfulTexts(`${definition.name}.${name}`);
      for (let count = rest ? this.#random.nextInt(4) : 1; count > 0; count--) {
        pool = this.#poolFor(expected, pool);
        if (expected === LAMBDA) args.push(this.#pick(LAMBDAS));
        // Spark does not say which row wins a tie.
        else if (name === 'ord') args.push(`struct(${this.#argument(pool)}, id)`);
        else if (/percentage/.test(name)) args.push(this.#pick(['0', '0.1', '0.5', '0.75', '1', 'array(0.3, 0.6)']));
        else args.push(texts && this.chance(0.9) ? this.#pick(texts) : this.#argument(pool));
      }
    }
    return args;
  }

  #cast(): string {
    const [from, to] = [this.#pick(POOLS), this.#pick(POOLS)];
    return `${this.#pick(['CAST', 'TRY_CAST'])}(${this.#argument(from)} AS ${to.type.sql()})`;
  }

  #call(definition: Definition): string {
    const name = this.#pick([definition.name, definition.name, ...(definition.aliases ?? [])]);
    const args = this.#arguments(definition);
    const [first, ...others] = args;
    if (INFIX.test(name)) return others.length > 0 ? `(${args.join(` ${name} `)})` : `(${name} ${first})`;
    if (name === 'in') return `(${first} IN (${[...others, first].join(', ')}))`;
    if (name === 'between') return `(${first} BETWEEN ${others.join(' AND ')})`;
    if (name.endsWith('unknown')) return `(${first} IS ${name === 'isunknown' ? '' : 'NOT '}UNKNOWN)`;
    if (name === 'when') return `CASE WHEN ${this.#argument(POOLS[0])} THEN ${first} ELSE ${others[0]} END`;
    const distinct = definition.kind === 'aggregate' && /count|sum|avg|std|var/.test(name) && this.chance(0.2);
    return `${name}(${distinct ? 'DISTINCT ' : ''}${args.join(', ')})`;
  }

  /** A table with the columns that the expression reads. */
  #from(expression: string, rowCount: number): string {
    const columns = [...new Set(expression.match(/\bc\d+[abc]\b/g))];
    const row = (_: unknown, id: number): string =>
      `(${[id, ...columns.map((column) => this.#value(POOLS[Number.parseInt(column.slice(1), 10)]))].join(', ')})`;
    return `FROM VALUES ${Array.from({ length: rowCount }, row).join(', ')} AS t(${['id', ...columns].join(', ')})`;
  }
}
