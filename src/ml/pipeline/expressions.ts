/** The parts of the column expressions by which an engine runs a stage with no JavaScript. */
import { Column, expressionOf } from '../../api/dataframe/column.ts';
import { ArrayType, DOUBLE, INT, STRING, TINYINT } from '../../core/types.ts';
import { DENSE_TAG, SPARSE_TAG } from '../../core/values/vectors.ts';
import { call, column, literal } from '../../plan/build.ts';
import { columnFault } from '../errors.ts';

/** Calls a SQL function. An argument that is no column is a constant. */
export function sql(name: string, ...args: unknown[]): Column {
  return new Column(call(name, ...args.map(expressionOf)));
}

/** The column of exactly this name, which may hold dots. */
export function columnNamed(name: string): Column {
  return new Column(column(name));
}

export function doubleColumn(name: string): Column {
  return columnNamed(name).cast(DOUBLE);
}

export function double(value: number | null): Column {
  return new Column(literal(value, DOUBLE));
}

export function isMissing(value: Column): Column {
  return sql('coalesce', value.isNull().or(value.isNaN()), true);
}

/** Fails the query as `invalidValue` fails a row, for a column that holds `value`. */
export function refusal(name: string, value: Column, problem: (shown: string) => string, fix: string): Column {
  const [before, after] = columnFault(name, problem('\0'), fix).split('\0');
  return sql('raise_error', sql('concat', before, sql('coalesce', value.cast(STRING), 'a null'), after));
}

/** A vector from its fields, where `isSparse` says which of them count. */
export function vectorColumn(isSparse: Column | true, size: number, indices: Column, values: Column): Column {
  const fields = {
    type: sql('if', isSparse, SPARSE_TAG, DENSE_TAG).cast(TINYINT),
    size: sql('if', isSparse, size, null),
    indices: sql('if', isSparse, indices.cast(new ArrayType(INT)), null),
    values,
  };
  return sql('named_struct', ...Object.entries(fields).flat());
}
