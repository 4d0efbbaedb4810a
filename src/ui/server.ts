/** Serves the page, its JSON and its metrics, to this machine only. */
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer, type IncomingMessage, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { SparkError } from '../core/errors.ts';
import { prometheusText } from './metrics.ts';
import { type Applications, answer, BadRequest } from './rest.ts';

export interface PageServer {
  readonly url: string;
  close(): void;
}

type Reply = readonly [status: number, type: string, body: string | Buffer];

const ADDRESS = '127.0.0.1';
const PORTS_TO_TRY = 100;

const HEADERS = {
  'content-security-policy':
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
  'cross-origin-resource-policy': 'same-origin',
  'x-content-type-options': 'nosniff',
  'referrer-policy': 'no-referrer',
  'cache-control': 'no-store',
};

const FILES = new Map([
  ['/', ['index.html', 'text/html']],
  ['/app.js', ['app.js', 'text/javascript']],
  ['/style.css', ['style.css', 'text/css']],
  ['/icon.svg', ['icon.svg', 'image/svg+xml']],
]);

/** A site can point its own name at this machine, but cannot change the Host that the browser then sends. */
function isLocal({ headers: { host = '', origin } }: IncomingMessage): boolean {
  return (
    /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/i.test(host) && (origin === undefined || origin === `http://${host}`)
  );
}

async function replyTo(request: IncomingMessage, applications: Applications): Promise<Reply> {
  if (!isLocal(request))
    return [403, 'text/plain', 'Only requests from this machine, to 127.0.0.1 or localhost, are served.'];
  if (request.method !== 'GET' && request.method !== 'HEAD') return [405, 'text/plain', 'The page can only be read.'];
  const { pathname, searchParams } = new URL(`http://${ADDRESS}${request.url}`);
  const file = FILES.get(pathname);
  if (file) return [200, file[1], await readFile(new URL(import.meta.resolve(`#dist/ui/page/${file[0]}`)))];
  if (applications.live && /^\/metrics(\/prometheus)?\/?$/.test(pathname))
    return [200, 'text/plain; version=0.0.4', prometheusText(applications.live)];
  const json =
    pathname.startsWith('/api/v1/') && (await answer(applications, pathname.slice('/api/v1/'.length), searchParams));
  return json
    ? [200, 'application/json', json]
    : [404, 'text/plain', 'There is no such thing, or it is no longer kept.'];
}

async function listen(server: Server, first: number): Promise<void> {
  for (let port = first; ; port++) {
    try {
      await once(server.listen(port, ADDRESS), 'listening');
      return;
    } catch (cause) {
      if ((cause as NodeJS.ErrnoException).code === 'EADDRINUSE' && port < Math.min(first + PORTS_TO_TRY, 65_535))
        continue;
      throw new SparkError(
        'CANNOT_START_SERVER',
        `The monitoring page cannot listen on port ${port}: ${(cause as Error).message}`,
        { cause },
      );
    }
  }
}

/** Listens on `port` or the next free one. Unless it `keepsAlive`, neither it nor a browser holds the process up. */
export async function servePage(
  applications: Applications,
  port: number,
  { keepsAlive = false } = {},
): Promise<PageServer> {
  const server = createServer(async (request, response) => {
    const [status, type, body] = await replyTo(request, applications).catch(
      (error): Reply => [error instanceof BadRequest ? 400 : 500, 'text/plain', String(error.message)],
    );
    response.writeHead(status, { ...HEADERS, 'content-type': `${type}; charset=utf-8` }).end(body);
  });
  await listen(server, port);
  if (!keepsAlive) server.unref().on('connection', (socket) => socket.unref());
  return {
    url: `http://${ADDRESS}:${(server.address() as AddressInfo).port}`,
    close: () => server.close().closeAllConnections(),
  };
}
