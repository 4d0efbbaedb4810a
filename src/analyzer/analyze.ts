/**
 * The analyzer's door. Analysis is synchronous. Where it needs the engine (a file's schema, a constant's value), it
 * unwinds, waits for the answer, and starts again with that answer at hand.
 */
import type { Datum } from '../core/datum.ts';
import { SparkError } from '../core/errors.ts';
import { ANSI, CASE_SENSITIVE, type Settings, TIME_ZONE } from '../core/settings.ts';
import { typeFromJson } from '../core/type-json.ts';
import { isIntegral } from '../core/type-traits.ts';
import type { DataType, StructType } from '../core/types.ts';
import type { Environment } from '../functions/environment.ts';
import type { Typed } from '../functions/typed.ts';
import { parseTypeOrSchema } from '../parser/index.ts';
import type { Plan } from '../plan/plan.ts';
import type { Catalog, Context, Findings, Observation } from './context.ts';
import { Fingerprints } from './fingerprint.ts';
import { type Frame, schemaOf, selectionOf } from './frame.ts';
import type { Selection } from './logical.ts';
import { chainOf, resolvePlan } from './resolve-plan.ts';

export interface Analyzed extends Selection {
  readonly schema: StructType;
  readonly env: Environment;
  readonly observations: readonly Observation[];
}

/** What a micro-batch fixes of its environment, so that it comes out the same when it is run again. */
export type Moment = Partial<Pick<Environment, 'now' | 'batchId'>>;

class Waiting {
  readonly settled: Promise<unknown>;

  constructor(settled: Promise<unknown>) {
    this.settled = settled;
  }
}

function waiter(): Context['wait'] {
  const answers = new Map<unknown, () => unknown>();
  return <T>(key: unknown, load: () => T | Promise<T>): T => {
    const known = answers.get(key);
    if (known) return known() as T;
    const answer = load();
    if (!(answer instanceof Promise)) return answer;
    // A failure is thrown where the answer was asked for, so that it gets that place.
    const fail = (error: unknown) => (): never => {
      throw error;
    };
    throw new Waiting(
      answer.then(
        (value) => answers.set(key, () => value),
        (error) => answers.set(key, fail(error)),
      ),
    );
  };
}

function parseType(text: string): DataType {
  return /^\s*[{"]/.test(text) ? typeFromJson(JSON.parse(text)) : parseTypeOrSchema(text);
}

/** The commonest constants, which are not worth a trip to the engine. */
export function plainValue(node: Typed): Datum | undefined {
  if (node.kind === 'constant') return node.value;
  const [child] = node.args;
  if (node.kind !== 'apply' || node.name !== 'cast' || child.kind !== 'constant') return undefined;
  if (child.value === null) return null;
  return isIntegral(child.type) && node.type.kind === 'bigint' ? BigInt(child.value as number) : undefined;
}

/** Runs `work`, again after each wait, until it comes to its end. */
async function patiently<T>(work: () => T): Promise<T> {
  for (;;) {
    try {
      return work();
    } catch (error) {
      // Expressions and subqueries, each within its limit, can still be too deep together.
      if (error instanceof RangeError && /call stack/.test(error.message))
        throw new SparkError('NESTING_TOO_DEEP', 'The query is nested too deeply.');
      if (!(error instanceof Waiting)) throw error;
      await error.settled;
    }
  }
}

interface Progress {
  readonly plan: Plan;
  readonly frame: Frame;
  readonly findings: Findings;
}

/**
 * Lets the analysis of a frame go on from that of the frame it was made of, so that asking for the schema after each of
 * many steps takes linear time. What comes of it is good for its schema alone, and only until the next command.
 */
export class SchemaMemory {
  readonly #kept = new WeakMap<Plan, Progress>();

  keep(progress: Progress): void {
    this.#kept.set(progress.plan, progress);
  }

  take(plan: Plan): Progress | undefined {
    for (const node of chainOf(plan)) {
      const progress = this.#kept.get(node);
      if (this.#kept.delete(node)) return progress;
    }
    return undefined;
  }
}

export function analyze(
  plan: Plan,
  settings: Settings,
  catalog: Catalog,
  memory?: SchemaMemory,
  moment: Moment = {},
): Promise<Analyzed> {
  const wait = waiter();
  const constants = new Fingerprints();
  let timeZone: string | undefined;
  const env: Environment = {
    settings,
    ansi: settings.read(ANSI),
    caseSensitive: settings.read(CASE_SENSITIVE),
    // Asking for the machine's zone loads ICU, which most queries can do without.
    get timeZone(): string {
      timeZone ??= settings.read(TIME_ZONE);
      return timeZone;
    },
    now: moment.now ?? BigInt(Date.now()) * 1000n,
    batchId: moment.batchId,
    database: catalog.database,
    parseType,
    evaluate: (value) => {
      const plain = plainValue(value);
      return plain === undefined ? wait(constants.of(value), () => catalog.compute(value, env)) : plain;
    },
  };
  const known = memory?.take(plan);
  return patiently(() => {
    const findings: Findings = {
      frames: new Map(known?.findings.frames),
      joinSides: new Set(known?.findings.joinSides),
      observations: [],
    };
    const context = { env, catalog, findings, wait, resolve: resolvePlan, commonTables: new Map(), depth: 0 };
    const frame = resolvePlan(plan, context, known);
    memory?.keep({ plan, frame, findings });
    const selection = selectionOf(frame);
    return { ...selection, schema: schemaOf(selection.output), env, observations: findings.observations };
  });
}
