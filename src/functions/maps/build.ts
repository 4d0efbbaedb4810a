/** Makes maps as Spark does: no null key, and a repeated key fails or replaces the earlier value. */
import { settingKind } from '../../core/settings.ts';
import { containsType, isFloating, isIntegral } from '../../core/type-traits.ts';
import { type DataType, type MapType, STRING } from '../../core/types.ts';
import { sqlList } from '../arrays/construct.ts';
import type { Call } from '../call.ts';
import { sqlType } from '../sql/dialect.ts';
import type { Emitter, Operand } from '../sql/emitter.ts';
import { filterList, mapList, once, onceEach } from '../sql/lambda.ts';

const DEDUP_POLICY = settingKind('EXCEPTION or LAST_WIN', (text) =>
  ['EXCEPTION', 'LAST_WIN'].find((policy) => policy === text.toUpperCase()),
)('spark.sql.mapKeyDedupPolicy', 'EXCEPTION');

export function requireKeyType(type: DataType, call: Call): void {
  if (!containsType(type, ({ kind }) => kind === 'map' || kind === 'variant')) return;
  throw call.mismatch('INVALID_MAP_KEY_TYPE', `the keys of a map cannot be "${type.sql()}"`);
}

function withRepeatedKeys(keys: string, values: string, type: MapType, emit: Emitter): string {
  if (emit.env.settings.read(DEDUP_POLICY) === 'LAST_WIN') {
    const firsts = filterList(emit, keys, (key, at) => `list_position(${keys}, ${key}) = ${at}`);
    const last = (key: string): string => `list_extract(${values}, -list_position(list_reverse(${keys}), ${key}))`;
    return once(emit, firsts, (distinct) => `map(${distinct}, ${mapList(emit, distinct, last)})`);
  }
  const repeated = filterList(emit, keys, (key, at) => `list_position(${keys}, ${key}) < ${at}`);
  const message = (key: string): string =>
    `The key ${key} appears twice in a map. To keep its last value, set "${DEDUP_POLICY.key}" to "LAST_WIN".`;
  const first = emit.operand(`list_extract(${repeated}, 1)`, type.keyType);
  return emit.fail('DUPLICATED_MAP_KEY', message, emit.cast(first, STRING));
}

/** A map of two lists of the same length. */
export function mapOfLists(keys: string | Operand, values: string | Operand, type: MapType, emit: Emitter): string {
  const nullKey = emit.fail('NULL_MAP_KEY', 'The key of a map cannot be null.');
  return onceEach(emit, [keys, values], (k, v) => {
    const repeats = filterList(emit, k, (key, at) => `list_position(${k}, ${key}) < ${at}`);
    // Searching is quicker than hashing for the few keys that most maps have.
    const hasRepeats = `(CASE WHEN len(${k}) <= 32 THEN len(${repeats}) > 0 ELSE list_unique(${k}) < len(${k}) END)`;
    return `(CASE WHEN list_position(${k}, NULL) > 0 THEN ${nullKey}
      WHEN ${hasRepeats} THEN ${withRepeatedKeys(k, v, type, emit)} ELSE map(${k}, ${v}) END)`;
  });
}

/** The keys as the names of a struct's fields, where they are constants that can be such. */
function asFieldNames(keys: readonly Operand[], type: DataType): string[] | undefined {
  if (keys.length === 0 || (type.kind !== 'string' && !isIntegral(type))) return undefined;
  const names = keys.map(({ traits }) => String(traits.value ?? ''));
  const distinct = new Set(names.map((name) => name.toLowerCase())).size === names.length;
  return distinct && names.every((name) => /^[\w .-]+$/.test(name)) ? names : undefined;
}

export function mapOfValues(
  keys: readonly Operand[],
  values: readonly Operand[],
  type: MapType,
  emit: Emitter,
): string {
  const names = asFieldNames(keys, type.keyType);
  // DuckDB's `map` checks the keys of each row again, which takes ten times as long as this cast.
  if (names)
    return `CAST(struct_pack(${names.map((name, i) => `"${name}" := ${values[i]}`).join(', ')}) AS ${sqlType(type)})`;
  const floating = isFloating(type.keyType);
  // Adding zero turns -0.0 into 0.0.
  const keyList = sqlList(floating ? keys.map((key) => `(${key} + 0)`) : keys, type.keyType);
  const valueList = sqlList(values, type.valueType);
  const known = keys.map((key) => key.traits.value).filter((key) => key !== undefined && typeof key !== 'object');
  return new Set(known).size === keys.length
    ? `map(${keyList}, ${valueList})`
    : mapOfLists(keyList, valueList, type, emit);
}
