/** Runs each contestant in a process of its own, and watches its memory. */
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { build } from 'esbuild';
import { pythonWith, SPARK_VERSION, sparkPython } from '../../scripts/python-env.js';
import { BENCH, CACHE } from './cache.ts';
import type { Job, JobResult } from './workload.ts';

const SAMPLE_MILLISECONDS = 500;

export type Command = readonly [program: string, script: string, ...args: string[]];

/** The workload as plain JavaScript, so that no TypeScript loader counts in its time or memory. */
export async function nodeCommand(workload: string): Promise<Command> {
  const outfile = join(CACHE, 'programs', `${workload}.mjs`);
  const contents = `import { compete } from './harness/contestant.ts';
    import workload from './workloads/${workload}.ts';
    await compete(workload);`;
  await build({
    stdin: { contents, resolveDir: BENCH },
    outfile,
    bundle: true,
    packages: 'external',
    platform: 'node',
    format: 'esm',
  });
  return [process.execPath, outfile];
}

export function pysparkCommand(program: string, contestant: string): Command {
  const sail = ['pysail', `pyspark-client==${SPARK_VERSION}`, 'pandas<3'];
  return [contestant === 'sail' ? pythonWith('sail', sail) : sparkPython(), join(BENCH, 'workloads', program)];
}

export function scalaCommand(program: string): Command {
  return [sparkPython(), join(BENCH, 'harness', 'scala_peer.py'), join(BENCH, 'workloads', program)];
}

/** The resident memory of a process and all its descendants: executors, or the JVM and its Python workers. */
async function treeBytes(root: number): Promise<number> {
  const { stdout } = await promisify(execFile)('ps', ['-A', '-o', 'pid=,ppid=,rss=']);
  const rows = stdout
    .trim()
    .split('\n')
    .map((line) => line.trim().split(/\s+/).map(Number));
  const total = (pid: number): number =>
    rows.reduce(
      (sum, [own, parent, kilobytes]) => sum + (own === pid ? kilobytes * 1024 : parent === pid ? total(own) : 0),
      0,
    );
  return total(root);
}

/** `seconds` is the life of the whole process. Its working folder is new, and goes with it. */
export async function runJob(
  [program, script, ...args]: Command,
  job: Omit<Job, 'output'>,
): Promise<JobResult & { seconds: number }> {
  mkdirSync(CACHE, { recursive: true });
  const folder = mkdtempSync(join(CACHE, 'run-'));
  const [jobFile, output] = [join(folder, 'job.json'), join(folder, 'result.json')];
  writeFileSync(jobFile, JSON.stringify({ ...job, output }));
  const python = { PYTHONPATH: join(BENCH, 'harness'), PYTHONDONTWRITEBYTECODE: '1', PYSPARK_PYTHON: program };
  const env = { ...process.env, TZ: 'UTC', ...(script.endsWith('.py') && python) };

  const start = performance.now();
  const child = spawn(program, [script, ...args, jobFile], { cwd: folder, env, stdio: ['ignore', 'inherit', 'pipe'] });
  let log = '';
  child.stderr.on('data', (chunk) => {
    log = (log + chunk).slice(-4000);
  });
  let sampled = 0;
  const sampler = setInterval(async () => {
    sampled = Math.max(await treeBytes(child.pid!), sampled);
  }, SAMPLE_MILLISECONDS);
  try {
    const [code, signal] = await once(child, 'exit');
    const seconds = (performance.now() - start) / 1000;
    if (code !== 0) throw new Error(`${job.contestant} ended with ${signal ?? `code ${code}`}:\n${log}`);
    const { steps, peakBytes }: JobResult = JSON.parse(readFileSync(output, 'utf8'));
    return { steps, seconds, peakBytes: Math.max(peakBytes, sampled) };
  } finally {
    clearInterval(sampler);
    rmSync(folder, { recursive: true, force: true });
  }
}
