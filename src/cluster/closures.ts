/** The user's functions in a plan, and the RDDs beside it, as work for Spark's executors. */
import { notImplemented, SparkError } from '../core/errors.ts';
import { ALWAYS_BIGINT } from '../core/settings.ts';
import { StructField, StructType } from '../core/types.ts';
import type { JobOptions, RowSource } from '../engine/job.ts';
import { defaultParallelism } from '../engine/job-settings.ts';
import type { Udf } from '../plan/expression.ts';
import type { External, ForeignCode, MapBatches, Plan } from '../plan/plan.ts';
import type { CommonInlineUserDefinedFunction } from '../protocol/generated/expressions_pb.ts';
import { SetOperation_SetOpType } from '../protocol/generated/relations_pb.ts';
import {
  type ExpressionMessage,
  expressionMessage,
  type Relation,
  relation,
  selected,
  sqlMessage,
} from '../protocol/messages.ts';
import { Bridge } from './bridge/bridge.ts';
import { foreignStage } from './bridge/foreign-stage.ts';
import type { Artifacts } from './client/artifacts.ts';
import { Encoding, type EncodingServices, schemaOf } from './encoding.ts';
import { ClusterJobs } from './jobs/jobs.ts';

type Encode = (plan: Plan) => Promise<Relation>;

const renamed = (input: Relation, columnNames: string[]): Relation =>
  relation({ case: 'toDf', value: { input, columnNames } });

function unionByName(leftInput: Relation, rightInput: Relation): Relation {
  const how = { setOpType: SetOperation_SetOpType.UNION, isAll: true, byName: true, allowMissingColumns: true };
  return relation({ case: 'setOp', value: { leftInput, rightInput, ...how } });
}

export class Closures {
  readonly jobs: ClusterJobs;
  readonly #services: EncodingServices;
  readonly #bridge: Bridge;
  /** Spark finds a cached frame by its plan, so an RDD must be encoded the same way each time. */
  readonly #externals = new WeakMap<object, { readonly rows: Relation; readonly generation: number }>();

  constructor(services: EncodingServices, artifacts: Artifacts) {
    const { session } = services;
    const positional = async (plan: Plan, options: JobOptions) => {
      const encoding = new Encoding(services, options);
      const rows = await encoding.relation(plan);
      const columns = (await schemaOf(session, rows, encoding.options)).fields.map((_, index) => `c${index}`);
      return { rows: renamed(rows, columns), columns };
    };
    this.#services = services;
    this.#bridge = new Bridge(session, artifacts, (updates) => this.jobs.mergeUpdates(updates));
    this.jobs = new ClusterJobs({ ...services, bridge: this.#bridge, positional });
  }

  async relation(node: MapBatches | External, encode: Encode, options: JobOptions): Promise<Relation> {
    if (node.kind === 'mapBatches') return this.#map(node, encode, options);
    const { generation } = this.jobs;
    if (this.#externals.get(node.source)?.generation !== generation) {
      const rows = await this.jobs.rows((node.source as RowSource).dataset, node.schema, options);
      this.#externals.set(node.source, { rows, generation });
    }
    return this.#externals.get(node.source)!.rows;
  }

  async function(udf: Udf, hasPlaceholder = false): Promise<CommonInlineUserDefinedFunction> {
    const result = new StructType().add('result', udf.returnType);
    const { work } = await this.#prepare(udf, [new StructType()], undefined, result);
    const made = await this.#bridge.scalar({ kind: 'scalar', ...work, hasPlaceholder }, udf.returnType);
    return { ...made, functionName: udf.name, deterministic: udf.deterministic };
  }

  /** Spark counts the rows of a batch by its first argument, so a function of none is given one. */
  async call(udf: Udf, args: ExpressionMessage[]): Promise<ExpressionMessage> {
    const made = await this.function(udf, args.length === 0);
    const value = { ...made, arguments: args.length > 0 ? args : [sqlMessage('0')] };
    return expressionMessage({ case: 'commonInlineUserDefinedFunction', value });
  }

  async #prepare(
    { runtime, payload }: ForeignCode,
    schemas: StructType[],
    keyColumns: number | undefined,
    result: StructType,
  ) {
    if (runtime !== 'js') throw notImplemented(`A ${runtime} function on the cluster engine`);
    const { settings } = this.#services.session;
    const stage = foreignStage(payload, schemas, keyColumns, result, settings);
    await this.#bridge.sendBroadcasts(stage.broadcasts);
    const entries: [string, string][] = [
      [ALWAYS_BIGINT.key, settings.get(ALWAYS_BIGINT.key)!],
      ['spark.default.parallelism', String(defaultParallelism(settings))],
    ];
    return { stage, work: { payload, result: result.jsonValue(), settings: entries } };
  }

  /** All inputs go into one relation, whose last column tells them apart. Spark brings the rows of each key together. */
  async #map(node: MapBatches, encode: Encode, options: JobOptions): Promise<Relation> {
    const { session } = this.#services;
    const keyColumns = node.inputs[0].keys?.length;
    const keyNames = Array.from({ length: keyColumns ?? 0 }, (_, index) => `key${index}`);
    const sides = [];
    for (const [side, { plan, keys }] of node.inputs.entries()) {
      if (keys?.length !== keyColumns) {
        throw new SparkError('COGROUP_KEYS_MISMATCH', 'Both sides of a cogroup need the same number of keys.');
      }
      const rows = await encode(keys ? { kind: 'project', input: plan, select: [...keys, { kind: 'star' }] } : plan);
      const schema = await schemaOf(session, rows, options);
      const names = schema.fields.map((_, index) => keyNames[index] ?? `c${side}_${index}`);
      sides.push({ schema, names, rows: selected(renamed(rows, names), [...names, `${side} AS side`]) });
    }
    let input = sides.map(({ rows }) => rows).reduce(unionByName);
    // The union has widened the keys of a cogroup to common types.
    const widened = sides.length > 1 ? (await schemaOf(session, input, options)).fields.slice(0, keyColumns) : [];
    const schemas = sides.map(({ schema: { fields } }) => {
      return new StructType(
        fields.map((field, i) => (widened[i] ? new StructField(field.name, widened[i].dataType) : field)),
      );
    });
    const { stage, work } = await this.#prepare(node, schemas, keyColumns, node.schema);
    if (keyColumns !== undefined) {
      const partitionExprs = (keyColumns > 0 ? keyNames : ['0']).map(sqlMessage);
      input = relation({ case: 'repartitionByExpression', value: { input, partitionExprs } });
    }
    for (const { maxTasks: numPartitions } of stage.limits) {
      input = relation({ case: 'repartition', value: { input, numPartitions, shuffle: false } });
    }
    const columns = [...new Set(sides.flatMap(({ names }) => names)), 'side'];
    const inputs = sides.map(({ names }, side) => {
      return { schema: schemas[side].jsonValue(), columns: names.map((name) => columns.indexOf(name)) };
    });
    return this.#bridge.map(
      selected(input, columns),
      columns,
      { kind: 'map', ...work, inputs, keyColumns },
      node.schema,
    );
  }
}
