import assert from 'node:assert/strict';
import { exec, execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { readFile } from 'node:fs';
import { Socket } from 'node:net';
import * as path from 'node:path';
import { env } from 'node:process';
import { test } from 'node:test';
import { promisify } from 'node:util';
import { parse } from 'acorn';
import fc from 'fast-check';
import { Packr } from 'msgpackr';
import { capture, perExecutor, revive, reviveSync, TRAVEL, travelAs } from '../../src/closure/index.ts';

/** Calls the function in a process that has seen none of this file's classes. */
const callElsewhere = (fn) => {
  const program = `import { readFileSync } from 'node:fs';
    import { capture, revive } from '${import.meta.resolve('../../src/closure/index.ts')}';
    process.stdout.write(capture((await revive(readFileSync(0)))()));`;
  const flags = ['--import', 'tsx', '--input-type=module', '-e', program];
  return reviveSync(execFileSync(process.execPath, flags, { input: capture(fn) }));
};
const copy = async <T>(value: T) => (await revive(capture(value))) as T;
const logged = (inner) => (x) => inner(x);
const refuses = (value: unknown, message: RegExp) =>
  assert.throws(() => capture(value), { condition: 'TASK_NOT_SERIALIZABLE', message });

test('variables are copied as they are at the capture', async () => {
  let limit = 1;
  const bytes = capture((x) => x > limit);
  limit = 100;
  assert.equal(((await revive(bytes)) as (x: number) => boolean)(2), true);
});

test('any data comes back equal', async () => {
  const options = { withBigInt: true, withDate: true, withMap: true, withSet: true, withTypedArray: true };
  const anything = fc.anything({ ...options, withNullPrototype: true, withBoxedValues: true });
  await fc.assert(
    fc.asyncProperty(anything, async (value) => {
      const [alone, [beside]] = [await copy(value), await copy([value, () => 1])];
      assert.ok(fc.stringify(alone) === fc.stringify(value) && fc.stringify(beside) === fc.stringify(value));
    }),
    { seed: 1 },
  );
});

test('identity, cycles, shared buffers and long chains survive', async () => {
  const shared = { n: 1 };
  const ring = { shared, again: shared, self: {} };
  ring.self = ring;
  const floats = new Float64Array([1]);
  let chain = null;
  for (let i = 0; i < 20_000; i++) chain = { next: chain };
  const got = await copy({ ring, floats, words: new Uint32Array(floats.buffer), chain });
  assert.ok(got.ring.self === got.ring && got.ring.shared === got.ring.again);
  assert.equal(got.floats.buffer, got.words.buffer);
  let length = 0;
  for (let link = got.chain; link; link = link.next) length++;
  assert.equal(length, 20_000);
});

test('helpers, recursion, generators and templates work', async () => {
  const isEven = (n) => n === 0 || isOdd(n - 1);
  const isOdd = (n) => n !== 0 && isEven(n - 1);
  function* upTo(n) {
    for (let i = 0; i < n; i++)
      yield `${i}:${isEven(i)}
`;
  }
  assert.deepEqual((await copy((n) => [...upTo(n)]))(2), ['0:true\n', '1:false\n']);
});

test('classes keep inheritance, statics, accessors and private fields, and run no code again', async () => {
  const log = [];
  class Shape {
    static count = log.push('defined');
    static #unit = 'cm';
    #name;
    constructor(name) {
      this.#name = name;
    }
    #label() {
      return `${this.#name} in ${Shape.#unit}`;
    }
    describe() {
      return this.#label();
    }
  }
  class Square extends Shape {
    side = 2;
    constructor() {
      super('square');
    }
    get area() {
      return this.side ** 2;
    }
    describe() {
      return `${super.describe()}: ${this.area}`;
    }
    *[Symbol.iterator]() {
      yield this.side;
    }
  }
  const square = Object.assign(new Square(), { side: 3 });
  const [returned, ...results] = callElsewhere(() => [
    new Square(),
    square.describe(),
    new Square().describe(),
    [...square],
    square instanceof Shape,
    JSON.stringify(new Square()),
    Square.count,
    log,
  ]);
  assert.ok(returned instanceof Square);
  assert.equal(returned.describe(), 'square in cm: 4');
  assert.deepEqual(results, ['square in cm: 9', 'square in cm: 4', [3], true, '{"side":2}', 1, ['defined']]);
});

test('an arrow keeps its own `this`, and takes only the members it uses', async () => {
  class Scaler {
    socket = new Socket();
    #offset = 1;
    constructor(factor) {
      this.factor = factor;
    }
    scale(x) {
      return x * this.factor + this.#offset;
    }
    arrow() {
      return ([x]) => this.scale(x);
    }
    ship(fn) {
      return copy(fn);
    }
  }
  assert.equal((await new Scaler(100).ship(new Scaler(2).arrow()))([5]), 11);
  const scaler = new Scaler(3);
  assert.equal((await copy(scaler.scale.bind(scaler, 2)))(), 7);
});

test('capturing never runs the function', () => {
  const calls = [];
  const owner = {
    calls,
    make() {
      return () => this.calls.push(1);
    },
  };
  capture(owner.make());
  assert.deepEqual(calls, []);
});

test('counters from one factory stay apart, and functions that share a variable still do', async () => {
  const counter = () => {
    let n = 0;
    return { next: () => ++n, read: () => ({ n }) };
  };
  const [a, b] = [counter(), counter()];
  const run = await copy(() => [a.next(), a.next(), b.next(), a.read(), b.read()]);
  assert.deepEqual(run(), [1, 2, 1, { n: 2 }, { n: 1 }]);
  assert.deepEqual(a.read(), { n: 0 });
});

test("assigning to the driver's variable is refused, in a helper too, but a lazy cache is not", async () => {
  let total = 0;
  const add = (x) => {
    total += x;
  };
  refuses((x) => (total += x), /`total` is a variable of the driver.*capture\.test\.ts:\d+.*accumulator/s);
  refuses((x) => add(x), /`add → total`/);
  assert.throws(() => capture(logged((x) => (total += x))), /`inner → total` is a variable of the driver/);
  assert.equal(total, 0);
  let pattern: RegExp | undefined;
  const matches = (text) => {
    pattern ??= /a/;
    return pattern.test(text);
  };
  assert.equal((await copy((text) => matches(text)))('a'), true);
});

test('a variable that is not initialised yet is refused, and an undefined one is not', async () => {
  refuses(() => late, /`late` is not initialised yet/);
  const late = 1;
  const missing = [].at(0);
  assert.equal((await copy(() => missing))(), undefined);
});

test('what holds resources is refused with its path and the fix', () => {
  const service = { db: { socket: new Socket() } };
  const save = (row) => [service, row];
  refuses((row) => save(row), /`save → service\.db\.socket` is an instance of Socket.*perExecutor/s);
  class Pool extends EventEmitter {}
  refuses(new Pool(), /instance of Pool/);
  refuses(createHash('md5'), /instance of Hash/);
  refuses(Promise.resolve(), /a promise/);
  refuses(new Proxy({}, {}), /Proxy/);
  refuses([1].values(), /Task not serializable/);
});

test('packages and built-ins go by reference', async () => {
  const { hasOwnProperty: has } = Object.prototype;
  const got = await copy({ parse, Packr, createHash, join: () => path.join, has, env: () => env, fc });
  assert.deepEqual(
    [got.parse, got.Packr, got.createHash, got.join(), got.has],
    [parse, Packr, createHash, path.join, has],
  );
  assert.ok(got.env() === process.env && got.fc === fc);
  assert.equal(await (await copy(async () => (await import('acorn')).parse))(), parse);
});

test('values of the platform are made again', async () => {
  class Failure extends RangeError {
    code = 7;
  }
  const got = await copy({
    read: promisify(readFile),
    exec: promisify(exec),
    url: new URL('https://example.com/a?b=1'),
    money: new Intl.NumberFormat('de-DE', { style: 'currency', currency: 'EUR' }),
    error: new Failure('bad', { cause: 1 }),
    bytes: Buffer.from('abc'),
  });
  assert.match(await got.read(import.meta.filename, 'utf8'), /^import/);
  assert.equal(got.exec, promisify(exec));
  assert.equal(got.url.searchParams.get('b'), '1');
  assert.equal(got.money.format(1234.5), '1.234,50\u00a0€');
  assert.ok(got.error instanceof RangeError);
  assert.deepEqual([got.error.message, got.error.code, got.error.cause], ['bad', 7, 1]);
  assert.equal(got.bytes.toString('hex'), '616263');
});

test('a weak map keeps the entries whose keys travel', async () => {
  const key = {};
  const secrets = new WeakMap([[key, 'kept']]);
  assert.equal((await copy(() => secrets.get(key)))(), 'kept');
});

test("a stack trace shows the user's file and line", async () => {
  const fail = (x: number): Error => {
    const doubled: number = x * 2;

    return new Error(String(doubled));
  };
  const place = (error) => /capture\.test\.ts:\d+:\d+/.exec(error.stack)[0];
  const expected = place(fail(1));
  const revived = await copy(fail);
  // An executor has no source map of this file to apply.
  process.setSourceMapsEnabled(false);
  const actual = place(revived(1));
  process.setSourceMapsEnabled(true);
  assert.equal(actual, expected);
});

test('a class says how it travels, or why not', async () => {
  const seen = new Set();
  const handle = {
    [TRAVEL](context) {
      context.add(this);
      return travelAs(20, (n) => ({ id: n + 1 }));
    },
  };
  const revived = await revive(capture(() => handle.id, { context: seen }));
  assert.deepEqual([revived(), seen.size], [21, 1]);
  const session = { [TRAVEL]: () => ({ refusal: 'a session' }) };
  refuses(() => session.sql(), /`session` is a session/);
});

test('perExecutor makes its value at the first use', async () => {
  const socket = perExecutor(() => new Socket());
  const run = await copy(() => socket.get());
  assert.ok(run() instanceof Socket);
  assert.equal(run(), run());
});
