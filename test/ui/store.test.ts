import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { maskSecrets } from '../../src/core/secrets.ts';
import { Store } from '../../src/ui/store.ts';

const newStore = () =>
  new Store({ kind: 'applicationStart', time: 0, id: 'app', name: '', master: '', nodeVersion: '' });

function runJob(store: Store, id: number, durations: readonly number[]) {
  const stage = { jobId: id, stageId: id, time: 0 };
  store.apply({ kind: 'jobStart', ...stage, description: 'count' });
  store.apply({ kind: 'stageStart', ...stage, name: 'map', tasks: durations.length, output: 'result' });
  for (const [partition, time] of durations.entries()) {
    const task = { ...stage, partition, attempt: 0, executorId: partition % 4 };
    store.apply({ kind: 'taskStart', ...task });
    store.apply({ kind: 'taskEnd', ...task, time, outcome: 'succeeded' });
  }
  store.apply({ kind: 'stageEnd', ...stage, outcome: 'succeeded' });
  store.apply({ kind: 'jobEnd', ...stage, outcome: 'succeeded' });
}

for (const jobs of [1, 200, 10_000]) {
  test(`100,000 tasks in ${jobs} jobs leave the store bounded, and all counted`, () => {
    const store = newStore();
    store.apply({ kind: 'jobStart', jobId: -1, time: 0, description: 'still running' });
    const durations = Array.from({ length: 100_000 / jobs }, (_, task) => (task === 3 ? 5000 : 10));
    for (let job = 0; job < jobs; job++) runJob(store, job, durations);
    const kept = [...store.stages.values()].flatMap(({ tasks }) => tasks.list());
    assert.ok(kept.length <= 20_000 && store.jobs.size <= 1000 && store.stages.size <= 1000);
    assert.equal(store.totals.task.succeeded, 100_000);
    assert.equal(store.jobs.get(-1)?.status, 'RUNNING');
    const { tasks } = store.stages.get(jobs - 1)!;
    assert.deepEqual(tasks.summary([0.5, 1]).duration, [10, 5000]);
    assert.ok(
      tasks.list().some(({ index }) => index === 3),
      'the straggler is kept',
    );
  });
}

test('a quantile is the true one, cut to two digits', () => {
  const property = fc.property(fc.array(fc.nat(1e6), { minLength: 1 }), fc.nat(99), (durations, percent) => {
    const store = newStore();
    runJob(store, 0, durations);
    const [found] = store.stages.get(0)!.tasks.summary([percent / 100]).duration;
    const exact = durations.toSorted((a, b) => a - b)[Math.floor((percent / 100) * durations.length)];
    assert.ok(found <= exact && found >= exact * 0.9);
  });
  fc.assert(property, { seed: 1 });
});

test('secrets in free text are masked, and the rest is left', () => {
  const secret = [
    "OPTIONS (user 'a', password 'hunter2')",
    "TBLPROPERTIES ('token' 'hunter2')",
    "map('password', 'hunter2')",
    'SET fs.secret.key = hunter2',
    '{"token": "hunter2"}',
    'mongodb://a:hunter2@db',
    "password='hunter2",
  ];
  for (const text of secret) assert.doesNotMatch(maskSecrets(text), /hunter2/);
  for (const text of ["Unexpected token '<' in JSON", "SELECT token, 'a' FROM tokens"])
    assert.equal(maskSecrets(text), text);
});
