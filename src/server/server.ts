/** A Spark Connect server over the embedded engine. It reads files and runs code for whoever it lets in. */
import { createHash, timingSafeEqual } from 'node:crypto';
import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import { createSecureServer, createServer, type Http2ServerRequest, type Http2ServerResponse } from 'node:http2';
import type { AddressInfo, Socket } from 'node:net';
import { Code } from '@connectrpc/connect';
import { connectNodeAdapter } from '@connectrpc/connect-node';
import { SparkError } from '../core/errors.ts';
import { SparkSession } from '../index.ts';
import { SparkConnectService } from '../protocol/generated/base_pb.ts';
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

type Handler = (request: Http2ServerRequest, response: Http2ServerResponse) => void;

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
  return connectNodeAdapter({
    routes: (router) => router.service(SparkConnectService, connectService(sessions)),
    // The other two protocols are those that a web page can speak.
    connect: false,
    grpcWeb: false,
    // Clients offer gzip, which costs far more time than it saves.
    compressMinBytes: Number.MAX_SAFE_INTEGER,
    readMaxBytes: sessions.limits.read(MAX_MESSAGE),
    binaryOptions: { recursionLimit: sessions.limits.read(MAX_MESSAGE_DEPTH) },
  });
}

async function addressToBind({ host, token }: ServerOptions): Promise<string> {
  const { address } = await lookup(host).catch((cause) => {
    throw new SparkError('CANNOT_START_SERVER', `The host '${host}' is not known.`, { cause });
  });
  if (token || /^127\.|^::1$/.test(address ?? '')) return address;
  const advice = 'Set SPARK_CONNECT_AUTHENTICATE_TOKEN, or pass --token-file.';
  throw new SparkError('TOKEN_REQUIRED', `Other machines could reach '${host}' and run code here. ${advice}`);
}

export async function startServer(options: ServerOptions): Promise<Server> {
  const address = await addressToBind(options);
  const sessions = new Sessions(await SparkSession.builder.master('local[*]').config(options.settings).create());
  const handler = options.token ? requiringToken(options.token, grpcHandler(sessions)) : grpcHandler(sessions);
  const http = { settings: { initialWindowSize: WINDOW_BYTES }, maxSessionMemory: 512 };
  const sockets = new Set<Socket>();
  try {
    const server = options.tls ? createSecureServer({ ...http, ...options.tls }, handler) : createServer(http, handler);
    server.on('session', (session) => session.setLocalWindowSize(WINDOW_BYTES));
    server.on('connection', (socket: Socket) => {
      sockets.add(socket.setKeepAlive(true, KEEP_ALIVE_MS).once('close', () => sockets.delete(socket)));
    });
    await once(server.listen(options.port, address), 'listening');
    const { port } = server.address() as AddressInfo;
    return {
      authority: `${address.includes(':') ? `[${address}]` : address}:${port}`,
      async close() {
        server.close();
        for (const socket of sockets) socket.destroy();
        await sessions.closeAll();
      },
    };
  } catch (cause) {
    await sessions.closeAll();
    const message = `Cannot serve on ${options.host}:${options.port}: ${(cause as Error).message}.`;
    throw new SparkError('CANNOT_START_SERVER', message, { cause });
  }
}
