/** Decides what watches a session. The entry point supplies the page and the bar, which load only when they are on. */
import { onEngineEvent } from '../../core/events.ts';
import { setLogLevel, warn } from '../../core/log.ts';
import { booleanSetting, type Settings } from '../../core/settings.ts';
import { type SparkListener, tellListener } from './listener.ts';

export const UI_ENABLED = booleanSetting('spark.ui.enabled', 'false');
const EVENT_LOG_ENABLED = booleanSetting('spark.eventLog.enabled', 'false');
const SHOW_PROGRESS = booleanSetting('spark.ui.showConsoleProgress', 'true');

/** A session's share in the record of its process. */
export interface ApplicationHold {
  /** Starts the page if it is not up, and gives its address. */
  servePage(): Promise<string>;
  keepEventLog(): void;
  release(): Promise<void>;
}

export const monitors: {
  application?: () => Promise<{ holdApplication(settings: Settings): ApplicationHold }>;
  progressBar?: () => Promise<{ showProgress(): () => void }>;
} = {};

export class Monitoring {
  readonly #settings: Settings;
  readonly #parent: Monitoring | undefined;
  readonly #listeners = new Map<SparkListener, () => void>();
  #hold?: Promise<ApplicationHold>;
  #hideProgress?: () => void;
  #url: string | null = null;
  #isStopped = false;

  constructor(settings: Settings, parent?: Monitoring) {
    this.#settings = settings;
    this.#parent = parent;
  }

  get url(): string | null {
    return this.#url ?? this.#parent?.url ?? null;
  }

  async start(): Promise<void> {
    const settings = this.#settings;
    const level = settings.get('spark.log.level');
    if (level !== undefined) setLogLevel(level);
    if (settings.read(EVENT_LOG_ENABLED)) (await this.#application()).keepEventLog();
    if (settings.read(UI_ENABLED)) await this.#servePage();
    if (settings.read(SHOW_PROGRESS) && process.stderr.isTTY && process.env.TERM !== 'dumb')
      this.#hideProgress = (await monitors.progressBar!()).showProgress();
  }

  /** A stream turns the page on, unless a setting says otherwise. It runs all the same where the page cannot. */
  async startForStream(): Promise<void> {
    if (this.url || this.#isStopped || (this.#settings.has(UI_ENABLED.key) && !this.#settings.read(UI_ENABLED))) return;
    await this.#servePage().catch((error) => warn(error.message));
  }

  addListener(listener: SparkListener): void {
    if (this.#listeners.has(listener) || this.#isStopped) return;
    const details = Boolean(listener.onQueryStart ?? listener.onQueryEnd ?? listener.onOtherEvent);
    this.#listeners.set(
      listener,
      onEngineEvent((event) => tellListener(listener, event), { details }),
    );
  }

  removeListener(listener: SparkListener): void {
    this.#listeners.get(listener)?.();
    this.#listeners.delete(listener);
  }

  async stop(): Promise<void> {
    if (this.#isStopped) return;
    this.#isStopped = true;
    this.#url = null;
    this.#hideProgress?.();
    for (const listener of this.#listeners.keys()) this.removeListener(listener);
    await (await this.#hold)?.release();
  }

  async #servePage(): Promise<void> {
    this.#url = await (await this.#application()).servePage();
  }

  #application(): Promise<ApplicationHold> {
    this.#hold ??= monitors.application!().then(({ holdApplication }) => holdApplication(this.#settings));
    return this.#hold;
  }
}
