/** A Spark Connect server over the embedded engine. It reads files and runs code for whoever it lets in. */
import { createHash, randomBytes, timingSafeEqual } from 'node:crypto';
import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import { createSecureServer, createServer } from 'node:http2';
import type { AddressInfo, Socket } from 'node:net';
import { setFlagsFromString } from 'node:v8';
import { Code } from '@connectrpc/connect';
import { connectNodeAdapter } from '@connectrpc/connect-node';
import { SparkError } from '../core/errors.ts';
import { SparkSession } from '../index.ts';
import { SparkConnectService } from '../protocol/generated/base_pb.ts';
import { type Handler, withDirectCalls } from './direct-calls.ts';
import { MAX_MESSAGE, MAX_MESSAGE_DEPTH } from './limits.ts';
import { connectService } from './service.ts';
import { Sessions } from './sessions.ts';

export interface ServerOptions {
  readonly host: string;
  /** 0 takes any free port. */
  readonly port: number;
  /** What every request must carry as `authorization: Bearer …`. */
  readonly token?: string;
  readonly tls?: { readonly cert: Buffer; readonly key: Buffer };
  /** The engine's settings, which every session starts from. */
  readonly settings: Readonly<Record<string, string>>;
}

export interface Server {
  /** `address:port` */
  readonly authority: string;
  close(): Promise<void>;
}

const WINDOW_BYTES = 8 << 20;
const KEEP_ALIVE_MS = 60_000;

const digest = (text: string): Buffer => createHash('sha256').update(text).digest();

/** Refuses a request by its headers, before any of its body is read. */
function requiringToken(token: string, handler: Handler): Handler {
  const expected = digest(`Bearer ${token}`);
  return (request, response) => {
    if (timingSafeEqual(digest(request.headers.authorization ?? ''), expected)) return handler(request, response);
    const status = { 'grpc-status': Code.Unauthenticated, 'grpc-message': 'The token is missing or wrong' };
    request.stream.respond({ ':status': 200, 'content-type': 'application/grpc', ...status }, { endStream: true });
  };
}

function grpcHandler(sessions: Sessions): Handler {
  const service = connectService(sessions);
  const limits = {
    readMaxBytes: sessions.limits.read(MAX_MESSAGE),
    binaryOptions: { recursionLimit: sessions.limits.read(MAX_MESSAGE_DEPTH) },
  };
  const general = connectNodeAdapter({
    routes: (router) => router.service(SparkConnectService, service),
    // The other two protocols are those that a web page can speak.
    connect: false,
    grpcWeb: false,
    // Clients offer gzip, which costs far more time than it saves.
    compressMinBytes: Number.MAX_SAFE_INTEGER,
    ...limits,
  });
  return withDirectCalls(service, limits, general);
}

async function addressToBind({ host, token }: ServerOptions): Promise<string> {
  const { address } = await lookup(host).catch((cause) => {
    throw new SparkError('CANNOT_START_SERVER', `The host '${host}' is not known.`, { cause });
  });
  if (token || /^127\.|^::1$/.test(address ?? '')) return address;
  const advice = 'Set SPARK_CONNECT_AUTHENTICATE_TOKEN, or pass --token-file.';
  throw new SparkError('TOKEN_REQUIRED', `Other machines could reach '${host}' and run code here. ${advice}`);
}

async function listen(
  sessions: Sessions,
  { host, port, token, tls }: Omit<ServerOptions, 'settings'>,
): Promise<Server> {
  const handler = token ? requiringToken(token, grpcHandler(sessions)) : grpcHandler(sessions);
  const http = { settings: { initialWindowSize: WINDOW_BYTES }, maxSessionMemory: 512 };
  const server = tls ? createSecureServer({ ...http, ...tls }, handler) : createServer(http, handler);
  const sockets = new Set<Socket>();
  server.on('session', (session) => session.setLocalWindowSize(WINDOW_BYTES));
  server.on('connection', (socket: Socket) => {
    socket.setNoDelay().setKeepAlive(true, KEEP_ALIVE_MS);
    sockets.add(socket.once('close', () => sockets.delete(socket)));
  });
  await once(server.listen(port, host), 'listening');
  return {
    authority: `${host.includes(':') ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`,
    async close() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}

export function privateAccess(): Pick<ServerOptions, 'host' | 'port' | 'token'> {
  return { host: '127.0.0.1', port: 0, token: randomBytes(32).toString('hex') };
}

/** With `token=`, PySpark insists on the name localhost, where another user could listen on ::1 at the same port. */
export function privateUrl({ authority }: Server, { token }: Pick<ServerOptions, 'token'>): string {
  return `sc://${authority}/;authorization=Bearer%20${token}`;
}

export async function startServer(options: ServerOptions): Promise<Server> {
  const host = await addressToBind(options);
  // Results pass through short-lived buffers, which count against the small heap's limit: by default, a full
  // collection would run every few megabytes. A server has its process to itself.
  setFlagsFromString('--heap-growing-percent=500');
  const root = await SparkSession.builder.master('local[*]').config(options.settings).create();
  // The workers of `foreachBatch` are clients too. They get a way in of their own, which needs no certificate.
  const access = privateAccess();
  let inner: Promise<Server> | undefined;
  const sessions: Sessions = new Sessions(root, async () => {
    inner ??= listen(sessions, access);
    return privateUrl(await inner, access);
  });
  const outer = await listen(sessions, { ...options, host }).catch(async (cause) => {
    await sessions.closeAll();
    const message = `Cannot serve on ${options.host}:${options.port}: ${cause.message}.`;
    throw new SparkError('CANNOT_START_SERVER', message, { cause });
  });
  return {
    authority: outer.authority,
    async close() {
      await outer.close();
      await sessions.closeAll();
      await (await inner)?.close();
    },
  };
}
