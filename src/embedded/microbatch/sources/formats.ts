import { notImplemented } from '../../../core/errors.ts';
import type { Read } from '../../../plan/plan.ts';
import { isFileFormat } from '../../files/formats.ts';
import type { Session } from '../../session.ts';
import { findStreamFormat } from '../stream-format.ts';
import { type SourceFormat, StreamRelation } from '../stream-relation.ts';
import { rate, rateMicroBatch } from './rate.ts';

async function sourceFormat(name: string, session: Session): Promise<SourceFormat | undefined> {
  if (name === 'rate') return rate;
  if (name === 'rate-micro-batch') return rateMicroBatch;
  if (name === 'socket') return (await import('./socket.ts')).socket;
  if (isFileFormat(name)) return (await import('./files.ts')).fileSource(session.host);
  return (await findStreamFormat(name, session))?.source;
}

export async function openStream(read: Read, session: Session): Promise<StreamRelation> {
  const format = await sourceFormat(read.format.toLowerCase(), session);
  if (!format) throw notImplemented(`Reading the format ${read.format} as a stream`);
  return new StreamRelation(read, format, await format.schema(read, session.settings));
}
