// The TypeScript type of a function's values, for typed frames. `V0` stands for the type of the first argument's
// values, and `Vs` for those of all arguments.

const OF_KIND = {
  boolean: 'boolean',
  tinyint: 'number',
  smallint: 'number',
  int: 'number',
  float: 'number',
  double: 'number',
  bigint: 'number | bigint',
  string: 'string',
  binary: 'Uint8Array',
  date: 'Date',
  timestamp: 'Date',
  timestamp_ntz: 'Date',
};

/** The commonest functions whose entries work out their type from that of the arguments. */
const BY_NAME = Object.entries({
  'count count_if approx_count_distinct row_number rank dense_rank ntile': 'number',
  'sum try_sum': 'T.Numeric<number | bigint, V0> | null',
  'avg try_avg median': 'T.Numeric<number, V0> | null',
  'min max first last any_value mode min_by max_by lag lead nullif': 'V0 | null',
  'collect_list collect_set': 'T.ListOf<V0>',
  'abs negative positive round bround': 'T.Strict<T.Numeric<V0, V0>, V0>',
  'greatest least': 'Vs',
  'coalesce nvl ifnull': 'T.Present<V0> | V1 | Vs',
  'to_date to_timestamp date_add date_sub trunc date_trunc': 'Date | null',
  'date_format regexp_extract regexp_replace concat_ws to_json': 'T.Strict<string, Vs>',
  'year month day dayofmonth hour minute second length size': 'T.Strict<number, Vs>',
  split: 'T.Strict<string[], Vs>',
}).flatMap(([names, type]) => names.split(' ').map((name) => [name, type]));

function fixedType({ kind, returns, nullable }) {
  const value = OF_KIND[returns?.kind];
  if (!value) return 'T.Untyped';
  if (nullable === false) return value;
  return kind === 'scalar' && nullable === undefined ? `T.Strict<${value}, Vs>` : `${value} | null`;
}

/** `values` are the types of the arguments' values, in order. */
export function resultType(entry, values) {
  const template = BY_NAME.find(([name]) => entry.names.includes(name))?.[1] ?? fixedType(entry);
  return template
    .replace('V1 | Vs', values.slice(1).join(' | ') || 'V0')
    .replaceAll('V0', values[0] ?? 'T.Untyped')
    .replaceAll('Vs', values.join(' | ') || 'never');
}
