/** An executor process: it runs the tasks that the driver sends, one at a time. */
import { closeSync } from 'node:fs';
import { Worker } from 'node:worker_threads';
import { disposeExecutorResources } from '../../closure/index.ts';
import { SparkError } from '../../core/errors.ts';
import { describeFailure } from '../../executor/failure.ts';
import { addLocalFiles } from '../../executor/spark-files.ts';
import type { Block, StageProgram } from '../../executor/stage.ts';
import { runTask } from '../../executor/task.ts';
import { BlockCache } from './block-cache.ts';
import { type BlockList, LostBlocks, OutputWriter, readBlocks } from './block-files.ts';
import type { ExecutorArguments, Reply, Request, TaskRequest } from './messages.ts';
import { removeFolder } from './scratch.ts';

const CACHE_SHARE = 0.3;

const setup: ExecutorArguments = JSON.parse(process.argv[2]);
const cache = new BlockCache(setup.memory * CACHE_SHARE);
let program: StageProgram;
let isBusy = false;

async function run(request: TaskRequest): Promise<Reply> {
  const { stageId, partition, attempt, broadcasts } = request;
  program = request.program ?? program;
  addLocalFiles(request.files);
  const inputs = new Map(request.inputs.map((input) => [`${input.input}/${input.partition}`, input]));
  const writer = new OutputWriter(request.outputPath);
  const descriptors = new Set<number>();
  // Noted here, since the user's function may catch the error and carry on with part of its input.
  let lost: LostBlocks | undefined;

  function* read(lists: readonly BlockList[], keep: boolean): Generator<Block> {
    try {
      for (const list of lists) yield* (keep && 'path' in list && cache.get(list)) || readBlocks(list, descriptors);
    } catch (error) {
      if (error instanceof LostBlocks) lost = error;
      throw error;
    }
  }

  try {
    const outcome = await runTask(program, {
      ...setup,
      stageId,
      partition,
      attempt,
      read(input, source) {
        const { lists, keep } = inputs.get(`${input}/${source}`)!;
        return read(lists, keep);
      },
      write: (target, block) => writer.write(target, block),
      broadcast: (id) => [...read([broadcasts.get(id)!], false)][0],
    });
    if (lost) throw lost;
    return { kind: 'done', output: writer.finish(), ...outcome };
  } catch (error) {
    writer.discard();
    return lost ? { kind: 'lostInput', path: lost.path } : { kind: 'failed', failure: describeFailure(error) };
  } finally {
    for (const descriptor of descriptors) closeSync(descriptor);
    descriptors.clear();
  }
}

function reply(message: Reply): void {
  isBusy = false;
  process.channel?.ref();
  // If the driver is gone, there is nobody to tell.
  process.send!(message, () => {});
}

async function stop(): Promise<void> {
  await disposeExecutorResources();
  process.exit(0);
}

function fail(error: unknown): void {
  if (isBusy) reply({ kind: 'failed', failure: describeFailure(error), fatal: true });
  else console.error('An executor met an error after its task had ended:', error);
}

process.on('message', (request: Request) => {
  if (request.kind === 'stop') void stop();
  else if (request.kind === 'forget') for (const path of request.paths) cache.forget(path);
  else {
    isBusy = true;
    // With the channel out of the count, `beforeExit` tells that the task waits for something that cannot happen.
    process.channel?.unref();
    void run(request).then(reply);
  }
});
process.on('uncaughtException', fail);
process.on('beforeExit', () => {
  if (isBusy) fail(new SparkError('TASK_NEVER_SETTLED', 'A task waits for a promise that nothing can settle.'));
});
process.on('disconnect', () => {
  removeFolder(setup.scratchDirectory);
  void stop();
});
// A terminal sends these to the whole process group. The driver decides, and its end is then cleaned up after.
for (const signal of ['SIGINT', 'SIGHUP']) process.on(signal, () => {});

new Worker(new URL(import.meta.resolve('#dist/embedded/scheduler/watchdog.entry.js')), {
  workerData: setup,
  execArgv: [],
}).unref();
