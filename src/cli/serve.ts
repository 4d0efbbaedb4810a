import { readFileSync } from 'node:fs';
import { UI_ENABLED } from '../api/session/monitoring.ts';
import { startServer } from '../server/server.ts';
import { UsageError } from './failures.ts';
import { existingPath, parseOptions, portOf, SESSION_OPTIONS, sessionSettings } from './options.ts';

export const usage = `Usage: faisca serve [options]

Serves Spark Connect, so that PySpark programs run on the embedded engine: SPARK_REMOTE=sc://localhost:15002

  --port N                 the port, 15002 by default; 0 takes a free one
  --host ADDRESS           the address, 127.0.0.1 by default; any but a loopback one needs a token
  --token-file FILE        holds the token that clients must give; so does SPARK_CONNECT_AUTHENTICATE_TOKEN
  --tls-cert FILE          the certificate chain, as PEM
  --tls-key FILE           its private key, as PEM
  --master MASTER          local[N] or local[*]: the cores to use
  -c, --conf KEY=VALUE     a Spark setting; may be repeated`;

const OPTIONS = {
  master: SESSION_OPTIONS.master,
  conf: SESSION_OPTIONS.conf,
  port: { type: 'string', default: '15002' },
  host: { type: 'string', default: '127.0.0.1' },
  'token-file': { type: 'string' },
  'tls-cert': { type: 'string' },
  'tls-key': { type: 'string' },
} as const;

const contentOf = (path: string): Buffer => readFileSync(existingPath(path));

export async function run(args: string[]): Promise<void> {
  const { values } = parseOptions({ args, options: OPTIONS });
  const { port, host, 'token-file': tokenFile, 'tls-cert': cert, 'tls-key': key } = values;
  if (!cert !== !key) throw new UsageError('--tls-cert and --tls-key go together.');
  const token = tokenFile ? contentOf(tokenFile).toString().trim() : process.env.SPARK_CONNECT_AUTHENTICATE_TOKEN;
  if (tokenFile && !token) throw new UsageError(`The token file '${tokenFile}' is empty.`);
  const tls = cert && key ? { cert: contentOf(cert), key: contentOf(key) } : undefined;
  const server = await startServer({
    host,
    port: portOf(port),
    token,
    tls,
    // The page has no login, and would show the queries to those whom the token keeps out.
    settings: { [UI_ENABLED.key]: String(!token), ...sessionSettings(values) },
  });
  console.log(`Serving Spark Connect at sc://${server.authority}${tls ? '/;use_ssl=true' : ''}`);
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => server.close().then(() => process.exit()));
}
