/** Prints the times of one workload, and finds what makes them void. */
import { disagreement } from './agreement.ts';
import type { JobResult, StepResult } from './workload.ts';

/** By contestant, with ours first. */
export type Results = ReadonlyMap<string, JobResult>;

function first({ seconds, error }: StepResult): number {
  return error ? Number.NaN : seconds[0];
}

/** The best of the rounds after the first. */
function warm(step: StepResult): number {
  return step.error || step.seconds.length === 1 ? first(step) : Math.min(...step.seconds.slice(1));
}

function duration(seconds: number): string {
  if (Number.isNaN(seconds)) return '-';
  return seconds < 1 ? `${(seconds * 1000).toFixed(1)} ms` : `${seconds.toFixed(2)} s`;
}

function ratio(theirs: number, ours: number): string {
  return Number.isFinite(theirs / ours) ? `${(theirs / ours).toFixed(2)}x` : '-';
}

/** A ratio is the peer's figure over ours, so above 1 we do better. */
export function printResults(results: Results): void {
  const names = [...results.keys()];
  const steps = results.get('faisca')!.steps.map(({ name }) => name);
  const lines: string[][] = [['', ...names, ...names.slice(1).map((name) => `${name}/faisca`)]];
  const add = (label: string, figure: (result: JobResult) => number, format = duration): void => {
    const [ours, ...theirs] = [...results.values()].map(figure);
    lines.push([label, format(ours), ...theirs.map(format), ...theirs.map((value) => ratio(value, ours))]);
  };
  const total = (time: (step: StepResult) => number, wanted: readonly string[]) => (result: JobResult) =>
    wanted.reduce((sum, name) => {
      const step = result.steps.find((candidate) => candidate.name === name);
      return sum + (step ? time(step) : Number.NaN);
    }, 0);
  for (const name of steps) add(name, total(warm, [name]));
  if (steps.length > 1) add('total', total(warm, steps));
  add('first round', total(first, steps));
  add(
    'peak memory',
    ({ peakBytes }) => peakBytes,
    (bytes) => `${Math.round(bytes / 2 ** 20)} MB`,
  );
  const width = Math.max(...lines.map(([label]) => label.length));
  for (const [label, ...cells] of lines)
    console.log(`  ${label.padEnd(width)}${cells.map((cell) => cell.padStart(16)).join('')}`);
}

/** The steps that failed, and the answers that differ from ours. */
export function problems(results: Results): string[] {
  const ours = new Map(results.get('faisca')!.steps.map((step) => [step.name, step.answer]));
  return [...results].flatMap(([contestant, { steps }]) =>
    steps.flatMap(({ name, answer, error }) => {
      if (error) return [`${name}: ${contestant} failed: ${error.slice(0, 400)}`];
      const difference = contestant !== 'faisca' && ours.get(name) && disagreement(answer!, ours.get(name)!);
      return difference ? [`${name}: ${contestant} disagrees: ${difference}`] : [];
    }),
  );
}
