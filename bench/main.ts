/** Runs workloads on Faísca and its peers, checks that the answers agree, and prints times, ratios and memory. */
import { availableParallelism, cpus } from 'node:os';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';
import { BENCH, filesIn } from './harness/cache.ts';
import { type Command, nodeCommand, pysparkCommand, runJob, scalaCommand } from './harness/processes.ts';
import { printResults, problems } from './harness/report.ts';
import type { JobResult, Workload } from './harness/workload.ts';

const files = filesIn(join(BENCH, 'workloads'), '.ts');

const USAGE = `Usage: npm run bench -- [workload…] [options]
  --scale N       the size of the data (1)
  --queries DIR   the folder with the 22 TPC-H queries, q01.sql and on
  --rounds N      how often each step runs; the best after the first counts (3)
  --peers a,b     only these peers, such as spark, scala or duckdb; "none" runs Faísca alone
Workloads: ${Object.keys(files).join(', ')}`;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    scale: { type: 'string', default: '1' },
    queries: { type: 'string' },
    rounds: { type: 'string', default: '3' },
    peers: { type: 'string' },
    help: { type: 'boolean' },
  },
});
const [scale, rounds] = [Number(values.scale), Number(values.rounds)];
if (
  values.help ||
  !(scale > 0) ||
  !Number.isInteger(rounds) ||
  rounds < 1 ||
  positionals.some((name) => !files[name])
) {
  console.error(USAGE);
  process.exit(values.help ? 0 : 2);
}

async function wholeProcess(command: Command, contestant: string, input: unknown): Promise<JobResult> {
  const runs = [];
  while (runs.length < rounds) runs.push(await runJob(command, { contestant, input, rounds: 1 }));
  const steps = [{ ...runs[0].steps[0], seconds: runs.map(({ seconds }) => seconds) }];
  return { steps, peakBytes: Math.max(...runs.map(({ peakBytes }) => peakBytes)) };
}

/** Gives what went wrong. */
async function run(name: string): Promise<string[]> {
  const workload: Workload = (await import(pathToFileURL(files[name]).href)).default;
  return contest(name, workload).finally(workload.finish);
}

async function contest(name: string, workload: Workload): Promise<string[]> {
  console.log(`\n${name}: ${workload.summary}`);
  const input = await workload.prepare({ scale, queries: values.queries && resolve(values.queries) });
  if (typeof input === 'string') {
    console.log(`  skipped: ${input}`);
    return [];
  }
  const peers = [
    ...(workload.contestants ? Object.keys(workload.contestants) : ['sail']),
    ...(workload.pyspark ? ['spark'] : []),
    ...(workload.scala ? ['scala'] : []),
  ].filter((peer) => peer !== 'faisca' && (values.peers?.split(',').includes(peer) ?? true));
  const node = await nodeCommand(name);
  const results = new Map<string, JobResult>();
  for (const contestant of ['faisca', ...peers]) {
    const command =
      contestant in (workload.contestants ?? {})
        ? node
        : contestant === 'scala'
          ? scalaCommand(workload.scala!)
          : pysparkCommand(workload.pyspark!, contestant);
    const result = workload.wholeProcess
      ? wholeProcess(command, contestant, input)
      : runJob(command, { contestant, input, rounds });
    results.set(contestant, await result);
  }
  printResults(results);
  const found = problems(results);
  if (found.length === 0 && peers.length > 0) console.log('  The answers agree.');
  return found;
}

console.log(`Scale ${scale}, ${availableParallelism()} cores of ${cpus()[0]?.model}, Node ${process.versions.node}`);
for (const name of positionals.length > 0 ? positionals : Object.keys(files)) {
  for (const problem of await run(name).catch((error) => [String(error)])) {
    console.log(`  PROBLEM ${problem}`);
    process.exitCode = 1;
  }
}
