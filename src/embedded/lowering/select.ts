import { Operand } from '../../functions/sql/emitter.ts';
import type { Attribute } from '../../functions/typed.ts';

export function columnName({ id }: Pick<Attribute, 'id'>): string {
  return `c${id}`;
}

/** A SELECT being written. Steps are added to it for as long as SQL's order of clauses allows: nesting is slow to plan. */
export class Select {
  from: string;
  /** The SQL of each column that later steps may read, by attribute id. */
  readonly columns = new Map<number, Operand>();
  where: string[] = [];
  orderBy = '';
  limit?: number;
  offset?: number;
  /** `from` is a join, and needs parentheses on the right of another. */
  joined = false;

  constructor(from: string, columns: readonly Attribute[] = []) {
    this.from = from;
    for (const column of columns) this.expose(column);
  }

  /** Notes that `from` has this column under its usual name. */
  expose(column: Attribute): void {
    this.columns.set(column.id, new Operand(columnName(column), column.type, { nullable: column.nullable }));
  }

  isComputed(id: number): boolean {
    return this.columns.get(id)?.sql !== columnName({ id });
  }

  get sliced(): boolean {
    return this.limit !== undefined || this.offset !== undefined;
  }

  /** The text, with this list after SELECT and these clauses after WHERE. SQL needs at least one column. */
  text(items: readonly string[], grouping = ''): string {
    return [
      `SELECT ${items.join(', ') || 'true'}`,
      this.from && `FROM ${this.from}`,
      this.where.length > 0 && `WHERE ${this.where.join(' AND ')}`,
      grouping,
      this.orderBy && `ORDER BY ${this.orderBy}`,
      this.limit !== undefined && `LIMIT ${this.limit}`,
      this.offset !== undefined && `OFFSET ${this.offset}`,
    ]
      .filter(Boolean)
      .join(' ');
  }

  /** A new SELECT over this one, with the columns that `keep` picks and the `extra` items. */
  nest(
    keep: (id: number) => boolean,
    extra: readonly string[] = [],
    shape: (items: string[]) => string = (items) => this.text(items),
  ): Select {
    const kept = [...this.columns].filter(([id]) => keep(id));
    const items = kept.map(([id, { sql }]) => (this.isComputed(id) ? `${sql} AS ${columnName({ id })}` : sql));
    const outer = new Select(`(${shape([...items, ...extra])})`);
    for (const [id, { type, nullable }] of kept)
      outer.columns.set(id, new Operand(columnName({ id }), type, { nullable }));
    return outer;
  }
}
