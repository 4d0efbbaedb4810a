/** Awkward values of each type, as Spark SQL. */
import * as types from '../../src/core/types.ts';

export interface Pool {
  readonly type: types.DataType;
  readonly values: readonly string[];
}

const quoted = (text: string): string => `'${text.replace(/[\\']/g, '\\$&').replaceAll('\n', '\\n')}'`;

function pool(type: types.DataType, spell: (value: string) => string, values: string, separator = ' '): Pool {
  return { type, values: values.split(separator).map(spell) };
}

function suffixed(type: types.DataType, suffix: string, values: string): Pool {
  return pool(type, (value) => `${value}${suffix}`, values);
}

function parsed(type: types.DataType, values: string, separator = ' '): Pool {
  return pool(type, (value) => `CAST('${value}' AS ${type.sql()})`, values, separator);
}

function built(type: types.DataType, values: string): Pool {
  return pool(type, (value) => `CAST(${value} AS ${type.sql()})`, values, '|');
}

/** Spark garbles the digits after the 34th when it negates a decimal. */
const GREATEST = '9'.repeat(34).padEnd(38, '0');
const FLOATS = '0.0 -0.0 1 -1 0.5 2.5 -3.5 0.1 1.005 0.285 100 12345.678 1e7 1e-5 NaN Infinity -Infinity';
const TIMES =
  '1970-01-01 00:00:00|1969-12-31 23:59:59.999999|2024-02-29 12:30:45.5|2021-03-14 02:30:00|2020-12-31 23:59:59|1582-10-10 01:02:03|0001-01-01 00:00:00|9999-12-31 23:59:59.999999';
const TEXTS =
  '| |a|abc|Hello World|  padded  |straße|İı|😀 é|a,b,,c|a\nb|%_\\|0|1|-7|+12| 42 |007|1.5|-0.125|1e3|1_0|NaN|inf|true|n|ff|2147483648|2024-02-29|2024-1-2 3:04:05|12:30';

export const POOLS: readonly Pool[] = [
  suffixed(types.BOOLEAN, '', 'true false'),
  suffixed(types.TINYINT, 'Y', '0 1 -1 2 5 15 -25 127 -128'),
  suffixed(types.SMALLINT, 'S', '0 1 -1 3 10 -250 32767 -32768'),
  suffixed(types.INT, '', '0 1 -1 2 -2 3 4 5 10 16 25 -35 64 1000 2147483647 -2147483648'),
  suffixed(
    types.BIGINT,
    'L',
    '0 1 -1 2 7 -45 86400 1700000000 9007199254740993 9223372036854775807 -9223372036854775808',
  ),
  parsed(types.FLOAT, `${FLOATS} 16777216 3.4028235e38 1.4e-45`),
  parsed(types.DOUBLE, `${FLOATS} 123456789.125 9007199254740992 9.223372036854775807e18 1e23 1.7e308 4.9e-324`),
  parsed(new types.DecimalType(2, 2), '0 0.05 0.5 -0.25 0.99'),
  parsed(new types.DecimalType(5, 2), '0 1 -1 2.5 -3.45 0.01 999.99 -999.95'),
  parsed(new types.DecimalType(15, 2), '0 1 3 -0.07 1234.55 9999999999999.99 -9999999999999.99'),
  parsed(new types.DecimalType(18, 9), '0 1 -7 0.000000001 2.5 999999999.999999999'),
  parsed(new types.DecimalType(38, 0), `0 1 -3 15 9223372036854775808 ${GREATEST} -${GREATEST}`),
  parsed(
    new types.DecimalType(38, 18),
    `0 1 -2.5 3.333333333333333333 0.000000000000000001 1234567.5 ${'9'.repeat(20)}`,
  ),
  pool(types.STRING, quoted, TEXTS, '|'),
  pool(types.BINARY, (hex) => `X'${hex}'`, ' 00 41 616263 C3A9 0102030405'),
  parsed(types.DATE, '1970-01-01 1969-12-31 2024-02-29 2023-01-31 2020-12-31 1582-10-10 0001-01-01 9999-12-31'),
  parsed(types.TIMESTAMP, TIMES, '|'),
  parsed(types.TIMESTAMP_NTZ, TIMES, '|'),
  parsed(types.YEAR_MONTH, '0-0 0-1 -0-1 1-6 -20-11'),
  parsed(types.DAY_TIME, '0 00:00:00|1 00:00:00|-0 00:00:00.000001|0 01:30:00|-400 12:00:01.5', '|'),
  built(
    new types.ArrayType(types.INT),
    'array()|array(1)|array(3, 1, 2)|array(1, NULL)|array(1, 2)|array(2, 2, NULL, 1)',
  ),
  built(new types.ArrayType(types.DOUBLE), "array()|array(0.5)|array(double('NaN'), 1, NULL)|array(0.1, 0.9)"),
  built(new types.ArrayType(types.STRING), "array()|array('')|array('b', 'a', 'b')|array('1', NULL)"),
  built(
    new types.ArrayType(new types.ArrayType(types.INT)),
    'array(array())|array(array(1), array(2, NULL))|array(NULL)',
  ),
  built(new types.MapType(types.STRING, types.INT), "map()|map('a', 1)|map('b', NULL, 'a', 2)"),
  built(new types.StructType().add('a', types.INT).add('b', types.STRING), "(1, 'x')|(1, NULL)|(NULL, 'y')|(2, '')"),
  pool(types.VARIANT, (json) => `parse_json('${json}')`, '1 1.50 "a" null [1,2] {"a":{"b":true}}'),
];

const JSON_TEXTS = '{"a": 1, "b": "x"}|{"a": [1, {"b": null}]}|[1, 2.50, "c"]|{}|null|{"a": ';

/** Texts that make sense for a parameter, by `function.parameter`. The first match wins. */
const MEANINGFUL: readonly (readonly [place: RegExp, texts: string])[] = [
  [/(number|char)\.(format|d)$/, '999|S999.99|$9,999.00|000D0MI|99PR|#,##0.0#|0.00E0|#%|hex'],
  [/^(format_string|printf)\.format/, '%s|%d items|%5.2f|%-6s!|%x|%,d'],
  [/binary\.format$/, 'hex|base64|utf-8'],
  [/trunc\.format$|\.(unit|field)$/, 'YEAR|QUARTER|MONTH|WEEK|DAY|HOUR|MINUTE|SECOND'],
  [/\.(format|fmt)$/, 'yyyy-MM-dd|yyyy-M-d H:mm:ss|EEE d MMM yy|HH:mm:ss.SSS|D|Q'],
  [/(tz|zone)$/i, 'UTC|America/Los_Angeles|Asia/Kolkata|+05:30'],
  [/like\.pattern$/, '%|a%|_b_|%o W%|\\%%'],
  [/\.(regexp|pattern)$/, '(a)(b)?|\\d+|\\s*|,|^|(?i)h(e)|(\\w)\\1|.'],
  [/\.charset$/, 'UTF-8|UTF-16|ISO-8859-1|US-ASCII'],
  [/\.dayOfWeek$/, 'Mon|TU|sunday'],
  [/\.path$/, '$|$.a|$.a[1].b|$[0]'],
  [/\.schema$/, 'a INT, b STRING|a DOUBLE'],
  [/\.targetType$/, 'int|string|double'],
  [/json\w*\.(col|json)$/, JSON_TEXTS],
  [/url\.url$/, 'https://user@example.com:8080/a/b?x=1&y=%20#top|a/b|://'],
  [/\.partToExtract$/, 'HOST|PATH|QUERY|REF'],
];

export function meaningfulTexts(place: string): string[] | undefined {
  return MEANINGFUL.find(([pattern]) => pattern.test(place))?.[1]
    .split('|')
    .map(quoted);
}

export const LAMBDAS = [
  'x -> x',
  'x -> x IS NULL',
  'x -> x > 1',
  'x -> x + 1',
  '(x, y) -> y',
  '(x, y) -> x <=> y',
  '(x, y) -> x + y',
  '(x, y, z) -> coalesce(y, z)',
];
