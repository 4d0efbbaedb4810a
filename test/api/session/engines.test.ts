import assert from 'node:assert/strict';
import { test } from 'node:test';
import { SUBMIT_SETTINGS, settingsFor } from '../../../src/api/session/engines.ts';

function chosen(program: Record<string, string>, submitted: Record<string, string>, variable: string) {
  process.env[SUBMIT_SETTINGS] = JSON.stringify(submitted);
  process.env.SPARK_REMOTE = variable;
  return Object.fromEntries(settingsFor(new Map(Object.entries(program))).entries());
}

const master = (value: string) => ({ 'spark.master': value });
const remote = (value: string) => ({ 'spark.remote': value });

test('a remote wins over any master, and the program over the command line', () => {
  assert.deepEqual(chosen(master('local'), remote('sc://a'), 'sc://c'), remote('sc://a'));
  assert.deepEqual(chosen(remote('sc://b'), remote('sc://a'), ''), remote('sc://b'));
  assert.deepEqual(chosen(master('local[1]'), master('local[2]'), ''), master('local[1]'));
});

test('SPARK_REMOTE counts only where no master is set', () => {
  assert.deepEqual(chosen({}, {}, 'sc://c'), remote('sc://c'));
  assert.deepEqual(chosen({}, master('local[2]'), 'sc://c'), master('local[2]'));
  assert.deepEqual(chosen({}, {}, ''), master('local[*]'));
});

test('a wrong address is named without its token', () => {
  assert.throws(
    () => chosen(remote('spark://host/;token=hunter2'), {}, ''),
    (error: Error) => !error.message.includes('hunter2'),
  );
});
