/** What a file in bench/workloads exports by default. */

export interface Options {
  /** 1 is the size that the published figures use. */
  readonly scale: number;
  /** The folder with the TPC-H queries, which the project does not contain. */
  readonly queries?: string;
}

/** Floats are numbers, and may differ by rounding. Everything exact is text, or an integer. */
export type Cell = string | number | boolean | null;

export interface Answer {
  /** Spark's names and types. A peer that has other types leaves them out, and its numbers are compared loosely. */
  readonly columns?: readonly (readonly [name: string, type: string])[];
  /** Compared as a multiset. */
  readonly rows: readonly (readonly Cell[])[];
}

export interface Step<Result = unknown> {
  readonly name: string;
  /** The part that is timed. */
  run(): Promise<Result>;
  /** Turns the result into what is compared. Without it, the result is the one cell of the answer. */
  answer?(result: Result): Answer | Promise<Answer>;
}

/** Runs in a process of its own: sets up, untimed, and gives the steps. */
export type Contestant<Input> = (input: Input) => Promise<Step[]>;

export interface Workload<Input = unknown> {
  readonly summary: string;
  /** Makes the data, and gives the JSON that every contestant gets. A string is the reason to skip the workload. */
  prepare(options: Options): Promise<Input | string>;
  /** Stops what `prepare` started. */
  finish?(): Promise<void>;
  /** Without them, the PySpark program is the contestant on our server and on Sail's, as it is on Spark. */
  readonly contestants?: { readonly faisca: Contestant<Input> } & Readonly<Record<string, Contestant<Input>>>;
  /** Spark's program, in bench/workloads. It passes its steps to `measure` of harness/spark_peer.py. */
  readonly pyspark?: string;
  /** Scala Spark's program, in bench/workloads: an object of the file's name that calls `ScalaPeer.measure`. */
  readonly scala?: string;
  /** Times the whole process, from start to exit, instead of the steps. */
  readonly wholeProcess?: boolean;
}

/** What the process of a contestant is told, as a JSON file. */
export interface Job {
  readonly contestant: string;
  readonly input: unknown;
  /** How often all the steps run, one after another. */
  readonly rounds: number;
  readonly output: string;
}

export interface StepResult {
  readonly name: string;
  readonly seconds: number[];
  answer?: Answer;
  error?: string;
}

/** What the process writes to `output`. */
export interface JobResult {
  readonly steps: readonly StepResult[];
  readonly peakBytes: number;
}

export function workload<Input>(definition: Workload<Input>): Workload<Input> {
  return definition;
}
