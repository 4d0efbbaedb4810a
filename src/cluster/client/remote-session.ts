import { setTimeout as sleep } from 'node:timers/promises';
import type { MessageInitShape } from '@bufbuild/protobuf';
import type { Origin } from '../../core/errors.ts';
import { integerSetting, type Settings } from '../../core/settings.ts';
import type {
  AnalyzePlanRequestSchema,
  AnalyzePlanResponse,
  ConfigRequest_OperationSchema,
  KeyValue,
} from '../../protocol/generated/base_pb.ts';
import type { Address } from './address.ts';
import { Channel } from './channel.ts';
import { isDisconnection, sparkFailure } from './failures.ts';

export interface RequestOptions {
  readonly signal?: AbortSignal;
  /** The places in the program that the request's labels stand for. */
  readonly origins?: ReadonlyMap<string, Origin>;
}

const RECONNECT_SECONDS = integerSetting('spark.faisca.cluster.reconnectSeconds', '60');
const FIRST_PAUSE_MS = 25;
const LONGEST_PAUSE_MS = 2000;
const FAREWELL_LIMIT_MS = 5000;
/** Spark ends a session, and its views, after an idle hour. */
const KEEP_ALIVE_MS = 600_000;

/** Paces the attempts to get through again after one loss of the connection. */
export class Backoff {
  readonly #deadline: number;
  #pause = FIRST_PAUSE_MS;

  constructor(settings: Settings) {
    this.#deadline = Date.now() + 1000 * settings.read(RECONNECT_SECONDS);
  }

  /** Waits for the next attempt, or throws the error where another attempt is of no use. */
  async after(error: unknown, signal: AbortSignal | undefined): Promise<void> {
    if (signal?.aborted || !isDisconnection(error) || Date.now() > this.#deadline) throw error;
    await sleep(this.#pause, undefined, { signal });
    this.#pause = Math.min(this.#pause * 2, LONGEST_PAUSE_MS);
  }
}

/** One session on a Spark Connect server, and the calls to it that have one answer. */
export class RemoteSession {
  readonly settings: Settings;
  /** Spark hands over what Python accumulators have gathered with whichever operation of the session ends next. */
  onPythonAccumulator: ((pickled: Uint8Array) => void) | undefined;
  readonly #channel: Channel;
  readonly #id: string;
  readonly #farewells = new Set<Promise<unknown>>();
  readonly #keepAlive: NodeJS.Timeout;
  /** Lets the server tell us that it has been restarted, instead of answering from an empty session. */
  #serverSideId: string | undefined;
  #isClosed = false;

  constructor(address: Address, settings: Settings) {
    this.settings = settings;
    this.#channel = new Channel(address);
    this.#id = address.sessionId ?? crypto.randomUUID();
    const touch = (): void => this.inBackground((options) => this.client.artifactStatus(this.identity, options));
    this.#keepAlive = setInterval(touch, KEEP_ALIVE_MS).unref();
  }

  get address(): Address {
    return this.#channel.address;
  }

  get client(): Channel['client'] {
    return this.#channel.client;
  }

  /** The fields that every request starts with. */
  get identity() {
    const { userId, userAgent: clientType } = this.address;
    return {
      sessionId: this.#id,
      userContext: { userId },
      clientType,
      clientObservedServerSideSessionId: this.#serverSideId,
    };
  }

  /** Makes a call that is safe to repeat, again while the connection is down. */
  async call<Reply extends { serverSideSessionId: string }>(
    send: (options: { signal?: AbortSignal }) => Promise<Reply>,
    options: RequestOptions = {},
  ): Promise<Reply> {
    try {
      for (let backoff: Backoff | undefined; ; ) {
        try {
          const reply = await send({ signal: options.signal });
          this.#serverSideId ??= reply.serverSideSessionId || undefined;
          return reply;
        } catch (error) {
          // A server that has never answered is a wrong address rather than a passing fault.
          if (!this.#serverSideId) throw error;
          backoff ??= new Backoff(this.settings);
          await backoff.after(error, options.signal);
        }
      }
    } catch (error) {
      throw await this.failure(error, options);
    }
  }

  async failure(error: unknown, { signal, origins }: RequestOptions): Promise<unknown> {
    if (signal?.aborted) return signal.reason;
    const details = (errorId: string) =>
      this.client.fetchErrorDetails({ ...this.identity, errorId }, { timeoutMs: FAREWELL_LIMIT_MS });
    return sparkFailure(error, { address: this.address, origins, details });
  }

  async analyze(
    analyze: MessageInitShape<typeof AnalyzePlanRequestSchema>['analyze'],
    options?: RequestOptions,
  ): Promise<AnalyzePlanResponse['result']> {
    return (await this.call((call) => this.client.analyzePlan({ ...this.identity, analyze }, call), options)).result;
  }

  async config(opType: MessageInitShape<typeof ConfigRequest_OperationSchema>['opType']): Promise<KeyValue[]> {
    return (await this.call((call) => this.client.config({ ...this.identity, operation: { opType } }, call))).pairs;
  }

  /** A call that only frees something on the server, which would free it by itself in time. Nobody waits for it. */
  inBackground(send: (options: { timeoutMs: number }) => Promise<unknown>): void {
    if (this.#isClosed) return;
    const done = send({ timeoutMs: FAREWELL_LIMIT_MS }).catch(() => {});
    this.#farewells.add(done);
    void done.then(() => this.#farewells.delete(done));
  }

  /** A session that the address names belongs to whoever made it, and stays. */
  async close(): Promise<void> {
    clearInterval(this.#keepAlive);
    await Promise.all(this.#farewells);
    if (this.#serverSideId && !this.address.sessionId) {
      const { clientObservedServerSideSessionId: _, ...identity } = this.identity;
      this.inBackground((options) => this.client.releaseSession(identity, options));
    }
    this.#isClosed = true;
    await Promise.all(this.#farewells);
    this.#channel.close();
  }
}
