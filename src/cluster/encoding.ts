import { internalError } from '../core/errors.ts';
import { StructType } from '../core/types.ts';
import type { JobOptions } from '../engine/job.ts';
import type { UdfCall } from '../plan/expression.ts';
import type { External, Local, MapBatches, Plan, Read } from '../plan/plan.ts';
import { decodeType } from '../protocol/data-types.ts';
import { type EncodingSession, PlanEncoder } from '../protocol/encode-plan.ts';
import type { ExpressionMessage, Relation, RelationContent } from '../protocol/messages.ts';
import type { RemoteSession, RequestOptions } from './client/remote-session.ts';
import type { Closures } from './closures.ts';
import { withConnectorScan } from './connectors.ts';
import type { LocalRows } from './local-rows.ts';
import { readOptions } from './safe-options.ts';
import { pinnedExpressionText, pinnedQueryText, pinnedTableName } from './views.ts';

export interface EncodingServices {
  readonly session: RemoteSession;
  readonly localRows: LocalRows;
  /** Loads the code that runs closures, which a program of plain DataFrames never needs. */
  closures(): Promise<Closures>;
}

/** A plan's stand-in for rows that Spark has given us as a relation, such as a command's result. */
export class ServerRows {
  readonly relation: Relation;

  constructor(relation: Relation) {
    this.relation = relation;
  }

  /** The schema is Spark's to tell, so the node carries none. */
  plan(): External {
    return { kind: 'external', schema: new StructType(), source: this };
  }
}

export async function schemaOf(session: RemoteSession, root: Relation, options?: RequestOptions): Promise<StructType> {
  const result = await session.analyze(
    { case: 'schema', value: { plan: { opType: { case: 'root', value: root } } } },
    options,
  );
  if (result.case !== 'schema') throw internalError('Spark gave no schema.');
  return decodeType(result.value.schema) as StructType;
}

/** The plans of one request as messages. Once they are encoded, it also serves as that request's options. */
export class Encoding implements EncodingSession {
  readonly tableName = pinnedTableName;
  readonly queryText = pinnedQueryText;
  readonly expressionText = pinnedExpressionText;
  readonly options: JobOptions & RequestOptions;
  readonly #services: EncodingServices;
  readonly #encoder = new PlanEncoder(this);

  constructor(services: EncodingServices, options: JobOptions = {}) {
    this.#services = services;
    this.options = { ...options, origins: this.#encoder.origins };
  }

  relation(plan: Plan): Promise<Relation> {
    return this.#encoder.encode(plan);
  }

  local(node: Local): Promise<RelationContent> {
    return this.#services.localRows.encode(node);
  }

  substitute(plan: Plan): Promise<Plan> {
    return withConnectorScan(plan, { settings: this.#services.session.settings, signal: this.options.signal });
  }

  async read(node: Read): Promise<RelationContent> {
    const { format, paths, schema, streaming } = node;
    const source = { format, paths: [...paths], options: readOptions(node), schema: schema?.json() };
    return { case: 'read', value: { readType: { case: 'dataSource', value: source }, isStreaming: streaming } };
  }

  async foreign(node: MapBatches | External, encode: (plan: Plan) => Promise<Relation>): Promise<Relation> {
    if (node.kind === 'external' && node.source instanceof ServerRows) return node.source.relation;
    return (await this.#services.closures()).relation(node, encode, this.options);
  }

  async udfCall({ udf }: UdfCall, args: ExpressionMessage[]): Promise<ExpressionMessage> {
    return (await this.#services.closures()).call(udf, args);
  }
}
