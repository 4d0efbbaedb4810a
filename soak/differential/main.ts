/** Runs random queries over awkward values on the embedded engine and on Spark, and prints where they differ. */
import { parseArgs } from 'node:util';
import { SparkSession } from 'faisca';
import { Answerer } from '../../conformance/answer.ts';
import type { Answer, Case } from '../../conformance/cases.ts';
import { judge } from '../../conformance/judge.ts';
import { printDetails, Tally } from '../../conformance/report.ts';
import type { Definition } from '../../src/functions/definition.ts';
import { families } from '../../src/functions/registry.ts';
import { Generator } from './generator.ts';

const USAGE = `Usage: npm run differential -- (--remote sc://HOST:PORT | --print) [options]
  --remote URL    the Spark Connect server to compare with
  --print         print the cases as JSON lines instead, to record Spark's answers for \`npm run conformance\`
  --count N       how many cases (1000); the functions take turns
  --seed N        the same seed gives the same cases (1)
  --only a,b      only these families or functions; "cast" is a family too
  --no-ansi       with spark.sql.ansi.enabled off`;

const { values: options } = parseArgs({
  options: {
    remote: { type: 'string' },
    print: { type: 'boolean', default: false },
    count: { type: 'string', default: '1000' },
    seed: { type: 'string', default: '1' },
    only: { type: 'string' },
    'no-ansi': { type: 'boolean', default: false },
  },
});

/** Their answers depend on chance, the clock, the machine or the partitioning, or they allocate as much as they are told. */
const INCOMPARABLE =
  /^(rand|uniform|uuid|shuffle|current_|now$|localtimestamp|curdate|version|spark_partition|monotonically|input_file|session_user|user$|aes_encrypt|histogram_numeric)/;
/** Names that Spark's SQL does not have, or has only in FROM. */
const INTERNAL =
  /^(product$|varchar_checked|get_item|get_field|time_windows|session_bounds|json_tuple_rows|variant_(members|explode)|timestamp_(add|diff))/;
/** A huge count makes either engine run out of memory. */
const SIZED = /\b(repeat|space|[lr]pad|array_repeat|array_insert|sequence|format_number|stack|window)\(/;
const HUGE = /\d{6}|e\d|Infinity/;
const ATTEMPTS = 40;
const SECONDS = 30;
/** The share of the cases that are kept though the embedded engine refuses them. */
const FAILING_SHARE = 0.15;

type Subject = readonly [topic: string, definition: Definition | undefined];

function subjects(): Subject[] {
  const wanted = options.only?.split(',');
  const functions = Object.entries(families()).flatMap(([family, definitions]) =>
    definitions
      .filter(({ name }) => !INCOMPARABLE.test(name) && !INTERNAL.test(name))
      .map((definition) => ({ ...definition, aliases: definition.aliases?.filter((alias) => !INTERNAL.test(alias)) }))
      .map((definition): Subject => [`${family}/${definition.name}`, definition]),
  );
  const casts = Array.from({ length: 20 }, (): Subject => ['cast/cast', undefined]);
  return [...functions, ...casts].filter(
    ([topic]) => !wanted || topic.split('/').some((part) => wanted.includes(part)),
  );
}

function isFault(answer: Answer): boolean {
  return 'error' in answer && ['INTERNAL_ERROR', 'CRASH'].includes(answer.error);
}

const setup = options['no-ansi'] ? ['SET spark.sql.ansi.enabled = false'] : [];
const generator = new Generator(BigInt(options.seed));

/** Most random calls are ill-typed, so it draws until the embedded engine has rows, or a fault of its own. */
async function draw(id: string, definition: Definition | undefined, embedded: Answerer): Promise<Case | undefined> {
  const mayFail = generator.chance(FAILING_SHARE);
  for (let attempt = 1; attempt <= ATTEMPTS; attempt++) {
    const { sql, expression } = generator.query(definition);
    if (SIZED.test(sql) && HUGE.test(sql)) continue;
    const answer = await embedded.answer({ id, setup, sql, error: '' });
    if (expression && 'columns' in answer) generator.remember(expression, answer.columns[1][1]);
    if (mayFail || 'columns' in answer || isFault(answer) || attempt === ATTEMPTS) return { id, setup, sql, ...answer };
  }
  return undefined;
}

const all = subjects();
if (all.length === 0 || options.print === Boolean(options.remote)) {
  console.error(USAGE);
  process.exit(2);
}
const embedded = new Answerer(await SparkSession.builder.master('local[1]').create(), SECONDS);
const spark = options.remote && new Answerer(await SparkSession.builder.remote(options.remote).create(), SECONDS);
const tally = new Tally();
for (let index = 0; index < Number(options.count); index++) {
  const [topic, definition] = all[index % all.length];
  const ours = await draw(`differential/${topic}/${index}`, definition, embedded);
  if (!ours) continue;
  const { id, sql } = ours;
  if (!spark) {
    console.log(JSON.stringify({ id, setup, sql }));
    continue;
  }
  const expected = { id, setup, sql, ...(await spark.answer(ours)) };
  const verdict = judge(expected, ours);
  tally.add(id, verdict.outcome);
  if (verdict.outcome !== 'passed') printDetails(expected, verdict);
  if (verdict.outcome === 'wrong') process.exitCode = 1;
}
await embedded.close();
if (spark) {
  await spark.close();
  tally.print();
}
