/** On a cluster Spark reads and writes the files, so our safe defaults go to it as options. The user's own win. */
import { notImplemented } from '../core/errors.ts';
import type { Options, Read } from '../plan/plan.ts';

/** Options of ours that Spark would pass over without a word. */
const EMBEDDED_ONLY = ['skipRows', 'decimalSeparator'];

const MICROSECONDS: Options = {
  timestampformat: "yyyy-MM-dd'T'HH:mm:ss.SSSSSSXXX",
  timestampntzformat: "yyyy-MM-dd'T'HH:mm:ss.SSSSSS",
};

/** By default Spark cuts timestamps to the millisecond, and trims the text of CSV. */
const WRITE_DEFAULTS: Readonly<Record<string, Options>> = {
  csv: { ...MICROSECONDS, ignoreleadingwhitespace: 'false', ignoretrailingwhitespace: 'false' },
  json: MICROSECONDS,
};

export function writeOptions(format: string | undefined, options: Options): Options {
  return { ...WRITE_DEFAULTS[format?.toLowerCase() ?? ''], ...options };
}

/** By default Spark turns what it cannot parse into nulls, garbles doubled quotes, and ignores the later headers. */
export function readOptions({ format, options, schema, origin }: Read): Options {
  if (!/^(csv|json)$/i.test(format)) return options;
  const lacking = EMBEDDED_ONLY.find((name) => name.toLowerCase() in options);
  if (lacking) throw notImplemented(`The option ${lacking} on a cluster`, origin);
  const keepsBadRecords = schema?.fieldNames().includes(options.columnnameofcorruptrecord ?? '_corrupt_record');
  if (options.mode || keepsBadRecords) return options;
  const csv: Options = { unescapedquotehandling: 'RAISE_ERROR', enforceschema: String(schema !== undefined) };
  return { mode: 'FAILFAST', ...(/csv/i.test(format) && csv), ...options };
}
