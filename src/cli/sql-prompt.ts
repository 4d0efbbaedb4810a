import { createInterface } from 'node:readline';
import { tokenize } from '../parser/lexer.ts';
import { reportFailure } from './failures.ts';

const FIRST_LINE = 'faisca> ';
const NEXT_LINE = '      > ';

/** Whether the text ends in a semicolon that is in no string or comment. */
function isComplete(text: string): boolean {
  try {
    return tokenize(text).at(-2)?.key === ';';
  } catch {
    return false;
  }
}

/** Reads statements until Ctrl-D or `exit`. Ctrl-C cancels the running statement, or drops the one being typed. */
export async function prompt(run: (statements: string) => Promise<void>, cancel: () => void): Promise<void> {
  const lines = createInterface({ input: process.stdin, output: process.stdout, prompt: FIRST_LINE });
  let typed = '';
  let running = false;
  let open = true;
  const ask = (): void => {
    lines.setPrompt(typed ? NEXT_LINE : FIRST_LINE);
    if (open) lines.prompt();
  };
  lines.on('close', () => {
    open = false;
  });
  lines.on('SIGINT', () => {
    if (running) return cancel();
    typed = '';
    lines.write(null, { ctrl: true, name: 'e' });
    lines.write(null, { ctrl: true, name: 'u' });
    ask();
  });

  console.log('End a statement with a semicolon. Ctrl-C cancels it, and Ctrl-D leaves.');
  ask();
  for await (const line of lines) {
    if (!typed && /^\s*(exit|quit)\s*;?\s*$/i.test(line)) break;
    if (typed || line.trim()) typed += `${line}\n`;
    if (isComplete(typed)) {
      running = true;
      await run(typed).catch(reportFailure);
      [typed, running] = ['', false];
    }
    ask();
  }
  lines.close();
  process.exitCode = 0;
}
