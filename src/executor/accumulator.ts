import { TRAVEL, type Travel, travelAs } from '../closure/index.ts';
import { SparkError } from '../core/errors.ts';
import { decodeAll } from './codec/decode.ts';
import { encodeRecords } from './codec/encode.ts';
import type { Block } from './stage.ts';

/**
 * How the values of an accumulator add up.
 *
 * @example
 * sc.accumulator<string[]>([], { zero: () => [], addInPlace: (all, more) => all.concat(more) });
 */
export interface AccumulatorParam<T> {
  /** The value from which each task starts, given the accumulator's first value. */
  zero(initial: T): T;
  addInPlace(total: T, term: T): T;
}

interface Recipe<T> {
  readonly id: string;
  readonly initial: T;
  /** Without one, numbers or bigints are summed. */
  readonly param?: AccumulatorParam<T>;
}

/** A running total. */
class Cell<T> {
  value: T;
  readonly #param: AccumulatorParam<T> | undefined;

  constructor(value: T, param: AccumulatorParam<T> | undefined) {
    this.value = value;
    this.#param = param;
  }

  add(term: T): void {
    if (this.#param) this.value = this.#param.addInPlace(this.value, term);
    else if (typeof term === typeof this.value) this.value = ((this.value as number) + (term as number)) as T;
    else {
      const message = `A ${typeof term} was added to an accumulator of type ${typeof this.value}.`;
      throw new SparkError('INVALID_ACCUMULATOR_TERM', message);
    }
  }
}

const driverCells = new Map<string, WeakRef<Cell<unknown>>>();
const collected = new FinalizationRegistry<string>((id) => driverCells.delete(id));

/** What the running task has added. An executor process runs one task at a time. */
const taskCells = new Map<string, Cell<unknown>>();

function taskCell<T>({ id, initial, param }: Recipe<T>): Cell<T> {
  let cell = taskCells.get(id) as Cell<T> | undefined;
  if (!cell) {
    cell = new Cell(param ? param.zero(initial) : ((typeof initial === 'bigint' ? 0n : 0) as T), param);
    taskCells.set(id, cell as Cell<unknown>);
  }
  return cell;
}

function taskAccumulator<T>(recipe: Recipe<T>): Accumulator<T> {
  return new Accumulator(recipe);
}

/**
 * A variable that tasks add to and the driver reads. A task counts once, however often it is tried.
 *
 * @example
 * const blanks = sc.accumulator(0);
 * await lines.foreach((line) => line === '' && blanks.add(1));
 * console.log(blanks.value);
 */
export class Accumulator<T> {
  readonly #recipe: Recipe<T>;
  #total: Cell<T> | undefined;

  /** @internal */
  constructor(recipe: Recipe<T>) {
    this.#recipe = recipe;
  }

  /** @internal */
  static of<T>(initial: T, param?: AccumulatorParam<T>): Accumulator<T> {
    if (!param && typeof initial !== 'number' && typeof initial !== 'bigint') {
      const message = 'An accumulator of anything but numbers needs a second argument: { zero, addInPlace }.';
      throw new SparkError('INVALID_ACCUMULATOR_TERM', message);
    }
    const id = crypto.randomUUID();
    // The total may be changed in place, and must not travel with every later task.
    const accumulator = new Accumulator({ id, initial: param ? param.zero(initial) : initial, param });
    accumulator.#total = new Cell(initial, param);
    driverCells.set(id, new WeakRef(accumulator.#total as Cell<unknown>));
    collected.register(accumulator.#total, id);
    return accumulator;
  }

  /** The total so far. Only the driver can read or set it. */
  get value(): T {
    return this.#driverTotal().value;
  }

  set value(value: T) {
    this.#driverTotal().value = value;
  }

  add(term: T): void {
    (this.#total ?? taskCell(this.#recipe)).add(term);
  }

  /** @internal */
  [TRAVEL](): Travel {
    return travelAs(this.#recipe, taskAccumulator);
  }

  #driverTotal(): Cell<T> {
    if (this.#total) return this.#total;
    throw new SparkError(
      'VALUE_NOT_ACCESSIBLE',
      'A task can only add to an accumulator. Read its value on the driver.',
    );
  }
}

/** Ends a task's additions, and gives them packed if there were any. */
export function takeAccumulatorUpdates(): Block | undefined {
  const updates = [...taskCells].map(([id, cell]) => [id, cell.value]);
  discardAccumulatorUpdates();
  return updates.length > 0 ? encodeRecords(updates) : undefined;
}

export function discardAccumulatorUpdates(): void {
  taskCells.clear();
}

/** Adds a finished task's updates to the driver's totals. */
export function mergeAccumulatorUpdates(updates: Block): void {
  for (const [id, term] of decodeAll<[string, unknown]>([updates])) driverCells.get(id)?.deref()?.add(term);
}
