/** Both prompts in a real terminal: a tmux server of the test's own. */
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type TestContext, test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { folderWith } from '../../test/command.ts';
import { ROOT } from '../npm-project.ts';
import { debianProgram } from '../servers/server.ts';

const TMUX = debianProgram('tmux');
const ENDLESS = 'SELECT sum(hash(id)) FROM range(1000000000000)';
const AT_PROMPT = /faisca>\s*$/;

function terminal(t: TestContext, command: string, home = folderWith()) {
  const socket = join(folderWith(), 'tmux');
  const env = { ...process.env, HOME: home, SPARK_REMOTE: '' };
  const tmux = (...args: string[]) =>
    execFileSync(TMUX, ['-S', socket, '-f', '/dev/null', ...args], { env, cwd: home, encoding: 'utf8' });
  const faisca = [
    process.execPath,
    join(ROOT, 'dist/cli/main.js'),
    command,
    '--master',
    'local[1]',
    '-c',
    'spark.ui.port=0',
  ];
  tmux(
    'new-session',
    '-d',
    '-x',
    '150',
    '-y',
    '200',
    'sh',
    '-c',
    'trap : INT; "$@"; echo "left with $?"; read _',
    'sh',
    ...faisca,
  );
  t.after(() => tmux('kill-server'));
  const type = (text: string) => tmux('send-keys', '-l', '--', text.replace(/;$/, '\\;'));
  const press = (key: string) => tmux('send-keys', key);
  const sees = async (pattern: RegExp) => {
    const screen = () => tmux('capture-pane', '-p').trimEnd();
    for (const deadline = Date.now() + 60_000; !pattern.test(screen()) && Date.now() < deadline; )
      await setTimeout(100);
    assert.match(screen(), pattern);
  };
  const enter = async (line: string, answer: RegExp) => {
    type(line);
    press('Enter');
    await sees(answer);
  };
  return { type, press, sees, enter, home };
}

test('faisca sql: several lines, completion, Ctrl-C and history', async (t) => {
  const { type, press, sees, enter, home } = terminal(t, 'sql');
  await sees(AT_PROMPT);
  await enter('CREATE TEMP VIEW harbours AS', / {6}>$/);
  await enter("SELECT 'Porto' AS municipality;", AT_PROMPT);
  type('SELECT muni');
  press('Tab');
  await sees(/SELECT municipality$/);
  type(' FROM har');
  press('Tab');
  await sees(/FROM harbours$/);
  await enter(';', /\|Porto +\|.*faisca>$/s);

  await enter(`${ENDLESS};`, /Query \d+ \[ *\] 0% \d+ s/);
  press('C-c');
  await sees(/\);\nCancelled\.\nfaisca>$/);
  await enter('SELECT unfinished', / {6}>$/);
  press('C-c');
  await sees(AT_PROMPT);
  await enter("SET my.password='hunter2';", /redacted.*faisca>$/s);
  await enter('SELECT 6 * 7;', /\|42 +\|.*faisca>$/s);
  press('C-d');
  await sees(/left with 0/);

  assert.doesNotMatch(readFileSync(join(home, '.faisca/sql_history'), 'utf8'), /hunter2/);
  const again = terminal(t, 'sql', home);
  await again.sees(AT_PROMPT);
  again.press('Up');
  await again.sees(/faisca> SELECT 6 \* 7;$/);
});

test('faisca shell: the page, completion, closures, and Ctrl-C on a query, a job and a loop', async (t) => {
  const { type, press, sees, enter } = terminal(t, 'shell');
  await sees(/Monitoring page: http:\/\/127\.0\.0\.1:\d+.*faisca>$/s);
  await enter('const step: number = 20', /20\nfaisca>$/);
  type('sc.parall');
  press('Tab');
  await sees(/sc\.parallelize$/);
  await enter('([1, 2]).map((n) => n + step).collect()', /\[ 21, 22 \]\nfaisca>$/);

  await enter(`spark.sql('${ENDLESS}')`, /Query \d+ \[/);
  press('C-c');
  await sees(/'\)\nCancelled\.\nfaisca>$/);
  await enter('await sc.range(4).foreach(() => { for (;;); })', /Job \d+, stage \d+: 0\/1 tasks/);
  press('C-c');
  await sees(/\}\)\nCancelled\.\nfaisca>$/);
  await enter("console.log('loop', 1); for (;;);", /loop 1/);
  press('C-c');
  await sees(/loop 1\n.*Cancelled\.\nfaisca>$/);

  await enter('nope', /ReferenceError: nope is not defined\nfaisca>$/);
  await enter('spark.range(step, step + 1)', /\| 20\|.*faisca>$/s);
  await enter('sc.range(3).map((n) => n * step).sum()', /\n60\nfaisca>$/);
  await enter('exit', /left with 0/);
});
