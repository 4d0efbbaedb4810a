/** The applications of event logs, read when they are asked for. */
import { open, readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { LOG_SUFFIX, readEventLog } from './event-log.ts';
import type { ApplicationInfo } from './model.ts';
import type { ApplicationStart } from './records.ts';
import type { Applications } from './rest.ts';
import { Retained } from './retained.ts';
import { applicationInfo, Store } from './store.ts';

const OPEN_AT_ONCE = 8;
const TAIL_BYTES = 64;

async function replay(path: string): Promise<Store> {
  let store: Store | undefined;
  for await (const event of readEventLog(path)) {
    store ??= new Store(event as ApplicationStart);
    store.apply(event);
  }
  return store!;
}

/** From the first line and the last. */
async function describe(path: string): Promise<ApplicationInfo> {
  const events = readEventLog(path);
  const { value: start } = await events.next();
  await events.return(undefined);
  const file = await open(path);
  try {
    const { size, mtimeMs } = await file.stat();
    const { buffer } = await file.read(Buffer.alloc(TAIL_BYTES), 0, TAIL_BYTES, Math.max(0, size - TAIL_BYTES));
    const end = /"applicationEnd","time":(\d+)/.exec(buffer.toString());
    return applicationInfo(start, Math.round(end ? Number(end[1]) : mtimeMs), end !== null);
  } finally {
    await file.close();
  }
}

export class History implements Applications {
  readonly #source: string;
  readonly #paths = new Map<string, string>();
  readonly #reported = new Set<string>();
  readonly #open = new Retained<string, { size: number; store: Promise<Store> }>(OPEN_AT_ONCE, () => true);

  /** `source` is a log, or a folder of them. */
  constructor(source: string) {
    this.#source = source;
  }

  async list(): Promise<ApplicationInfo[]> {
    if ((await stat(this.#source)).isFile()) return [await this.#describe(this.#source)];
    const found: ApplicationInfo[] = [];
    for (const name of await readdir(this.#source)) {
      if (!name.endsWith(LOG_SUFFIX)) continue;
      try {
        found.push(await this.#describe(join(this.#source, name)));
      } catch (error) {
        if (!this.#reported.has(name)) console.error((error as Error).message);
        this.#reported.add(name);
      }
    }
    return found.sort((a, b) => b.attempts[0].startTime - a.attempts[0].startTime);
  }

  async open(id: string): Promise<Store | undefined> {
    if (!this.#paths.has(id)) await this.list();
    const path = this.#paths.get(id);
    if (!path) return undefined;
    const { size } = await stat(path);
    if (this.#open.get(id)?.size !== size) this.#open.add(id, { size, store: replay(path) });
    return this.#open.get(id)!.store;
  }

  async #describe(path: string): Promise<ApplicationInfo> {
    const info = await describe(path);
    this.#paths.set(info.id, path);
    return info;
  }
}
