/** `writeStream.start()` for a client. */

import { choiceArgument } from '../../api/dataframe/arguments.ts';
import { withOptions } from '../../api/session/options.ts';
import { consoleSink } from '../../api/stream/driver-sinks.ts';
import { triggerOf } from '../../api/stream/trigger.ts';
import { notImplemented } from '../../core/errors.ts';
import { PythonWorker } from '../../embedded/foreign/python/worker.ts';
import type { StreamSpec, Trigger } from '../../engine/stream.ts';
import { parseTableName } from '../../parser/index.ts';
import type { WriteStreamOperationStart } from '../../protocol/generated/commands_pb.ts';
import type { ClientSession } from '../client-session.ts';
import { codeOf } from '../decode/python.ts';
import type { Response } from '../operation.ts';
import type { Request } from '../request.ts';

function decodeTrigger({ trigger: { case: kind, value } }: WriteStreamOperationStart): Trigger {
  if (kind === 'once' || kind === 'availableNow') return { kind };
  return triggerOf(
    kind === 'continuousCheckpointInterval' ? { continuous: value } : { processingTime: value ?? '0 seconds' },
  );
}

interface PythonSink {
  readonly onBatch: StreamSpec['onBatch'];
  stop(): void;
}

/** The function keeps one worker for the life of the query, since it may hold state and may run queries itself. */
function pythonSink(
  session: ClientSession,
  { foreachBatch, foreachWriter }: WriteStreamOperationStart,
): PythonSink | undefined {
  const given = (foreachBatch ?? foreachWriter)?.function;
  if (!given) return undefined;
  if (given.case !== 'pythonFunction') throw notImplemented('A function written in Scala or Java');
  const code = codeOf(given.value, { shape: foreachBatch ? 'foreachBatch' : 'foreach' }, session);
  let worker: PythonWorker | undefined;
  return {
    async onBatch(rows, batchId) {
      const details = { remote: await session.innerUrl(), frameId: crypto.randomUUID(), batchId };
      worker ??= new PythonWorker();
      session.remoteFrames.set(details.frameId, rows);
      try {
        await worker.run({ code, details, nextInput: async () => undefined }).next();
      } finally {
        session.remoteFrames.delete(details.frameId);
      }
    },
    stop: () => worker?.stop(),
  };
}

export async function startQuery(
  request: Request,
  message: WriteStreamOperationStart,
): Promise<Response['responseType']> {
  const { session, engine } = request;
  if (message.clusteringColumnNames.length > 0) throw notImplemented('Writing with clusterBy');
  const { case: destination, value: target } = message.sinkDestination;
  const name = message.queryName || undefined;
  const sink = pythonSink(session, message);
  const format = sink ? 'foreachbatch' : message.format.toLowerCase() || 'parquet';
  const options = withOptions({}, { ...message.options, ...(destination === 'path' && { path: target }) });
  const print: StreamSpec['onBatch'] = async (rows, id) =>
    void (await consoleSink(options)(session.spark.frameAt(rows), id));
  const spec: StreamSpec = {
    input: await request.decode(message.input),
    name,
    format,
    options,
    partitionBy: message.partitioningColumnNames,
    outputMode: choiceArgument('outputMode', message.outputMode.toLowerCase() || 'append', [
      'append',
      'update',
      'complete',
    ]),
    trigger: decodeTrigger(message),
    table: destination === 'tableName' ? parseTableName(target) : undefined,
    onBatch: sink?.onBatch ?? (format === 'console' ? print : undefined),
  };
  const stream = await session.spark.runtime.enqueue(() => engine.startStream(spec));
  session.queries.add(stream, name);
  stream.ended.then(sink?.stop);
  const queryId = { id: stream.id, runId: stream.runId };
  const started = { ...queryId, name: name ?? null, timestamp: new Date().toISOString() };
  const queryStartedEventJson = session.queries.listenerCount('event') > 0 ? JSON.stringify(started) : undefined;
  return { case: 'writeStreamOperationStartResult', value: { queryId, name, queryStartedEventJson } };
}
