/** One line on the terminal for whatever has run for over a second. */
import { type EngineEvent, onEngineEvent } from '../core/events.ts';

const SHOWN_AFTER_MS = 1000;
const REDRAW_MS = 200;
const BAR_WIDTH = 30;
const CLEAR_LINE = '\r\x1b[K';

let isPaused = false;
let isShown = false;

function clearLine(): void {
  if (isShown) process.stderr.write(CLEAR_LINE);
  isShown = false;
}

/** A prompt needs the line for itself, whatever still runs behind it. */
export function pauseProgress(pause: boolean): void {
  isPaused = pause;
  clearLine();
}

interface Work {
  readonly since: number;
  label: string;
  /** Unknown for a query that cannot tell how much it has to read. */
  fraction?: number;
}

function lineOf({ label, since, fraction }: Work, others: number): string {
  const filled = Math.round(Math.min(1, fraction ?? 0) * BAR_WIDTH);
  const bar = fraction === undefined ? '' : ` [${'='.repeat(filled).padEnd(BAR_WIDTH)}] ${Math.floor(fraction * 100)}%`;
  return `${label}${bar} ${Math.floor((Date.now() - since) / 1000)} s${others > 0 ? ` (and ${others} more)` : ''}`;
}

class ProgressBar {
  readonly #work = new Map<string, Work>();
  readonly #stages = new Map<number, { done: number; readonly tasks: number }>();
  /** A stream never ends, and its batches would flicker through its output. */
  readonly #streams = new Set<string>();
  #timer?: NodeJS.Timeout;
  #written = 0;

  hear(event: EngineEvent): void {
    switch (event.kind) {
      case 'jobStart':
        this.#begin(`job ${event.jobId}`, { since: event.time, label: `Job ${event.jobId}` });
        break;
      case 'stageStart':
        this.#stages.set(event.stageId, { done: 0, tasks: event.tasks });
        this.#advance(event, 0);
        break;
      case 'taskEnd':
        if (event.outcome === 'succeeded') this.#advance(event, 1);
        break;
      case 'stageEnd':
        this.#stages.delete(event.stageId);
        break;
      case 'jobEnd':
        this.#end(`job ${event.jobId}`);
        break;
      case 'queryStart':
        this.#begin(`query ${event.queryId}`, { since: event.time, label: `Query ${event.queryId}` });
        break;
      case 'queryProgress':
        Object.assign(this.#work.get(`query ${event.queryId}`) ?? {}, { fraction: event.fraction });
        break;
      case 'queryEnd':
        this.#end(`query ${event.queryId}`);
        break;
      case 'streamStart':
        this.#streams.add(event.streamId);
        break;
      case 'streamEnd':
        this.#streams.delete(event.streamId);
    }
  }

  stop(): void {
    clearInterval(this.#timer);
    this.#timer = undefined;
    clearLine();
  }

  #begin(key: string, work: Work): void {
    this.#work.set(key, work);
    this.#timer ??= setInterval(() => this.#draw(), REDRAW_MS).unref();
  }

  #advance({ jobId, stageId }: { jobId: number; stageId: number }, tasks: number): void {
    const [job, stage] = [this.#work.get(`job ${jobId}`), this.#stages.get(stageId)];
    if (!job || !stage) return;
    stage.done += tasks;
    job.label = `Job ${jobId}, stage ${stageId}: ${stage.done}/${stage.tasks} tasks`;
    job.fraction = stage.done / (stage.tasks || 1);
  }

  /** The program may print as soon as any work ends, so the line goes at once. */
  #end(key: string): void {
    this.#work.delete(key);
    if (this.#work.size === 0) this.stop();
    else clearLine();
  }

  #draw(): void {
    const written = process.stdout.isTTY ? process.stdout.bytesWritten : 0;
    const isPrinting = written !== this.#written;
    this.#written = written;
    const slow = [...this.#work.values()].filter(({ since }) => Date.now() - since >= SHOWN_AFTER_MS);
    if (isPaused || isPrinting || slow.length === 0 || this.#streams.size > 0) return;
    const line = lineOf(slow.at(-1)!, slow.length - 1).slice(0, (process.stderr.columns || 80) - 1);
    process.stderr.write(`${CLEAR_LINE}${line}\r`);
    isShown = true;
  }
}

let shared: { readonly stop: () => void; holders: number } | undefined;

function startBar(): () => void {
  const bar = new ProgressBar();
  const stopListening = onEngineEvent((event) => bar.hear(event), { details: false });
  return () => {
    stopListening();
    bar.stop();
  };
}

/** Shows the process's one bar, until every caller has called the function that it got. */
export function showProgress(): () => void {
  shared ??= { stop: startBar(), holders: 0 };
  const bar = shared;
  bar.holders++;
  return () => {
    if (--bar.holders > 0) return;
    bar.stop();
    shared = undefined;
  };
}
