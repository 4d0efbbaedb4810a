/**
 * Files, each batch exactly once. A batch is written to a hidden folder, then noted as done, and only then moved into
 * place. So any reader that lists the folder sees no row twice, and a restart finishes a move that was cut short.
 */
import { mkdir, readFile, rename, rm } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { SparkError } from '../../../core/errors.ts';
import { flushToDisk, writeAtomically } from '../../../engine/checkpoint/folder.ts';
import type { SinkContext, StreamSink } from '../../../engine/stream-source.ts';
import type { Plan } from '../../../plan/plan.ts';
import { ignoreMissing, isHidden, localPath, withFileErrors } from '../../files/paths.ts';
import { filesIn } from '../../files/write/commit.ts';
import { wrongMode } from '../operators/stream.ts';

const VERSION = 1;

async function lastDone(own: string): Promise<number> {
  const text = await readFile(join(own, 'done'), 'utf8').catch(ignoreMissing);
  const { version, batchId } = text === undefined ? { version: VERSION, batchId: -1 } : JSON.parse(text);
  if (version === VERSION) return batchId;
  throw new SparkError('INVALID_LOG_VERSION', `${own} has version ${version}, and this release reads ${VERSION}.`);
}

async function dataFiles(folder: string): Promise<string[]> {
  return ((await filesIn(folder).catch(ignoreMissing)) ?? []).filter((file) => !isHidden(basename(file)));
}

async function flushFolders(root: string, files: readonly string[]): Promise<void> {
  for (const folder of new Set(['.', ...files.map(dirname)])) await flushToDisk(join(root, folder));
}

async function publish(staged: string, target: string): Promise<void> {
  const files = await dataFiles(staged);
  for (const file of files) {
    await mkdir(dirname(join(target, file)), { recursive: true });
    await rename(join(staged, file), join(target, file));
  }
  await flushFolders(target, files);
  await rm(staged, { recursive: true, force: true });
}

export function fileSink(format: string, context: SinkContext): Promise<StreamSink> {
  const { outputMode, schema, partitionBy, engine, signal } = context;
  const { path, ...options } = context.options;
  if (outputMode !== 'append') throw wrongMode(outputMode, 'changes earlier rows, and files can only be added to.');
  if (path === undefined) throw new SparkError('INVALID_PATH', 'A stream of files needs a path: start(path).');
  const target = localPath(path);
  const own = join(target, '_faisca_streams', context.queryId);
  const stagingOf = (batchId: number): string => join(own, String(batchId));
  const stage = async (input: Plan, folder: string): Promise<void> => {
    await rm(folder, { recursive: true, force: true });
    const write = { input, format, options, partitionBy, target: { kind: 'path', path: folder } } as const;
    await engine.command({ kind: 'write', mode: 'error', ...write }, { signal });
  };

  return withFileErrors(async () => {
    await mkdir(own, { recursive: true });
    let done = await lastDone(own);
    await publish(stagingOf(done), target);
    // What the format cannot hold is refused now, rather than by the first batch.
    await stage({ kind: 'local', schema, batches: [] }, stagingOf(done + 1));
    await rm(stagingOf(done + 1), { recursive: true });
    return {
      description: `FileSink[${target}]`,
      addBatch: ({ id, count, plan }) =>
        withFileErrors(async () => {
          // The first batch leaves a file even with no rows, from which a reader can take the schema.
          if (id <= done || (count === 0 && id > 0)) return;
          const staged = stagingOf(id);
          await stage(plan, staged);
          const files = await dataFiles(staged);
          for (const file of files) await flushToDisk(join(staged, file));
          await flushFolders(staged, files);
          await writeAtomically(own, 'done', JSON.stringify({ version: VERSION, batchId: id }));
          done = id;
          await publish(staged, target);
        }),
    };
  });
}
