/** What the two prompts share: input over several lines, history, completion and Ctrl-C. */
import { createInterface, type Interface } from 'node:readline';
import { pauseProgress } from '../ui/progress-bar.ts';
import { addToHistory, HISTORY_SIZE, readHistory } from './prompt-history.ts';

/** The words that may stand in place of `prefix`, which is the end of the line. */
export type Completions = [words: string[], prefix: string];

export interface Language {
  /** Names the history file. */
  readonly name: string;
  readonly greeting: string;
  /** `next` is the line after the text, where that has arrived already, as in a paste. */
  isComplete(text: string, next: string | undefined): boolean | Promise<boolean>;
  run(text: string, signal: AbortSignal): Promise<void>;
  /** `earlier` holds the lines of the same input before this one. */
  complete(line: string, earlier: string): Promise<Completions>;
  report(error: unknown): void;
}

const FIRST_LINE = 'faisca> ';
const NEXT_LINE = '      > ';

class Prompt {
  readonly #language: Language;
  readonly #isTerminal = Boolean(process.stdin.isTTY && process.stdout.isTTY);
  readonly #lines: Interface;
  readonly #waiting: string[] = [];
  #typed = '';
  #running?: AbortController;
  #isOpen = true;
  #wake = (): void => {};

  constructor(language: Language) {
    this.#language = language;
    this.#lines = createInterface({
      input: process.stdin,
      output: process.stdout,
      terminal: this.#isTerminal,
      history: this.#isTerminal ? readHistory(language.name) : [],
      historySize: HISTORY_SIZE,
      completer: (line: string, done: (error: null, completions: Completions) => void) => {
        language.complete(line, this.#typed).then(
          (found) => done(null, found),
          () => done(null, [[], '']),
        );
      },
    });
    this.#lines.on('line', (line) => {
      if (this.#isTerminal) addToHistory(language.name, line);
      this.#waiting.push(line);
      this.#wake();
    });
    this.#lines.on('close', () => {
      this.#isOpen = false;
      this.#wake();
    });
    this.#lines.on('SIGINT', () => this.#interrupt());
  }

  async run(): Promise<void> {
    if (this.#isTerminal) console.log(this.#language.greeting);
    for (let line = await this.#nextLine(); line !== undefined; line = await this.#nextLine()) {
      if (!this.#typed && /^\s*\.?(exit|quit)\s*;?\s*$/i.test(line)) break;
      if (!this.#typed && !line.trim()) continue;
      this.#typed += `${line}\n`;
      if (await this.#language.isComplete(this.#typed, this.#waiting[0])) await this.#runTyped();
    }
    if (!this.#isTerminal && this.#typed) await this.#runTyped();
    this.#lines.close();
    if (this.#isTerminal) process.exitCode = 0;
  }

  async #nextLine(): Promise<string | undefined> {
    if (this.#waiting.length === 0 && this.#isOpen) {
      this.#ask();
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
      });
    }
    return this.#waiting.shift();
  }

  /** Input from a pipe is a script, which stops at its first failure. */
  async #runTyped(): Promise<void> {
    const text = this.#typed;
    const running = new AbortController();
    [this.#typed, this.#running] = ['', running];
    try {
      pauseProgress(false);
      await this.#language.run(text, running.signal).finally(() => pauseProgress(true));
    } catch (error) {
      this.#waiting.length = 0;
      if (!this.#isTerminal) this.#lines.close();
      if (running.signal.aborted) console.error('Cancelled.');
      else this.#language.report(error);
    }
    this.#running = undefined;
  }

  #ask(): void {
    this.#lines.setPrompt(this.#typed ? NEXT_LINE : FIRST_LINE);
    if (this.#isTerminal) this.#lines.prompt(true);
  }

  #interrupt(): void {
    this.#waiting.length = 0;
    if (this.#running) {
      this.#running.abort();
      return;
    }
    this.#typed = '';
    this.#lines.write(null, { ctrl: true, name: 'e' });
    this.#lines.write(null, { ctrl: true, name: 'u' });
    this.#ask();
  }
}

/** Reads and runs input until Ctrl-D or `exit`. Ctrl-C cancels what runs, or drops what is being typed. */
export function prompt(language: Language): Promise<void> {
  return new Prompt(language).run();
}
