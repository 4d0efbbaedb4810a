/** The main function of a contestant's process. */
import { readFileSync, writeFileSync } from 'node:fs';
import type { Cell, Job, JobResult, StepResult, Workload } from './workload.ts';

export async function compete(workload: Workload): Promise<void> {
  const job: Job = JSON.parse(readFileSync(process.argv[2], 'utf8'));
  const steps = await workload.contestants![job.contestant](job.input);
  const results = steps.map(({ name }): StepResult => ({ name, seconds: [] }));
  for (let round = 1; round <= job.rounds; round++) {
    for (const [index, step] of steps.entries()) {
      const result = results[index];
      if (result.error) continue;
      try {
        const start = performance.now();
        const value = await step.run();
        result.seconds.push((performance.now() - start) / 1000);
        if (round === job.rounds) result.answer = (await step.answer?.(value)) ?? { rows: [[value as Cell]] };
      } catch (error) {
        result.error = String(error);
      }
    }
  }
  const outcome: JobResult = { steps: results, peakBytes: process.resourceUsage().maxRSS * 1024 };
  writeFileSync(job.output, JSON.stringify(outcome));
}
