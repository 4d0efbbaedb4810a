import type { TableFormat } from '../../engine/table-format.ts';
import { describeHistory } from './history.ts';
import { DeltaLog } from './log.ts';
import { openTable } from './read.ts';
import { openSink } from './stream-sink.ts';
import { sourceFormat } from './stream-source.ts';
import { vacuum } from './vacuum.ts';
import { writeTable } from './write.ts';

export const delta: TableFormat = {
  open: openTable,
  write: writeTable,
  stream: (withHost) => ({ source: sourceFormat(withHost), sink: openSink }),
  history: async (path, limit, host) => describeHistory(await DeltaLog.at(path, host), limit),
  vacuum: async (path, { retainHours, dryRun }, host) => vacuum(await DeltaLog.at(path, host), retainHours, dryRun),
};
