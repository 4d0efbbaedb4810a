import { type StreamFormat, streamFormats } from '../../engine/stream-source.ts';
import { isTableFormat } from '../../engine/table-format.ts';
import type { Session } from '../session.ts';

/** A format beyond the engine's own, by its lower-case name. */
export async function findStreamFormat(name: string, session: Session): Promise<StreamFormat | undefined> {
  if (isTableFormat(name)) return (await import('../tables/host.ts')).streamFormatOf(name, session);
  return streamFormats.get(name)?.();
}
