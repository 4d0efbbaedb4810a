import { readFileSync } from 'node:fs';
import { getHeapStatistics } from 'node:v8';
import type { Batch } from '../../core/batch/batch.ts';
import type { Block, TaskHost } from '../../executor/stage.ts';
import { decodeArrow, encodeArrow } from '../../protocol/arrow.ts';
import { FRAME, type FrameLine } from './frames.ts';
import { type BlockRow, blockBatch, broadcastFile } from './work.ts';

const BLOCK_BATCH_BYTES = 1 << 20;
const MEMORY = getHeapStatistics().heap_size_limit;

/** How much of a task's input may wait in memory. The rest waits in a file. */
export const INPUT_ROOM = MEMORY / 5;

/** The input and output of one Spark task. */
export class Exchange {
  readonly partition: number;
  readonly #stageId: number;
  readonly #attempt: number;
  readonly #line: FrameLine;
  #rows: BlockRow[] = [];
  #bytes = 0;
  #sequence = 0;

  constructor(line: FrameLine, stageId: number, partition: number, attempt: number) {
    this.#line = line;
    this.#stageId = stageId;
    this.partition = partition;
    this.#attempt = attempt;
  }

  /** The process runs in the folder that holds the session's files. */
  host(partition: number): Omit<TaskHost, 'read' | 'write'> {
    const identity = { stageId: this.#stageId, partition, attempt: this.#attempt };
    const scratchDirectory = process.cwd();
    return { ...identity, memory: MEMORY, scratchDirectory, broadcast: (id) => readFileSync(broadcastFile(id)) };
  }

  async *input(): AsyncGenerator<Batch> {
    for (;;) {
      this.#line.send(FRAME.pull);
      const frame = await this.#line.receive();
      if (!frame) process.exit(1);
      if (frame.kind === FRAME.end) return;
      yield* decodeArrow(frame.body).batches;
    }
  }

  write(batch: Batch): void {
    if (batch.length > 0) this.#line.send(FRAME.batch, encodeArrow(batch.schema, [batch]));
  }

  /** Where the output has no room for accumulator updates, Spark carries them as those of a Python accumulator. */
  report(labelledUpdates: Block): void {
    this.#line.send(FRAME.updates, labelledUpdates);
  }

  writeBlock(partition: number, source: number, block: Block): void {
    this.#rows.push([partition, source, this.#sequence++, block]);
    this.#bytes += block.length;
    if (this.#bytes >= BLOCK_BATCH_BYTES) this.flush();
  }

  flush(): void {
    this.write(blockBatch(this.#rows));
    this.#rows = [];
    this.#bytes = 0;
  }
}
