/** The record of this process: one store, one page and one event log, for as long as a session holds them. */
import { randomBytes } from 'node:crypto';
import { basename } from 'node:path';
import type { ApplicationHold } from '../api/session/monitoring.ts';
import { onEngineEvent } from '../core/events.ts';
import { redacted } from '../core/secrets.ts';
import { type Settings, settingKind } from '../core/settings.ts';
import { EVENT_LOG_DIR, EventLogWriter } from './event-log.ts';
import { type RecordedEvent, recorded } from './records.ts';
import type { Applications } from './rest.ts';
import { type PageServer, servePage } from './server.ts';
import { Store } from './store.ts';

const portSetting = settingKind('a port from 0 to 65535', (text) =>
  /^\d+$/.test(text) && Number(text) <= 65_535 ? Number(text) : undefined,
);
const UI_PORT = portSetting('spark.ui.port', '4040');

class Application implements Applications {
  readonly live: Store;
  holders = 0;
  readonly #settings: Settings;
  readonly #stopListening = onEngineEvent((event) => this.#record(recorded(event)));
  #server?: Promise<PageServer>;
  #log?: EventLogWriter;

  constructor(settings: Settings) {
    this.#settings = settings;
    this.live = new Store({
      kind: 'applicationStart',
      time: Date.now(),
      id: `app-${Date.now()}-${randomBytes(3).toString('hex')}`,
      name: settings.get('spark.app.name') ?? basename(process.argv[1] ?? 'faisca'),
      master: (settings.get('spark.remote') ?? settings.get('spark.master') ?? '').replace(/\/?;.*/s, ''),
      nodeVersion: process.version,
    });
  }

  async list(): Promise<Store['info'][]> {
    return [this.live.info];
  }

  async open(id: string): Promise<Store | undefined> {
    this.#noteSettings();
    return id === this.live.start.id ? this.live : undefined;
  }

  async servePage(settings: Settings): Promise<string> {
    this.#server ??= servePage(this, settings.read(UI_PORT)).then((server) => {
      if (process.stderr.isTTY) console.error(`Monitoring page: ${server.url}`);
      return server;
    });
    return (await this.#server).url;
  }

  keepEventLog(settings: Settings): void {
    if (this.#log) return;
    this.#log = new EventLogWriter(settings.read(EVENT_LOG_DIR), this.live.start);
    this.live.settings = [];
    this.#noteSettings();
    process.once('exit', this.#endLog);
  }

  async close(): Promise<void> {
    this.#stopListening();
    process.off('exit', this.#endLog);
    this.#endLog();
    (await this.#server?.catch(() => undefined))?.close();
  }

  readonly #endLog = (): void => {
    this.#noteSettings();
    this.#record({ kind: 'applicationEnd', time: Date.now() });
    this.#log?.close();
  };

  #noteSettings(): void {
    const entries = redacted(this.#settings.entries());
    if (String(entries) !== String(this.live.settings)) this.#record({ kind: 'settings', time: Date.now(), entries });
  }

  #record(event: RecordedEvent): void {
    this.live.apply(event);
    this.#log?.write(event);
  }
}

let current: Application | undefined;

export function holdApplication(settings: Settings): ApplicationHold {
  current ??= new Application(settings);
  const application = current;
  application.holders++;
  return {
    servePage: () => application.servePage(settings),
    keepEventLog: () => application.keepEventLog(settings),
    release: async () => {
      if (--application.holders > 0) return;
      current = undefined;
      await application.close();
    },
  };
}
