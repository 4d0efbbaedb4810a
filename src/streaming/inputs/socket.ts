import { connect } from 'node:net';
import { setTimeout } from 'node:timers/promises';
import { SparkError } from '../../core/errors.ts';
import { LineSplitter } from '../../executor/lines.ts';
import type { Input } from './input.ts';
import { type Feed, receiverInput } from './receiver.ts';

const FIRST_PAUSE_MS = 50;
const LONGEST_PAUSE_MS = 2000;
const KEEP_ALIVE_MS = 30_000;
/** A peer that never ends its line must not fill the memory. */
const LONGEST_LINE = 64 << 20;

async function pushAll(lines: readonly string[], { push }: Feed): Promise<void> {
  for (const line of lines) {
    const room = push(line);
    if (room) await room;
  }
}

/** Reads one connection to its end. A line that a broken connection cut off is dropped. */
async function readConnection(host: string, port: number, feed: Feed, onData: () => void): Promise<void> {
  const socket = connect({ host, port, keepAlive: true, keepAliveInitialDelay: KEEP_ALIVE_MS });
  const close = (): void => void socket.destroy();
  const splitter = new LineSplitter(true);
  let unfinished = 0;
  feed.signal.addEventListener('abort', close);
  try {
    for await (const bytes of socket) {
      onData();
      const lines = splitter.push(bytes);
      unfinished = lines.length > 0 ? 0 : unfinished + bytes.length;
      if (unfinished > LONGEST_LINE) {
        throw new SparkError('LINE_TOO_LONG', `${host}:${port} sent a line of more than ${LONGEST_LINE} bytes.`);
      }
      await pushAll(lines, feed);
    }
    await pushAll(splitter.end(), feed);
  } finally {
    feed.signal.removeEventListener('abort', close);
  }
}

export function socketInput(host: string, port: number): Input<number> {
  return receiverInput('socketTextStream', async (feed) => {
    const { signal } = feed;
    for (let pause = FIRST_PAUSE_MS; !signal.aborted; pause = Math.min(2 * pause, LONGEST_PAUSE_MS)) {
      try {
        await readConnection(host, port, feed, () => {
          pause = FIRST_PAUSE_MS;
        });
      } catch (cause) {
        if (cause instanceof SparkError || signal.aborted) throw cause;
        const message = `Cannot read from ${host}:${port} (${(cause as NodeJS.ErrnoException).code}). Trying again.`;
        feed.warn(new SparkError('STREAM_SOURCE_UNAVAILABLE', message, { cause }));
      }
      await setTimeout(pause, undefined, { signal });
    }
  });
}
