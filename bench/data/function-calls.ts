/** Common calls of each function family, over the table of data/mixed.ts. Each is reduced to one row. */

const sum = (call: string): string => `sum(CAST(${call} AS BIGINT))`;
const text = (call: string): string => `sum(length(${call}))`;
const size = (call: string): string => `sum(size(${call}))`;
const hits = (call: string): string => `count_if(${call})`;
const max = (call: string): string => `CAST(max(${call}) AS STRING)`;

/** The aggregate of each step, by family and name. */
export const FUNCTION_CALLS: Readonly<Record<string, Readonly<Record<string, string>>>> = {
  arithmetic: {
    integers: sum('id * 3 + k % 7'),
    doubles: sum('x * x / (k + 1)'),
    'decimal product': max('price * price + price'),
    'decimal quotient': max('price / (k + 1)'),
    try_divide: sum('try_divide(id, k)'),
  },
  predicates: { in: hits('k IN (1, 5, 9, 77)'), between: hits('x BETWEEN 10 AND 500 AND name <> word') },
  conditional: {
    case: sum('CASE WHEN k < 100 THEN 1 WHEN k < 500 THEN k ELSE 0 END'),
    coalesce: sum('coalesce(maybe, k)'),
  },
  cast: {
    'string to int': sum('CAST(digits AS INT)'),
    'string to double': sum('CAST(digits AS DOUBLE)'),
    'string to timestamp': max('CAST(stamp AS TIMESTAMP)'),
    'int to string': text('CAST(id AS STRING)'),
    'double to string': text('CAST(x AS STRING)'),
    'timestamp to string': text('CAST(at AS STRING)'),
  },
  math: {
    sqrt: sum('sqrt(x) + ln(x + 1) + pow(x, 2)'),
    round: sum('round(x, 1) * 10'),
    'round decimal': max('round(price, 1)'),
    floor: sum('floor(x) + abs(k)'),
    hex: text('hex(id)'),
    format_number: text('format_number(x, 2)'),
  },
  aggregates: {
    avg: 'avg(price), sum(price), max(k)',
    stddev: 'round(stddev(x), 3), round(corr(x, k), 3)',
    'count distinct': 'count(DISTINCT name)',
    approx_count_distinct: 'approx_count_distinct(name)',
    median: 'median(k)',
    collect_set: 'size(collect_set(k))',
  },
  datetime: {
    year: sum('year(day) + month(day) + dayofweek(day)'),
    hour: sum('hour(at)'),
    date_add: sum("datediff(date_add(day, k), DATE '2000-01-01')"),
    add_months: max('add_months(day, k)'),
    date_trunc: max("date_trunc('hour', at)"),
    date_format: text("date_format(at, 'yyyy/MM/dd HH:mm')"),
    to_timestamp: max("to_timestamp(stamp, 'yyyy-MM-dd HH:mm:ss')"),
    from_utc_timestamp: max("from_utc_timestamp(at, 'Europe/Lisbon')"),
  },
  intervals: { add: max('at + make_dt_interval(k)') },
  json: {
    get_json_object: text("get_json_object(json, '$.word')"),
    from_json: sum("from_json(json, 'id BIGINT, word STRING').id"),
    to_json: text('to_json(struct(id, word))'),
  },
  csv: { from_csv: sum("from_csv(csv, 'id BIGINT, word STRING, k INT').k"), to_csv: text('to_csv(struct(id, word))') },
  variant: { variant_get: sum("variant_get(parse_json(json), '$.id', 'bigint')") },
  strings: {
    substring: text('substring(line, 3, 10)'),
    'substring from the end': text('substring(line, -5)'),
    concat: text("concat(name, '-', word)"),
    concat_ws: text("concat_ws('-', name, word)"),
    upper: text('upper(line)'),
    initcap: text('initcap(line)'),
    trim: text('trim(line)'),
    lpad: text("lpad(digits, 12, '0')"),
    replace: text("replace(line, 'a', 'xy')"),
    translate: text("translate(line, 'aeiou', 'AEIOU')"),
    instr: sum("instr(line, 'of')"),
    split_part: text("split_part(csv, ',', 2)"),
    substring_index: text("substring_index(line, ' ', 2)"),
    reverse: text('reverse(line)'),
    levenshtein: sum('levenshtein(name, word)'),
    soundex: max('soundex(word)'),
    format_string: text("format_string('%s: %05d %.2f', word, k, x)"),
    base64: text('unbase64(base64(line))'),
    mask: max('mask(name)'),
  },
  regex: {
    like: hits("line LIKE '%of%7%'"),
    ilike: hits("line ILIKE '%OF%'"),
    rlike: hits("line RLIKE '[a-f]+ [0-9]{3}'"),
    'rlike with look-ahead': hits("line RLIKE 'a(?= )'"),
    regexp_extract: text("regexp_extract(line, '([0-9]+) of', 1)"),
    regexp_replace: text("regexp_replace(line, '[0-9]+', '#')"),
    split: size("split(csv, ',')"),
    'split by pattern': size("split(line, ' +')"),
  },
  url: {
    parse_url: text("parse_url(url, 'HOST')"),
    url_encode: text('url_encode(line)'),
    url_decode: text('url_decode(url)'),
  },
  hash: {
    hash: max('hash(id, k)'),
    'hash of text': max('hash(name)'),
    xxhash64: max('xxhash64(id, k)'),
    'xxhash64 of text': max('xxhash64(name)'),
    md5: max('md5(line)'),
    sha2: max('sha2(line, 256)'),
    crc32: max('crc32(line)'),
  },
  bitwise: {
    operators: sum('(id & 255) ^ (k | 3)'),
    shifts: sum('shiftleft(k, 3) + shiftright(id, 2) + bit_count(id)'),
  },
  arrays: {
    element: sum('list[1] + element_at(list, -1)'),
    array_contains: hits('array_contains(list, 7)'),
    sort_array: sum('sort_array(list)[0]'),
    array_distinct: size('array_distinct(list)'),
    array_intersect: size('array_intersect(list, array(k, 1, 2))'),
    array_max: sum('array_max(list)'),
    array_join: text("array_join(list, ',')"),
    sequence: size('sequence(0, k % 8)'),
  },
  maps: {
    lookup: sum("tags['b']"),
    map: size('map(word, k, name, 1)'),
    'map with constant keys': sum("map('alpha', k, 'echo', 1)[word]"),
    map_concat: size("map_concat(tags, map('c', k))"),
    str_to_map: size("str_to_map(csv, ',', ' ')"),
  },
  structs: { struct: max('struct(k, id)') },
  lambdas: {
    transform: sum('transform(list, v -> v * k)[2]'),
    filter: size('filter(list, v -> v > 5)'),
    exists: hits('exists(list, v -> v = k)'),
    aggregate: sum('aggregate(list, 0, (total, v) -> total + v)'),
    zip_with: sum('zip_with(list, list, (a, b) -> a + b)[0]'),
  },
};

/** The families that do not fit into one aggregate. */
export const FUNCTION_QUERIES: Readonly<Record<string, string>> = {
  'generators: explode': 'SELECT sum(v) AS total FROM mixed LATERAL VIEW explode(list) AS v',
  'generators: posexplode': 'SELECT sum(p * v) AS total FROM mixed LATERAL VIEW posexplode(list) AS p, v',
  'session: uuid': 'SELECT sum(length(u)) AS total FROM (SELECT uuid() AS u FROM mixed)',
  'windows: rank': 'SELECT sum(r) AS total FROM (SELECT rank() OVER (PARTITION BY k ORDER BY x) AS r FROM mixed)',
  'windows: running sum':
    'SELECT max(s) AS most FROM (SELECT sum(id) OVER (PARTITION BY k ORDER BY id) AS s FROM mixed)',
};
