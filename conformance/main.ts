/** Runs queries whose answers were recorded from Spark, and prints the outcomes by topic. */
import { parseArgs } from 'node:util';
import { SparkSession } from 'faisca';
import { Answerer } from './answer.ts';
import { readCases } from './cases.ts';
import { judge } from './judge.ts';
import { printDetails, Tally } from './report.ts';

const USAGE = `Usage: npm run conformance -- DIR [options]
  --only a,b      only the cases whose id contains one of these
  --show a,b      print the cases with these outcomes: wrong, misnamed, unsupported
  --timeout N     seconds for one case (30)
  --check         fail under the floors in conformance/floors.json
With SPARK_REMOTE set, the cases run on that cluster.`;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    only: { type: 'string', multiple: true, default: [] },
    show: { type: 'string', multiple: true, default: [] },
    timeout: { type: 'string', default: '30' },
    check: { type: 'boolean', default: false },
  },
});
const items = (lists: string[]): string[] => lists.flatMap((list) => list.split(','));

const cases = positionals.length === 1 ? readCases(positionals[0], items(values.only)) : [];
if (cases.length === 0) {
  console.error(positionals.length === 1 ? 'No case matches.' : USAGE);
  process.exit(2);
}

const shown = new Set(items(values.show));
const root = await SparkSession.builder.appName('conformance').getOrCreate();
const answerer = new Answerer(root, Number(values.timeout));
const tally = new Tally();
for (const recorded of cases) {
  const verdict = judge(recorded, await answerer.answer(recorded));
  tally.add(recorded.id, verdict.outcome);
  if (shown.has(verdict.outcome)) printDetails(recorded, verdict);
}
await answerer.close();
tally.print();

for (const shortfall of values.check ? tally.shortfalls() : []) {
  console.error(shortfall);
  process.exitCode = 1;
}
