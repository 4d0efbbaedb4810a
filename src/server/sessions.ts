/** The sessions of a server's clients: made at the first request, and closed on request or when left idle. */
import type { SparkSession } from '../api/session/spark-session.ts';
import { SparkError } from '../core/errors.ts';
import type { Settings } from '../core/settings.ts';
import { ClientSession } from './client-session.ts';
import { limitReached } from './failures.ts';
import { MAX_SESSIONS, SESSION_TIMEOUT } from './limits.ts';

export interface Addressed {
  readonly sessionId: string;
  readonly userContext?: { readonly userId: string };
  readonly clientObservedServerSideSessionId?: string;
}

const REMEMBERED_CLOSED = 1000;

const keyOf = ({ sessionId, userContext }: Addressed): string => `${sessionId} ${userContext?.userId ?? ''}`;

export class Sessions {
  readonly limits: Settings;
  readonly #root: SparkSession;
  readonly #innerUrl: () => Promise<string>;
  readonly #open = new Map<string, { readonly session: Promise<ClientSession>; readonly expiry: NodeJS.Timeout }>();
  readonly #closed = new Set<string>();

  constructor(root: SparkSession, innerUrl: () => Promise<string>) {
    this.#innerUrl = innerUrl;
    this.#root = root;
    this.limits = root.runtime.engine.settings;
  }

  async of(request: Addressed): Promise<ClientSession> {
    const entry = this.#open.get(keyOf(request)) ?? this.#create(request);
    entry.expiry.refresh();
    const session = await entry.session;
    const observed = request.clientObservedServerSideSessionId;
    if (observed && observed !== session.identity.serverSideSessionId) throw changed();
    return session;
  }

  /** With `allowReconnect`, the id may start a new session. */
  async release(request: Addressed, allowReconnect = false): Promise<ClientSession | undefined> {
    const key = keyOf(request);
    if (!allowReconnect && this.#open.has(key)) this.#closed.add(key);
    if (this.#closed.size > REMEMBERED_CLOSED) this.#closed.delete(this.#closed.values().next().value!);
    return this.#close(key);
  }

  async closeAll(): Promise<void> {
    await Promise.allSettled([...this.#open.keys()].map((key) => this.#close(key)));
    await this.#root.stop();
  }

  async #close(key: string): Promise<ClientSession | undefined> {
    const entry = this.#open.get(key);
    this.#open.delete(key);
    clearTimeout(entry?.expiry);
    const session = await entry?.session;
    await session?.close();
    return session;
  }

  #create({ sessionId, userContext, clientObservedServerSideSessionId }: Addressed) {
    const request = { sessionId, userContext };
    if (!/^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(sessionId)) {
      throw new SparkError('INVALID_HANDLE.FORMAT', 'The id of a session must be a UUID.');
    }
    if (this.#closed.has(keyOf(request))) {
      throw new SparkError(
        'INVALID_HANDLE.SESSION_CLOSED',
        'This session was stopped or has expired. Build a new one.',
      );
    }
    if (clientObservedServerSideSessionId) throw changed();
    const most = this.limits.read(MAX_SESSIONS);
    if (this.#open.size >= most) throw limitReached(`The server already has ${most} sessions.`, MAX_SESSIONS);
    const user = encodeURIComponent(userContext?.userId ?? '');
    const url = async (): Promise<string> => `${await this.#innerUrl()};session_id=${sessionId};user_id=${user}`;
    const session = this.#root.newSession().then((spark) => new ClientSession(sessionId, spark, this.limits, url));
    const expire = async (): Promise<unknown> => ((await session).isBusy ? expiry.refresh() : this.release(request));
    const expiry = setTimeout(() => expire().catch(console.error), this.limits.read(SESSION_TIMEOUT)).unref();
    this.#open.set(keyOf(request), { session, expiry });
    return { session, expiry };
  }
}

function changed(): SparkError {
  return new SparkError('INVALID_HANDLE.SESSION_CHANGED', 'The server has lost this session. Build a new one.');
}
