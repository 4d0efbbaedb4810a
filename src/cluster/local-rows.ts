import { create, toBinary } from '@bufbuild/protobuf';
import type { Local } from '../plan/plan.ts';
import { encodeArrow } from '../protocol/arrow.ts';
import { LocalRelationSchema } from '../protocol/generated/relations_pb.ts';
import { type RelationContent, relation } from '../protocol/messages.ts';
import { type Artifacts, contentHash } from './client/artifacts.ts';

/** More than this is uploaded once, instead of riding along in every request. */
const INLINE_BYTES = 1 << 20;

/** Rows that the driver holds, as relations. */
export class LocalRows {
  readonly #artifacts: Artifacts;
  readonly #encoded = new WeakMap<Local['batches'], RelationContent>();

  constructor(artifacts: Artifacts) {
    this.#artifacts = artifacts;
  }

  async encode({ schema, batches }: Pick<Local, 'schema' | 'batches'>): Promise<RelationContent> {
    const rows = batches.reduce((sum, batch) => sum + batch.length, 0);
    if (rows === 0) return { case: 'localRelation', value: { schema: schema.json() } };
    if (schema.fields.length === 0) {
      return { case: 'project', value: { input: relation({ case: 'range', value: { end: BigInt(rows), step: 1n } }) } };
    }
    if (!this.#encoded.has(batches))
      this.#encoded.set(batches, await this.#store(schema.json(), encodeArrow(schema, batches)));
    return this.#encoded.get(batches)!;
  }

  async #store(schema: string, data: Uint8Array): Promise<RelationContent> {
    const value = create(LocalRelationSchema, { schema, data });
    if (data.length <= INLINE_BYTES) return { case: 'localRelation', value };
    const bytes = toBinary(LocalRelationSchema, value);
    const hash = contentHash(bytes);
    await this.#artifacts.upload(`cache/${hash}`, bytes);
    return { case: 'cachedLocalRelation', value: { hash } };
  }
}
