/** Finds the sink that a query asks for. */

import { notImplemented, SparkError } from '../../../core/errors.ts';
import { isConnector } from '../../../engine/connector.ts';
import type { StreamSpec } from '../../../engine/stream.ts';
import type { SinkContext, StreamSink } from '../../../engine/stream-source.ts';
import { alias, column } from '../../../plan/build.ts';
import type { SaveMode } from '../../../plan/command.ts';
import type { Plan } from '../../../plan/plan.ts';
import type { TableEntry } from '../../catalog/entries.ts';
import { locationOf } from '../../catalog/stored-plans.ts';
import { isFileFormat } from '../../files/formats.ts';
import type { Session } from '../../session.ts';
import { wrongMode } from '../operators/stream.ts';
import { findStreamFormat } from '../stream-format.ts';
import { memorySink } from './memory.ts';

/** The sinks that may start afresh with each run, and so need no checkpoint of the user's. */
export const THROWAWAY_SINKS = new Set(['memory', 'console', 'noop', 'foreach', 'foreachbatch']);

function noRows({ schema }: SinkContext): Plan {
  return { kind: 'local', schema, batches: [] };
}

/** A format that has only a batch writer. Given `keys` it upserts, so that a batch that comes again changes nothing. */
async function writerSink(format: string, context: SinkContext): Promise<StreamSink> {
  const { outputMode, partitionBy, engine, signal } = context;
  const { path, ...options } = context.options;
  const hasKeys = options.keys !== undefined;
  if (outputMode === 'update' && !hasKeys)
    throw wrongMode(outputMode, `changes earlier rows, so ${format} needs the option keys to find them by.`);
  const write = (input: Plan, mode: SaveMode): Promise<unknown> =>
    engine.command(
      { kind: 'write', input, format, mode, options, partitionBy, target: { kind: 'path', path } },
      { signal },
    );
  const adding = hasKeys ? 'upsert' : 'append';
  // A target that cannot be reached, or does not fit, is refused now.
  await write(noRows(context), adding);
  return {
    description: format,
    async addBatch({ plan, count }) {
      if (outputMode === 'complete' && !hasKeys) await write(plan, 'overwrite');
      else if (count > 0) await write(plan, adding);
    },
  };
}

async function formatSink(format: string, context: SinkContext, session: Session): Promise<StreamSink> {
  if (isFileFormat(format)) return (await import('./files.ts')).fileSink(format, context);
  const own = (await findStreamFormat(format, session))?.sink;
  if (own) return own(context);
  if (isConnector(format)) return writerSink(format, context);
  throw notImplemented(`Writing the format ${format} as a stream`);
}

/** The columns by name, in the table's order and types. */
function fitted(input: Plan, { schema }: TableEntry, context: SinkContext): Plan {
  if (schema.fields.length !== context.schema.fields.length) {
    const message = `The table has the columns ${schema.fieldNames().join(', ')}, and the stream ${context.schema.fieldNames().join(', ')}.`;
    throw new SparkError('INSERT_COLUMN_ARITY_MISMATCH', message);
  }
  const select = schema.fields.map(({ name, dataType }) =>
    alias({ kind: 'cast', child: column(name), type: dataType, mode: 'ansi' }, name),
  );
  return { kind: 'project', input, select };
}

/** Creates the table if need be, and then writes where it keeps its rows. */
async function tableSink(
  format: string,
  name: readonly string[],
  context: SinkContext,
  session: Session,
): Promise<StreamSink> {
  const { catalog } = session;
  const { options, partitionBy, engine, signal } = context;
  if (THROWAWAY_SINKS.has(format)) throw new SparkError('INVALID_PARAMETER_VALUE', `The sink ${format} has no tables.`);
  if (!catalog.stored(name)) {
    const target = { kind: 'saveAsTable', name } as const;
    await engine.command(
      { kind: 'write', input: noRows(context), format, mode: 'error', options, partitionBy, target },
      { signal },
    );
  }
  const { id, entry } = catalog.stored(name)!;
  if (entry.kind === 'view') throw new SparkError('EXPECT_TABLE_NOT_VIEW.NO_ALTERNATIVE', `${id.name} is a view.`);
  const path = locationOf(catalog.warehouse, id, entry);
  const sink = await formatSink(
    entry.format.toLowerCase(),
    {
      ...context,
      schema: await engine.analyze(fitted(noRows(context), entry, context)),
      options: { ...entry.options, ...options, ...(path && { path }) },
      partitionBy: entry.partitionBy,
    },
    session,
  );
  return {
    description: sink.description,
    close: async () => sink.close?.(),
    addBatch(batch) {
      const plan = fitted(batch.plan, entry, context);
      async function* batches() {
        yield* (await engine.execute(plan, { signal })).batches;
      }
      return sink.addBatch({ ...batch, plan, batches });
    },
  };
}

export async function openSink(spec: StreamSpec, context: SinkContext, session: Session): Promise<StreamSink> {
  const { format, onBatch } = spec;
  if (spec.table) return tableSink(format, spec.table, context, session);
  if (onBatch) return { description: format, addBatch: ({ plan, id }) => onBatch(plan, id) };
  if (format === 'noop') return { description: 'noop', addBatch: async () => {} };
  return format === 'memory' ? memorySink(spec.name, context, session) : formatSink(format, context, session);
}
