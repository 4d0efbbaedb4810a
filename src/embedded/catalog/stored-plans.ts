/** The plans that read a stored table or view. */
import { existsSync } from 'node:fs';
import { parseQuery, withoutLengthLimits } from '../../parser/index.ts';
import { alias, column } from '../../plan/build.ts';
import type { Expression } from '../../plan/expression.ts';
import type { Options, Plan } from '../../plan/plan.ts';
import { isFileFormat } from '../files/formats.ts';
import type { TableEntry, TableId, ViewEntry } from './entries.ts';
import { qualify, tableNodes } from './references.ts';
import type { Warehouse } from './warehouse.ts';

export function locationOf(warehouse: Warehouse, id: TableId, table: TableEntry): string | undefined {
  return table.external ? table.location : warehouse.tableFolder(id);
}

export function noRows({ schema }: TableEntry): Plan {
  return { kind: 'local', schema: withoutLengthLimits(schema), batches: [] };
}

export function tablePlan(table: TableEntry, location: string | undefined, options?: Options): Plan {
  const { format, schema } = table;
  const read = {
    kind: 'read',
    format,
    paths: location ? [location] : [],
    options: { ...table.options, ...options },
  } as const;
  if (!isFileFormat(format)) return read;
  // The folder of an external table need not exist before the first INSERT.
  const isEmpty = table.external && location && !/[*?[{]|:\/\//.test(location) && !existsSync(location);
  return isEmpty ? noRows(table) : { ...read, schema: withoutLengthLimits(schema) };
}

export function viewQuery({ text, database }: ViewEntry): Plan {
  const plan = parseQuery(text);
  qualify(tableNodes(plan), database);
  return plan;
}

/** A view keeps the columns and the types that it was made with, whatever has become of its tables. */
export function viewPlan(view: ViewEntry): Plan {
  const { schema, queryColumns } = view;
  const byName = new Set(queryColumns.map((name) => name.toLowerCase())).size === queryColumns.length;
  const query = viewQuery(view);
  const select = schema.fields.map(({ name, dataType }, index): Expression => {
    const child = column(byName ? queryColumns[index] : name);
    return alias({ kind: 'cast', child, type: dataType, mode: 'ansi' }, name);
  });
  return {
    kind: 'project',
    input: byName ? query : { kind: 'nameColumns', input: query, names: schema.fieldNames() },
    select,
  };
}
