/** Whether a setting or option holds a secret, which plans, pages and errors must mask. */
export function isSecret(key: string): boolean {
  return /secret|jaas|keystore\.key|password|pwd|token|credential|access[._]?key|account[._]key|\.sas\b/i.test(key);
}

const QUOTED = /'(?:[^'\\]|\\.)*'?|"(?:[^"\\]|\\.)*"?/gs;
const URL_WITH_SECRET = /:\/\/(?:[^/]*@|.*(?:password|pwd|token|secret|sig)=)/is;

/** SQL with stars, as many, in place of the values of secret options and of URLs that hold credentials. */
export function maskedSql(text: string): string {
  if (!/\bOPTIONS\b/i.test(text)) return text;
  return text.replace(QUOTED, (quoted, offset: number) => {
    const key = /([^\s,(=]*)[\s=]*$/.exec(text.slice(Math.max(0, offset - 200), offset))![1];
    return isSecret(key) || URL_WITH_SECRET.test(quoted) ? quoted.replace(/[^'"\n]/g, '*') : quoted;
  });
}
