/** The event log: a file of JSON lines, the first of which names the format and the application. */
import { closeSync, createReadStream, mkdirSync, openSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { SparkError } from '../core/errors.ts';
import { warn } from '../core/log.ts';
import { textSetting } from '../core/settings.ts';
import type { ApplicationStart, RecordedEvent } from './records.ts';

export const EVENT_LOG_DIR = textSetting('spark.eventLog.dir', 'spark-events');
export const LOG_SUFFIX = '.events.jsonl';

const FORMAT = 'faisca-event-log';
const VERSION = 1;
const FLUSH_MS = 1000;

export class EventLogWriter {
  #file: number | undefined;
  #lines: string[] = [];
  readonly #timer: NodeJS.Timeout;

  constructor(folder: string, start: ApplicationStart) {
    try {
      if (/^(?!file:)\w+:\/\//.test(folder)) throw new Error('it must be a folder of this machine');
      const path = folder.startsWith('file:') ? fileURLToPath(folder) : folder;
      mkdirSync(path, { recursive: true });
      this.#file = openSync(join(path, `${start.id}${LOG_SUFFIX}`), 'wx', 0o600);
    } catch (cause) {
      throw new SparkError(
        'CANNOT_WRITE_EVENT_LOG',
        `${EVENT_LOG_DIR.key} cannot hold the event log: ${(cause as Error).message}`,
        { cause },
      );
    }
    this.#lines.push(JSON.stringify({ format: FORMAT, version: VERSION, ...start }));
    this.#flush();
    this.#timer = setInterval(() => this.#flush(), FLUSH_MS).unref();
  }

  write(event: RecordedEvent): void {
    if (this.#file !== undefined && event.kind !== 'queryProgress') this.#lines.push(JSON.stringify(event));
  }

  close(): void {
    clearInterval(this.#timer);
    this.#flush();
    this.#closeFile();
  }

  #flush(): void {
    if (this.#file === undefined || this.#lines.length === 0) return;
    try {
      writeFileSync(this.#file, `${this.#lines.splice(0).join('\n')}\n`);
    } catch (error) {
      warn(`The event log stops here: ${(error as Error).message}`);
      this.#closeFile();
    }
  }

  #closeFile(): void {
    if (this.#file !== undefined) closeSync(this.#file);
    this.#file = undefined;
  }
}

function parseLine(line: string): (RecordedEvent & { format?: string; version?: number }) | undefined {
  try {
    const event = JSON.parse(line);
    return Number.isFinite(event.time) ? event : undefined;
  } catch {
    return undefined;
  }
}

/** The events of a log, from `applicationStart` on. A last line that a crash cut short is left out. */
export async function* readEventLog(path: string): AsyncGenerator<RecordedEvent> {
  const invalid = (why: string): SparkError => new SparkError('INVALID_EVENT_LOG', `'${path}' ${why}.`);
  const input = createReadStream(path);
  let [number, isCut] = [0, false];
  try {
    for await (const line of createInterface({ input })) {
      if (isCut) throw invalid(`is damaged at line ${number}`);
      const event = parseLine(line);
      if (++number === 1 && event?.format !== FORMAT) throw invalid('is not an event log');
      if (number === 1 && event?.version !== VERSION)
        throw invalid(`has version ${event?.version}, and this Faísca reads version ${VERSION}`);
      if (event) yield event;
      else isCut = true;
    }
    if (number === 0) throw invalid('is empty');
  } finally {
    input.destroy();
  }
}
