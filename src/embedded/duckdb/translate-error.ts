/** DuckDB's own failures, in Spark's conditions and the user's terms. */
import { internalError, SparkError } from '../../core/errors.ts';

const TYPE_NAMES: Readonly<Record<string, string>> = {
  INT8: 'TINYINT',
  INT16: 'SMALLINT',
  INT32: 'INT',
  INT64: 'BIGINT',
};

const TRY_FUNCTIONS: Readonly<Record<string, string>> = {
  addition: 'try_add',
  subtraction: 'try_subtract',
  multiplication: 'try_multiply',
};

type Rule = readonly [pattern: RegExp, condition: string, message: (...groups: string[]) => string];

function overflow(operation: string, type: string, operands: string): string {
  const advice = `Use a wider type, or ${TRY_FUNCTIONS[operation]} to get null instead.`;
  return `${operands} overflows the type ${TYPE_NAMES[type]}. ${advice}`;
}

function castOverflow(value: string, type: string): string {
  return `The value ${value} does not fit the type ${TYPE_NAMES[type] ?? type}. Use try_cast to get null instead.`;
}

const RULES: readonly Rule[] = [
  [/Overflow in (\w+) of (INT8|INT16) \((.*?)\)/, 'BINARY_ARITHMETIC_OVERFLOW', overflow],
  [/Overflow in (\w+) of (INT32|INT64) \((.*?)\)/, 'ARITHMETIC_OVERFLOW', overflow],
  [
    /Overflow in (?:SUM|HUGEINT addition)/,
    'ARITHMETIC_OVERFLOW',
    () => 'The sum has too many digits. Use try_sum to get null instead.',
  ],
  [
    /Overflow in (?:\w+ of (?:DECIMAL|INT128)|HUGEINT)/,
    'NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION',
    () => 'The result of decimal arithmetic has more digits than its type holds.',
  ],
  [
    /(?:Casting value "?|Could not cast value )([^\s"]+)"? to (?:type )?(DECIMAL\(\d+,\d+\))/,
    'NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION',
    castOverflow,
  ],
  [
    /^Out of Range Error: Overflow|Type INT128 with value .* destination type INT64/,
    'ARITHMETIC_OVERFLOW',
    () => 'The result of an arithmetic operation overflows its type. Use a wider type.',
  ],
  [/Type \w+ with value (\S+) can't .* out of range for the destination type (\w+)/, 'CAST_OVERFLOW', castOverflow],
  [/Failed to cast decimal value (\S+) to type (\w+)/, 'CAST_OVERFLOW', castOverflow],
  [/^[\w ]+ Error: Division by zero/i, 'DIVIDE_BY_ZERO', () => 'Division by zero. Use try_divide to get null instead.'],
  [
    /^Conversion Error: Could not convert string (['"].*['"]) to (\S+)/,
    'CAST_INVALID_INPUT',
    (value, type) => `The text ${value} is not a value of the type ${TYPE_NAMES[type] ?? type}.`,
  ],
  [
    /^(?:Conversion|Out of Range) Error: (?:.*(?:date|timestamp).*(?:range|overflow)|Type INT32 with value \d+-\d)/i,
    'DATETIME_OVERFLOW',
    () => 'A date or timestamp lies outside the range of its type.',
  ],
  [
    /More than one row returned by a subquery/,
    'SCALAR_SUBQUERY_TOO_MANY_ROWS',
    () => 'A subquery that is used as a value gave more than one row.',
  ],
  [/Map keys must be unique/, 'DUPLICATED_MAP_KEY', () => 'A map was given the same key twice.'],
  [/Map keys can ?not be NULL/, 'NULL_MAP_KEY', () => 'A map key cannot be null.'],
  [
    /Max(?:imum)? (?:expression|recursion) depth/,
    'FAILED_TO_PARSE_TOO_COMPLEX',
    () => 'The query is nested too deeply. Split it into steps, with cache or localCheckpoint between them.',
  ],
  [
    /No space left on device|Disk quota exceeded|max_temp_directory_size' setting/,
    'DISK_FULL',
    () => "The disk is full. Large queries spill to the system's temp folder, which TMPDIR can move.",
  ],
  [
    /^Out of Memory Error|bad_alloc/,
    'UNABLE_TO_ACQUIRE_MEMORY',
    () => 'The query needs more memory than it may use. Raise spark.driver.memory, or use fewer threads.',
  ],
  [
    /^(?:IO|Permission) Error: [^"]*"([^"]+)"(?:: ([\w /]+))?/,
    'FAILED_FILE_OPERATION',
    (path, reason) => `The file ${path} could not be read or written${reason ? `: ${reason}` : ''}.`,
  ],
];

export function translateError(cause: Error): SparkError {
  for (const [pattern, condition, message] of RULES) {
    const match = pattern.exec(cause.message);
    if (match) return new SparkError(condition, message(...match.slice(1)));
  }
  return internalError('The query failed in the embedded engine.', cause);
}
