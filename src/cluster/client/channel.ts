import { once } from 'node:events';
import { connect } from 'node:http2';
import { type Client, createClient, type Interceptor } from '@connectrpc/connect';
import { createGrpcTransport, Http2SessionManager } from '@connectrpc/connect-node';
import { SparkConnectService } from '../../protocol/generated/base_pb.ts';
import type { Address } from './address.ts';
import { connectionFailure } from './failures.ts';

const GREETING_LIMIT_MS = 5000;
/** Spark's server drops a client that pings more often than every five minutes. */
const PING_INTERVAL_MS = 330_000;
/** Under the 10 MB that Spark keeps of a result for a client that reattaches. */
const WINDOW_BYTES = 4 << 20;

/** Fails within seconds where nothing that speaks HTTP/2 is at the address. A call could not tell that from slowness. */
export async function checkReachable(address: Address): Promise<void> {
  const session = connect(address.baseUrl);
  const hint = address.baseUrl.startsWith('https') ? 'Does it use TLS?' : 'If it uses TLS, add /;use_ssl=true.';
  const silence = `it did not answer as a gRPC server. ${hint}`;
  try {
    const signal = AbortSignal.timeout(GREETING_LIMIT_MS);
    const closed = once(session, 'close').then(() => Promise.reject(new Error(silence)));
    await Promise.race([once(session, 'remoteSettings', { signal }), closed]);
  } catch (error) {
    const { message, code = '', errors } = error as NodeJS.ErrnoException & { errors?: Error[] };
    const isSilent = /^(ABORT_ERR|ERR_HTTP2|ERR_SSL|ECONNRESET)/.test(code);
    throw connectionFailure(new Error(isSilent ? silence : (errors?.[0].message ?? message)), address);
  } finally {
    session.destroy();
  }
}

/** One connection to a Spark Connect server, made again when it breaks. While idle, it does not keep Node running. */
export class Channel {
  readonly address: Address;
  readonly client: Client<typeof SparkConnectService>;
  readonly #sessions: Http2SessionManager;

  constructor(address: Address) {
    const { baseUrl, token, headers } = address;
    const addHeaders: Interceptor = (next) => (request) => {
      for (const [name, value] of Object.entries(headers)) request.header.set(name, value);
      if (token) request.header.set('authorization', `Bearer ${token}`);
      return next(request);
    };
    const settings = { initialWindowSize: WINDOW_BYTES };
    this.address = address;
    this.#sessions = new Http2SessionManager(
      baseUrl,
      { pingIntervalMs: PING_INTERVAL_MS },
      { settings, maxSessionMemory: 256 },
    );
    const transport = createGrpcTransport({ baseUrl, sessionManager: this.#sessions, interceptors: [addHeaders] });
    this.client = createClient(SparkConnectService, transport);
  }

  close(): void {
    this.#sessions.abort();
  }
}
