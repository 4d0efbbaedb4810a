/** Loads the client library, and turns the options that start with `kafka.` into its settings. */
import { readFileSync } from 'node:fs';
import { isIP } from 'node:net';
import { checkServerIdentity, type ConnectionOptions as TlsOptions } from 'node:tls';
import type { BaseOptions, Broker, SASLOptions } from '@platformatic/kafka';
import { notImplemented, SparkError } from '../../core/errors.ts';
import type { TaskModule } from '../../engine/connector.ts';
import { optionalPackage } from '../../engine/connector-package.ts';
import type { SourceOptions } from '../../engine/options.ts';

export type Library = typeof import('@platformatic/kafka');

export const TASKS: TaskModule = {
  specifier: '#dist/connectors/kafka/tasks.entry.js',
  packages: ['@platformatic/kafka'],
};

const SERVERS = 'kafka.bootstrap.servers';

export function loadLibrary(): Promise<Library> {
  // Its later releases need Node 22.
  return optionalPackage('Kafka', ['@platformatic/kafka@1'], () => import('@platformatic/kafka'));
}

export function badOptions(message: string): SparkError {
  return new SparkError('INVALID_OPTIONS.KAFKA', message);
}

function brokersOf(options: SourceOptions): Broker[] {
  const servers = options.text(SERVERS);
  if (!servers) throw badOptions(`Kafka needs the option ${SERVERS}, such as localhost:9092.`);
  return servers.split(',').map((server) => {
    const [, host, port] = /^(?:\w+:\/\/)?\[?([\w.:%-]+?)\]?:(\d{1,5})$/.exec(server.trim()) ?? [];
    return host ? { host, port: Number(port) } : options.invalid(SERVERS, 'a list of host:port');
  });
}

function pem(options: SourceOptions, store: string): string | undefined {
  const location = options.text(`kafka.ssl.${store}.location`);
  if (location === undefined) return undefined;
  if (options.text(`kafka.ssl.${store}.type`)?.toUpperCase() === 'PEM') return readFileSync(location, 'utf8');
  throw notImplemented(`A Java ${store} (convert it, and set kafka.ssl.${store}.type to PEM)`);
}

function tlsOf(options: SourceOptions): TlsOptions {
  const keystore = pem(options, 'keystore');
  const checksHost = options.text('kafka.ssl.endpoint.identification.algorithm') !== '';
  return {
    ca: options.text('kafka.ssl.truststore.certificates') ?? pem(options, 'truststore'),
    key: options.text('kafka.ssl.keystore.key') ?? keystore,
    cert: options.text('kafka.ssl.keystore.certificate.chain') ?? keystore,
    passphrase: options.text('kafka.ssl.key.password'),
    checkServerIdentity: checksHost ? checkServerIdentity : () => undefined,
  };
}

function saslOf(options: SourceOptions): SASLOptions {
  const mechanism = options.choice('kafka.sasl.mechanism', ['PLAIN', 'SCRAM-SHA-256', 'SCRAM-SHA-512']);
  if (!mechanism) throw notImplemented('Kerberos, the default of kafka.sasl.mechanism,');
  const login = options.text('kafka.sasl.jaas.config') ?? '';
  const [username, password] = ['username', 'password'].map((name) => {
    const match = new RegExp(`\\b${name}\\s*=\\s*(?:(["'])((?:\\\\.|(?!\\1)[^\\\\])*)\\1|([^\\s;]+))`).exec(login);
    if (!match) throw badOptions(`The option kafka.sasl.jaas.config needs ${name}="…".`);
    return match[2]?.replace(/\\(.)/g, '$1') ?? match[3];
  });
  return { mechanism, username, password };
}

export function clientOptions(options: SourceOptions): BaseOptions {
  const protocol = options.choice('kafka.security.protocol', ['PLAINTEXT', 'SSL', 'SASL_PLAINTEXT', 'SASL_SSL']) ?? '';
  const timeout = options.integer('kafka.request.timeout.ms') ?? 30_000;
  const brokers = brokersOf(options);
  return {
    clientId: options.text('kafka.client.id') ?? 'faisca',
    bootstrapBrokers: brokers,
    timeout,
    requestTimeout: timeout,
    retries: options.integer('fetchOffset.numRetries') ?? 3,
    retryDelay: options.integer('fetchOffset.retryIntervalMs') ?? 1000,
    ...(protocol.endsWith('SSL') && { tls: tlsOf(options), tlsServerName: !isIP(brokers[0].host) }),
    ...(protocol.startsWith('SASL') && { sasl: saslOf(options) }),
  };
}

/** The library wraps the reason in several layers. */
function reasonsOf(error: unknown): string[] {
  if (!(error instanceof Error)) return [];
  const inner = error instanceof AggregateError ? error.errors : [error.cause];
  return [error.message, ...inner.flatMap(reasonsOf)];
}

/** Runs requests, and names the brokers and the reason where they fail. */
export async function withBrokers<T>(options: SourceOptions, requests: () => Promise<T>): Promise<T> {
  try {
    return await requests();
  } catch (cause) {
    if (cause instanceof SparkError) throw cause;
    const reasons = [...new Set(reasonsOf(cause))].join(' ');
    throw new SparkError('KAFKA_REQUEST_FAILED', `Kafka at ${options.text(SERVERS)}: ${reasons}`);
  }
}
