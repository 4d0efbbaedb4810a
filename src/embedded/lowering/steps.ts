/** The operators that have one input and fit into its SELECT, or into one around it. */
import {
  type Compute,
  type Distinct,
  expressionsOf,
  type Filter,
  type Generate,
  type Slice,
  type Sort,
} from '../../analyzer/logical.ts';
import { sqlField } from '../../functions/sql/dialect.ts';
import { Operand } from '../../functions/sql/emitter.ts';
import { find, isFoldable, type Typed } from '../../functions/typed.ts';
import { sortSql } from './aggregates.ts';
import { columnName, type Select } from './select.ts';
import type { Writer } from './writer.ts';

/**
 * A generator with a seed repeats only if the rows reach it in order. A streaming window makes DuckDB run the step on
 * one thread, and keeps the filters above from moving below it.
 */
function inOrder(select: Select, node: Compute | Filter, writer: Writer): Select {
  const seeded = (part: Typed): boolean => part.kind === 'apply' && part.volatile === true && part.args.length > 0;
  if (!expressionsOf(node).some((value) => find(value, seeded))) return select;
  const numbered = writer.nest(select, node).nest(() => true, ['row_number() OVER () AS position']);
  numbered.where.push('position % 1 = 0');
  return numbered;
}

export function lowerCompute(node: Compute, input: Select, writer: Writer): Select {
  let select = inOrder(input, node, writer);
  for (const { attribute, value } of node.bindings) {
    if (!writer.usage.isNeededAt(node, attribute.id)) continue;
    select = writer.readyFor(select, node, [value]);
    select.columns.set(attribute.id, writer.emitter(select).lower(value));
  }
  return select;
}

/** A random column must be drawn for the rows that it was asked of, before any is dropped or moved. */
function settled(select: Select, node: Filter | Sort | Slice, writer: Writer): Select {
  return [...select.columns.values()].some(({ traits }) => traits.volatile) ? writer.nest(select, node) : select;
}

export function lowerFilter(node: Filter, input: Select, writer: Writer): Select {
  const select = writer.readyFor(inOrder(settled(input, node, writer), node, writer), node, [node.condition]);
  select.where.push(writer.condition(node.condition, select));
  return select;
}

export function lowerSort(node: Sort, input: Select, writer: Writer): Select {
  const values = node.keys.map(({ value }) => value);
  const select = writer.readyFor(settled(input, node, writer), node, values);
  const emit = writer.emitter(select);
  const keys = node.keys
    .filter(({ value }) => !isFoldable(value))
    .map((key) => ({ key, operand: emit.lower(key.value) }));
  // SQL would take a literal for a position.
  const varying = keys.filter(({ operand }) => !/^(\d+|true|false)$/.test(operand.sql));
  // Spark's sort is stable within a partition, so an earlier order breaks the ties.
  select.orderBy = [...varying.map(({ key, operand }) => sortSql(operand, key, emit)), select.orderBy]
    .filter(Boolean)
    .join(', ');
  return select;
}

export function lowerSlice(node: Slice, input: Select, writer: Writer): Select {
  if (node.kind === 'tail') {
    const numbered = writer.nest(input, node).nest(() => true, ['row_number() OVER () AS position']);
    numbered.orderBy = 'position DESC';
    numbered.limit = node.count;
    const last = numbered.nest(() => true, ['position']);
    last.orderBy = 'position';
    return last;
  }
  const select =
    input.limit !== undefined || (node.kind === 'offset' && input.sliced) ? writer.nest(input, node) : input;
  select[node.kind] = node.count;
  return select;
}

export function lowerDistinct(node: Distinct, input: Select, writer: Writer): Select {
  const rows = input.sliced || input.orderBy ? writer.nest(input, node) : input;
  const keys = new Set(node.keys.map(({ id }) => id));
  const kept = (id: number): boolean => keys.has(id) || writer.usage.isNeededAbove(node, id);
  const partial = [...rows.columns.keys()].some((id) => kept(id) && !keys.has(id));
  const prefix = partial
    ? `DISTINCT ON (${[...keys].map((id) => columnName({ id })).join(', ') || 'NULL'})`
    : 'DISTINCT';
  return rows.nest(kept, [], ([first = 'true', ...rest]) => rows.text([`${prefix} ${first}`, ...rest]));
}

export function lowerGenerate(node: Generate, input: Select, writer: Writer): Select {
  const { generator, columns } = node;
  const above = (id: number): boolean => writer.usage.isNeededAbove(node, id);
  const source = writer.readyFor(input, node, generator.args);
  const [list, element] = [writer.name('l'), writer.name('e')];
  const rows = source.nest(above, [`${writer.emitter(source).at(generator).lower(generator.args[0])} AS ${list}`]);
  const items = [
    `unnest(${generator.outer ? `CASE WHEN len(${list}) > 0 THEN ${list} ELSE [NULL] END` : list}) AS ${element}`,
  ];
  const [position] = generator.position ? columns : [];
  if (position) items.push(`CAST(unnest(range(len(${list}))) AS INTEGER) AS ${columnName(position)}`);
  const select = rows.nest(above, items);
  if (position) select.expose(position);
  for (const [i, column] of columns.slice(position ? 1 : 0).entries()) {
    select.columns.set(column.id, new Operand(generator.spread ? sqlField(element, i) : element, column.type));
  }
  return select;
}
