/** Turns a typed plan into one statement of DuckDB's SQL. */
import type { CommonTable, Logical, Selection, SetOperation, TableReference, Values } from '../../analyzer/logical.ts';
import { BIGINT } from '../../core/types.ts';
import type { Environment } from '../../functions/environment.ts';
import type { SqlHost } from '../../functions/sql/context.ts';
import { fieldName, sqlLiteral } from '../../functions/sql/dialect.ts';
import type { Attribute } from '../../functions/typed.ts';
import { lowerAggregate, lowerWindow } from './aggregates.ts';
import { lowerJoin } from './join.ts';
import { columnName, Select } from './select.ts';
import { lowerCompute, lowerDistinct, lowerFilter, lowerGenerate, lowerSlice, lowerSort } from './steps.ts';
import type { Input, Usage } from './usage.ts';
import { Writer } from './writer.ts';

/** A SELECT over a table whose first columns are these. */
function selectFrom(table: string, columns: readonly Attribute[], writer: Writer): Select {
  return new Select(`${table} AS ${writer.name('t')}(${columns.map(columnName).join(', ') || 'unused'})`, columns);
}

function lowerValues({ rows, output }: Values, writer: Writer): Select {
  const empty = new Select('');
  if (output.length === 0 && rows.length === 1) return empty;
  const emit = writer.emitter(empty);
  return selectFrom(
    `(VALUES ${rows.map((row) => `(${row.map((cell) => emit.lower(cell)).join(', ') || 'true'})`).join(', ')})`,
    output,
    writer,
  );
}

/** Halves a long UNION ALL again and again, since DuckDB's planner recurses once for each level. */
function combine(terms: readonly string[], keyword: string): string {
  if (terms.length === 1) return terms[0];
  const half = Math.ceil(terms.length / 2);
  return `(${combine(terms.slice(0, half), keyword)}) ${keyword} (${combine(terms.slice(half), keyword)})`;
}

function lowerSetOperation(node: SetOperation, writer: Writer): Select {
  const kept = writer.usage.keptPositions(node);
  const terms = node.inputs.map(({ plan, output }) => writer.statement({ plan, output: kept.map((i) => output[i]) }));
  const keyword = `${node.operator.toUpperCase()}${node.all ? ' ALL' : ''}`;
  return selectFrom(
    `(${combine(terms, keyword)})`,
    kept.map((i) => node.output[i]),
    writer,
  );
}

function lowerTableReference({ table, output }: TableReference, writer: Writer): Select {
  return selectFrom(`w${table.id}`, writer.usage.needed(table, { plan: table.anchor.plan, output }).output, writer);
}

function lowerNode(node: Logical, input: Select, writer: Writer): Select {
  const provided = writer.provided.get(node as Input);
  if (provided !== undefined) return selectFrom(`(${provided})`, writer.usage.inputs.get(node as Input)!, writer);
  switch (node.kind) {
    case 'range':
      return selectFrom(
        `range(${[node.start, node.end, node.step].map((bound) => sqlLiteral(bound, BIGINT)).join(', ')})`,
        node.output,
        writer,
      );
    case 'values':
      return lowerValues(node, writer);
    case 'tableReference':
      return lowerTableReference(node, writer);
    case 'setOperation':
      return lowerSetOperation(node, writer);
    case 'compute':
      return lowerCompute(node, input, writer);
    case 'filter':
      return lowerFilter(node, input, writer);
    case 'join':
      return lowerJoin(node, input, writer);
    case 'aggregate':
      return lowerAggregate(node, input, writer);
    case 'window':
      return lowerWindow(node, input, writer);
    case 'generate':
      return lowerGenerate(node, input, writer);
    case 'sort':
      return lowerSort(node, input, writer);
    case 'limit':
    case 'offset':
    case 'tail':
      return lowerSlice(node, input, writer);
    case 'distinct':
      return lowerDistinct(node, input, writer);
    // These change no rows, or nothing above needs what they add.
    case 'repartition':
    case 'watermark':
    case 'cached':
    case 'udfs':
    case 'scan':
    case 'local':
    case 'foreign':
      return input;
  }
}

function lowerPlan(plan: Logical, writer: Writer): Select {
  const chain: Logical[] = [];
  for (let node: Logical | undefined = plan; node; ) {
    chain.push(node);
    node = writer.provided.has(node as Input)
      ? undefined
      : 'input' in node
        ? node.input
        : 'left' in node
          ? node.left
          : undefined;
  }
  return chain.reduceRight((input, node) => lowerNode(node, input, writer), new Select(''));
}

/** A recursive table has one more column, which counts the rounds so that an endless one fails as it does in Spark. */
function defineTable(table: CommonTable, writer: Writer): string {
  const name = `w${table.id}`;
  const anchor = writer.statement(writer.usage.needed(table, table.anchor));
  if (!table.step) return `${name} AS (${anchor})`;
  const tooDeep = writer
    .emitter()
    .fail(
      'RECURSION_LEVEL_LIMIT_EXCEEDED',
      `A recursive table went past ${table.maxDepth} levels. Raise MAX RECURSION LEVEL if it ends at all.`,
    );
  const round = `(SELECT max(round) FROM ${name})`;
  const check =
    table.maxDepth < 0 ? '' : ` WHERE CASE WHEN ${round} >= ${table.maxDepth} THEN ${tooDeep} ELSE true END`;
  const columns = [...table.anchor.output.keys()].map(fieldName).join(', ');
  return `${name}(${columns}, round) AS (SELECT *, 1 FROM (${anchor}) UNION ALL SELECT *, ${round} + 1 FROM (${writer.statement(table.step)})${check})`;
}

/** The SELECT for a plan, given one for each of its inputs. Its columns are `f0`, `f1`, … */
export function lower(
  root: Selection,
  usage: Usage,
  provided: ReadonlyMap<Input, string>,
  env: Environment,
  host: SqlHost,
): string {
  const writer = new Writer(usage, provided, { env, host }, lowerPlan);
  const tables = [...usage.tables.keys()].sort((a, b) => a.id - b.id);
  const recursive = tables.some(({ step }) => step) ? 'RECURSIVE ' : '';
  const definitions = tables.map((table) => defineTable(table, writer));
  return `${definitions.length > 0 ? `WITH ${recursive}${definitions.join(', ')} ` : ''}${writer.statement(root)}`;
}
