import type { Probe } from '../api/dataframe/rewrites/probe.ts';
import type { Batch } from '../core/batch/batch.ts';
import { datumsOf } from '../core/batch/read.ts';
import type { Settings } from '../core/settings.ts';
import type { StructType } from '../core/types.ts';
import type { Engine, ExecuteOptions, Result } from '../engine/engine.ts';
import type { Command } from '../plan/command.ts';
import type { Plan } from '../plan/plan.ts';
import type { Relation } from '../protocol/generated/relations_pb.ts';
import { encodeLiteral } from '../protocol/literals.ts';
import type { ClientSession } from './client-session.ts';
import { RelationDecoder } from './decode/relation.ts';
import type { Response } from './operation.ts';

/** One request's way to the engine of its session. */
export class Request implements Probe {
  readonly session: ClientSession;
  readonly engine: Engine;
  readonly settings: Settings;
  readonly signal: AbortSignal;
  /** The plan ids of the `observe` steps, by their names. */
  readonly observed = new Map<string, bigint | undefined>();
  readonly #options: ExecuteOptions;
  readonly #metrics = new Map<string, Batch>();

  constructor(session: ClientSession, signal: AbortSignal) {
    this.session = session;
    this.engine = session.spark.runtime.engine;
    this.settings = this.engine.settings;
    this.signal = signal;
    this.#options = { signal, onObserved: (name, metrics) => this.#metrics.set(name, metrics) };
  }

  decode(relation: Relation | undefined): Promise<Plan> {
    return new RelationDecoder(this).plan(relation);
  }

  analyze(plan: Plan): Promise<StructType> {
    return this.engine.analyze(plan);
  }

  execute(plan: Plan): Promise<Result> {
    return this.engine.execute(plan, this.#options);
  }

  /** An engine takes the commands of a session one at a time. */
  command(command: Command): Promise<Plan | undefined> {
    return this.session.spark.runtime.enqueue(() => this.engine.command(command, this.#options), this.#options);
  }

  /** The plan with the temp views of this moment. It changes nothing, so it need not wait for a write that runs. */
  async pinViews(input: Plan): Promise<Plan> {
    return (await this.engine.command({ kind: 'pinViews', input }))!;
  }

  /** The metrics that were observed and have not been sent. */
  takeMetrics(): NonNullable<Response['observedMetrics']> {
    const metrics = [...this.#metrics].map(([name, batch]) => ({
      name,
      planId: this.observed.get(name),
      keys: batch.schema.fieldNames(),
      values: datumsOf(batch)[0].map((value, at) => encodeLiteral(value, batch.schema.fields[at].dataType)),
    }));
    this.#metrics.clear();
    return metrics;
  }
}
