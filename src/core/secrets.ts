/** Whether a setting or option holds a secret, which plans, pages and errors must mask. */
export function isSecret(key: string): boolean {
  return /secret|jaas|keystore\.key|password|pwd|token|credential|access[._]?key|account[._]key|\.sas\b/i.test(key);
}

const QUOTED = /'(?:[^'\\]|\\.)*'?|"(?:[^"\\]|\\.)*"?/gs;
const URL_WITH_SECRET = /:\/\/(?:[^/]*@|.*(?:password|pwd|token|secret|sig)=)/is;

/** SQL with stars, as many, in place of the values of secret options and of URLs that hold credentials. */
export function maskedSql(text: string): string {
  if (!/\bOPTIONS\b|PROPERTIES\b/i.test(text)) return text;
  return text.replace(QUOTED, (quoted, offset: number) => {
    const key = /([^\s,(=]*)[\s=]*$/.exec(text.slice(Math.max(0, offset - 200), offset))![1];
    return isSecret(key) || URL_WITH_SECRET.test(quoted) ? quoted.replace(/[^'"\n]/g, '*') : quoted;
  });
}

const MASK = '*********(redacted)';

/** Settings, options or properties as they may be shown: sorted, and without their secrets. */
export function redacted(entries: Iterable<readonly [string, string]>): [string, string][] {
  const hides = (key: string, value: string): boolean => isSecret(key) || isSecret(value) || /:\/\/[^/]*@/.test(value);
  const masked = [...entries].map(([key, value]): [string, string] => [key, hides(key, value) ? MASK : value]);
  return masked.sort(([a], [b]) => (a < b ? -1 : 1));
}

/** What follows a key in `key=value`, `key: 'value'` and `('key', 'value')`. */
const VALUE = new RegExp(
  String.raw`((?:['"]\s*,|['"\x60]?\s*[=:])\s*)(?:${QUOTED.source})|(\s*=\s*)[^\s'";&,)]+`,
  'ys',
);

/** Free text, such as SQL or an error, without the passwords of its URLs and the values of its secret keys. */
export function maskSecrets(text: string): string {
  const shown = maskedSql(text).replace(/(:\/\/)[^\s/@]+@/g, `$1${MASK}@`);
  if (!isSecret(shown)) return shown;
  let [masked, from] = ['', 0];
  for (const { 0: key, index } of shown.matchAll(/[\w.-]+/g)) {
    if (index < from || !isSecret(key)) continue;
    VALUE.lastIndex = index + key.length;
    const value = VALUE.exec(shown);
    if (!value) continue;
    masked += `${shown.slice(from, value.index)}${value[1] ?? value[2]}${MASK}`;
    from = VALUE.lastIndex;
  }
  return masked + shown.slice(from);
}
