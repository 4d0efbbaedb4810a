import { once } from 'node:events';
import { connect, createServer, type Socket } from 'node:net';
import { createServer as createTlsServer, type TlsOptions } from 'node:tls';

/** Stands between a client and the Connect server. It can end TLS, and cut each connection after so many bytes. */
export async function startRelay(url: string, { tls, cutAfter = Infinity }: { tls?: TlsOptions; cutAfter?: number }) {
  const [, host, port, parameters] = /^sc:\/\/(.*?):(\d+)\/?(.*)$/.exec(url);
  const sockets = new Set<Socket>();
  const relay = { url: '', cuts: 0, bytes: 0, [Symbol.dispose]: () => {} };
  const forward = (client: Socket) => {
    const server = connect(Number(port), host);
    for (const [from, to] of [
      [client, server],
      [server, client],
    ]) {
      sockets.add(from.on('error', () => {}).on('close', () => to.destroy()));
      from.pipe(to);
    }
    server.on('data', (chunk) => {
      relay.bytes += chunk.length;
      if (server.bytesRead < cutAfter || client.destroyed) return;
      relay.cuts++;
      client.destroy();
    });
  };
  const listener = tls ? createTlsServer({ ...tls, ALPNProtocols: ['h2'] }, forward) : createServer(forward);
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  relay.url = `sc://127.0.0.1:${listener.address().port}/${parameters}`;
  relay[Symbol.dispose] = () => {
    listener.close();
    for (const socket of sockets) socket.destroy();
  };
  return relay;
}
