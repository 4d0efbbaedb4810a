/** JDBC URLs, and those of the Node drivers. No message here quotes a URL, since it may hold a password. */
import { readFileSync } from 'node:fs';
import { unescape as decoded } from 'node:querystring';
import { notImplemented, SparkError } from '../../core/errors.ts';
import { SourceOptions } from '../../engine/options.ts';
import type { Options } from '../../plan/plan.ts';

const SCHEMES = {
  mysql: ['mysql', 3306],
  mariadb: ['mysql', 3306],
  postgresql: ['postgres', 5432],
  postgres: ['postgres', 5432],
  sqlserver: ['sqlserver', 1433],
} as const;

export interface Address {
  readonly dialect: (typeof SCHEMES)[keyof typeof SCHEMES][0];
  readonly host: string;
  readonly port: number;
  /** The URL's properties, with the options laid over them: `user`, `password`, `database` and the driver's own. */
  readonly properties: Options;
}

type Pairs = [name: string, value: string][];

function invalid(problem: string): SparkError {
  const forms =
    'jdbc:mysql://host:3306/db, jdbc:postgresql://host:5432/db or jdbc:sqlserver://host:1433;databaseName=db';
  return new SparkError('INVALID_JDBC_URL', `The option url ${problem}. It should look like ${forms}.`);
}

/** `user:password@host:port/database?name=value&…` */
function splitUrl(rest: string): [server: string, Pairs] {
  const [, location, query = ''] = /^([^?]*)(?:\?(.*))?$/s.exec(rest)!;
  const [, user, password, server, database] = /^(?:([^:]*)(?::(.*))?@)?([^/@]*)(?:\/(.*))?$/s.exec(location) ?? [];
  if (server === undefined) throw invalid('is malformed');
  const own = Object.entries({ user, password, database }).filter(([, value]) => value);
  const parameters = Array.from(query.matchAll(/([^&=]+)=?([^&]*)/g), ([, name, value]) => [name, value]);
  return [server, [...own, ...parameters].map(([name, value]) => [name, decoded(value)])];
}

/** `host\instance:port;name=value;name={va;lue}` */
function splitSqlServerUrl(rest: string): [server: string, Pairs] {
  const [, host, instance, port = '', list] = /^([^;\\]*?)(?:\\([^;:]*))?(:\d+)?(;.*|)$/s.exec(rest) ?? [];
  if (host === undefined) throw invalid('is malformed');
  const synonyms: Record<string, string> = { databasename: 'database', username: 'user' };
  const pairs: Pairs = instance ? [['instancename', instance]] : [];
  for (const [, name, braced, plain] of list.matchAll(/;\s*([^;=]+?)\s*=\s*(?:\{((?:[^}]|\}\})*)\}|([^;]*))/g)) {
    pairs.push([synonyms[name.toLowerCase()] ?? name, braced?.replaceAll('}}', '}') ?? plain.trim()]);
  }
  return [host + port, pairs];
}

export function addressOf({ url, ...options }: Options): Address {
  if (!url) throw invalid('is missing');
  const [, scheme, rest] = /^(?:jdbc:)?([a-z\d]+):(.*)$/is.exec(url.trim()) ?? [];
  if (scheme === undefined) throw invalid('is malformed');
  if (!Object.hasOwn(SCHEMES, scheme.toLowerCase())) {
    if (!/^jdbc:/i.test(url)) throw invalid('has an unknown scheme');
    throw notImplemented(`The database ${scheme}, beside MySQL, MariaDB, PostgreSQL and SQL Server,`);
  }
  if (!rest.startsWith('//')) throw invalid('names no host');
  const [dialect, usualPort] = SCHEMES[scheme.toLowerCase() as keyof typeof SCHEMES];
  const [server, pairs] = (dialect === 'sqlserver' ? splitSqlServerUrl : splitUrl)(rest.slice(2));
  const properties = { ...Object.fromEntries(pairs.map(([name, value]) => [name.toLowerCase(), value])), ...options };
  const [, bracketed, plain, port] = /^(?:\[([\da-f:.]+)\]|([\w.-]*))(?::(\d{1,5}))?$/i.exec(server) ?? [];
  const host = bracketed ?? (plain === '' ? properties.servername : plain);
  if (!host) throw invalid('should name one host, and have special characters of a password percent-encoded');
  return { dialect, host, port: Number(port ?? properties.portnumber ?? usualPort), properties };
}

/** Free of secrets. */
export function serverName({ dialect, host, port, properties }: Address): string {
  return `${dialect}://${host}:${port}/${properties.database ?? ''}`;
}

export type TlsMode = 'disable' | 'prefer' | 'require' | 'verify-ca' | 'verify-full';

const TLS_MODES: Readonly<Record<string, TlsMode>> = {
  disable: 'disable',
  disabled: 'disable',
  allow: 'prefer',
  prefer: 'prefer',
  preferred: 'prefer',
  require: 'require',
  required: 'require',
  trust: 'require',
  'verify-ca': 'verify-ca',
  verify_ca: 'verify-ca',
  'verify-full': 'verify-full',
  verify_identity: 'verify-full',
};

export interface Tls {
  readonly ca?: Buffer;
  readonly cert?: Buffer;
  readonly key?: Buffer;
  readonly rejectUnauthorized: boolean;
  readonly checksHost: boolean;
}

/** Connects as `sslmode` says, in the words of any of the JDBC drivers. They all prefer TLS where it is offered. */
export async function connectWithTls<T>(
  { properties }: Address,
  usualMode: TlsMode,
  connect: (tls: Tls | undefined) => Promise<T>,
  isNotOffered: (error: NodeJS.ErrnoException) => boolean,
): Promise<T> {
  const options = new SourceOptions(properties);
  const mode = TLS_MODES[options.choice('sslmode', Object.keys(TLS_MODES)) ?? usualMode];
  if (mode === 'disable') return connect(undefined);
  const [ca, cert, key] = [['sslrootcert', 'serverSslCert'], ['sslcert'], ['sslkey']]
    .map((names) => options.text(...names))
    .map((path) => (path === undefined ? undefined : readFileSync(path)));
  const tls = { ca, cert, key, rejectUnauthorized: mode.startsWith('verify'), checksHost: mode === 'verify-full' };
  return connect(tls).catch((error) => {
    if (mode === 'prefer' && isNotOffered(error)) return connect(undefined);
    throw error;
  });
}
