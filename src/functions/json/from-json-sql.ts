/**
 * The quick way of `from_json`. DuckDB's `json_transform` coerces freely and keeps the first of two equal keys, where
 * Spark does neither. So it only gets the documents that a regular expression has shown to fit the schema exactly.
 */
import type { RecordOptions } from '../../core/records/options.ts';
import type { DataType, StructType } from '../../core/types.ts';
import { sqlString, sqlStruct, sqlType } from '../sql/dialect.ts';
import type { Emitter, Operand } from '../sql/emitter.ts';
import { once } from '../sql/lambda.ts';
import { plainDatetime, plainLiteral } from './plain-values.ts';

/** Past this, compiling the expression costs more than a small query should. */
const LONGEST_SYNTAX = 40_000;

const BLANKS = '[ \\t\\r\\n]*';
const UNESCAPED = '[^"\\\\\\x00-\\x1f]';
const STRING = `"(?:${UNESCAPED}|\\\\["\\\\/bfnrt]|\\\\u[0-9a-ce-fA-CE-F][0-9a-fA-F]{3})*"`;
const SCALAR = `${STRING}|-?(?:0|[1-9]\\d{0,30})(?:\\.\\d{1,30})?|true|false|null`;

function listOf(open: string, item: string, close: string): string {
  return `\\${open}${BLANKS}(?:(?:${item}${BLANKS},${BLANKS})*${item}${BLANKS})?\\${close}`;
}

function member(key: string, value: string): string {
  return `${key}${BLANKS}:${BLANKS}${value}`;
}

function anyValue(depth: number): string {
  if (depth === 0) return `(?:${SCALAR})`;
  const inner = anyValue(depth - 1);
  return `(?:${SCALAR}|${listOf('[', inner, ']')}|${listOf('{', member(STRING, inner), '}')})`;
}

/** The rest of a key, up to its closing quote, that is none of these. */
function otherKey(names: readonly string[]): string {
  const firsts = [...new Set(names.flatMap((name) => name[0] ?? []))];
  const longer = firsts.map(
    (first) => first + otherKey(names.flatMap((name) => (name[0] === first ? name.slice(1) : []))),
  );
  const different = `${UNESCAPED.replace('^', `^${firsts.join('')}`)}${UNESCAPED}*"`;
  return `(?:${[...(names.includes('') ? [] : ['"']), different, ...longer].join('|')})`;
}

interface Plan {
  readonly syntax: string;
  /** The type as `json_transform` takes it. */
  readonly structure: unknown;
  /** The paths of the objects, whose keys must be distinct. */
  readonly objects: readonly string[];
  /** Renames the fields of the transformed value to those of `sqlType`. */
  readonly rebuild: (sql: string, emit: Emitter) => string;
}

function leaf(syntax: string, type: DataType): Plan {
  return { syntax, structure: sqlType(type), objects: [], rebuild: (sql) => sql };
}

function structPlan(type: StructType, path: string, options: RecordOptions): Plan | undefined {
  const names = type.fieldNames();
  const distinct = new Set(names.map((name) => name.toLowerCase())).size === names.length;
  if (names.length === 0 || !distinct || !names.every((name) => /^[A-Za-z_]\w*$/.test(name))) return undefined;
  const plans = type.fields.map((field) => planOf(field.dataType, `${path}.${field.name}`, options));
  if (!plans.every((plan) => plan !== undefined)) return undefined;
  const known = plans.map((plan, i) => member(`"${names[i]}"`, `(?:${plan.syntax}|null)`));
  const unknown = member(`"${otherKey(names)}`, anyValue(path === '$' ? 2 : 1));
  return {
    syntax: listOf('{', `(?:${[...known, unknown].join('|')})`, '}'),
    structure: Object.fromEntries(plans.map((plan, i) => [names[i], plan.structure])),
    objects: [path, ...plans.flatMap((plan) => plan.objects)],
    rebuild: (sql, emit) => {
      const fields = plans.map((plan, i) => plan.rebuild(`struct_extract(${sql}, '${names[i]}')`, emit));
      return `CASE WHEN ${sql} IS NOT NULL THEN ${sqlStruct(fields)} END`;
    },
  };
}

function planOf(type: DataType, path: string, options: RecordOptions): Plan | undefined {
  const plan = unboundedPlan(type, path, options);
  return plan && plan.syntax.length <= LONGEST_SYNTAX ? plan : undefined;
}

function unboundedPlan(type: DataType, path: string, options: RecordOptions): Plan | undefined {
  if (type.kind === 'struct') return structPlan(type, path, options);
  if (type.kind === 'string') return leaf(`${STRING}|true|false|0|-?[1-9]\\d{0,17}`, type);
  if (type.kind === 'map') {
    const value = planOf(type.valueType, path, options);
    if (typeof value?.structure !== 'string' || value.objects.length > 0) return undefined;
    return { ...leaf(listOf('{', member(STRING, `(?:${value.syntax}|null)`), '}'), type), objects: [path] };
  }
  if (type.kind === 'array') {
    const element = planOf(type.elementType, `${path}[*]`, options);
    return element && arrayPlan(element);
  }
  const datetime = plainDatetime(type, options);
  const syntax = datetime ? `"${datetime}"` : plainLiteral(type);
  return syntax === undefined ? undefined : leaf(syntax, type);
}

function arrayPlan(element: Plan): Plan {
  return {
    syntax: listOf('[', `(?:${element.syntax}|null)`, ']'),
    structure: [element.structure],
    objects: element.objects,
    rebuild: (sql, emit) => {
      const item = emit.fresh();
      const rebuilt = element.rebuild(item, emit);
      return rebuilt === item ? sql : `list_transform(${sql}, lambda ${item}: ${rebuilt})`;
    },
  };
}

export function repeatsKeySql(document: Operand, path: string, emit: Emitter): string {
  const [keys, key, index] = [emit.fresh(), emit.fresh(), emit.fresh()];
  const all = `json_keys(${document}, '${path}')`;
  // For a few keys, searching is quicker than the hash table of list_unique.
  const repeated = `list_filter(${keys}, lambda ${key}, ${index}: list_position(${keys}, ${key}) < ${index})`;
  const repeats = `CASE WHEN len(${keys}) > 24 THEN list_unique(${keys}) < len(${keys}) ELSE len(${repeated}) > 0 END`;
  if (path.includes('*')) return `len(list_filter(${all}, lambda ${keys}: ${repeats})) > 0`;
  return `list_transform([${all}], lambda ${keys}: ${repeats})[1]`;
}

/**
 * `odd` is only asked of a document that `fits`. It stands after a THEN, since DuckDB computes a constant condition
 * while planning, wherever that stands, and would fail on a malformed document.
 */
export function whereFitting(fits: string, odd: string, native: string, slow: string): string {
  return `CASE WHEN (CASE WHEN ${fits} THEN ${odd} ELSE true END) THEN ${slow} ELSE ${native} END`;
}

/** Wraps `slow`, the reading in JavaScript, where the type allows a quick way. */
export function fromJsonSql(
  document: Operand,
  type: DataType,
  options: RecordOptions,
  slow: string,
  emit: Emitter,
): string {
  const plan = planOf(type, '$', options);
  if (!plan) return slow;
  const fits = `regexp_full_match(${document}, ${sqlString(`${BLANKS}(?:${plan.syntax})${BLANKS}`)})`;
  const repeats = plan.objects.map((path) => repeatsKeySql(document, path, emit)).join(' OR ') || 'false';
  const transformed = `json_transform(${document}, ${sqlString(JSON.stringify(plan.structure))})`;
  return whereFitting(
    fits,
    repeats,
    once(emit, transformed, (value) => plan.rebuild(value, emit)),
    slow,
  );
}
