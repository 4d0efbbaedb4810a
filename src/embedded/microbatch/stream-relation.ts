import { expressionsOf, inputsOf, type Logical, subqueryOf } from '../../analyzer/logical.ts';
import { SparkError } from '../../core/errors.ts';
import type { StructType } from '../../core/types.ts';
import type { StreamFormat } from '../../engine/stream-source.ts';
import { find } from '../../functions/typed.ts';
import type { Read } from '../../plan/plan.ts';
import type { Relation } from '../relation.ts';

export type SourceFormat = NonNullable<StreamFormat['source']>;

/** Spark's one condition for what a stream, or a batch, cannot do. */
export function unsupported(message: string): SparkError {
  return new SparkError('_LEGACY_ERROR_TEMP_3102', message);
}

/** What `readStream` analyzes to. Each micro-batch puts its own rows in this one's place. */
export class StreamRelation implements Relation {
  readonly read: Read;
  readonly format: SourceFormat;
  readonly schema: StructType;
  readonly description: string;

  constructor(read: Read, format: SourceFormat, schema: StructType) {
    this.read = read;
    this.format = format;
    this.schema = schema;
    this.description = `streaming ${read.format.toLowerCase()}`;
  }

  async scan(): Promise<string> {
    throw unsupported('A query with a streaming source has no end to wait for. Run it with writeStream.start().');
  }
}

const streaming = new WeakMap<Logical, boolean>();

export function hasStreamInSubquery(node: Logical): boolean {
  return expressionsOf(node).some((value) =>
    find(value, (part) => part.kind === 'subquery' && isStreaming(subqueryOf(part).plan)),
  );
}

function readsStream(node: Logical): boolean {
  if (node.kind === 'scan') return node.source instanceof StreamRelation;
  if (node.kind === 'tableReference') return isStreaming(node.table.anchor.plan);
  return inputsOf(node).some(isStreaming) || hasStreamInSubquery(node);
}

export function isStreaming(node: Logical): boolean {
  if (!streaming.has(node)) streaming.set(node, readsStream(node));
  return streaming.get(node)!;
}
