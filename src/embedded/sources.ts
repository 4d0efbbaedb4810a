import { notImplemented } from '../core/errors.ts';
import type { ExecuteOptions, RunOptions } from '../engine/engine.ts';
import type { Write } from '../plan/command.ts';
import type { Read } from '../plan/plan.ts';
import type { Relation } from './relation.ts';
import type { Session } from './session.ts';

/** Picks the reader or writer of a format. */
export class Sources {
  readonly #session: Session;
  /** As in Spark, a frame keeps the schema and the list of files that it first found. */
  readonly #opened = new WeakMap<Read, Relation>();

  constructor(session: Session) {
    this.#session = session;
  }

  open(read: Read, options: RunOptions): Relation | Promise<Relation> {
    const remember = (relation: Relation): Relation => {
      this.#opened.set(read, relation);
      return relation;
    };
    return this.#opened.get(read) ?? this.#openAnew(read, options).then(remember);
  }

  write(write: Write, options: ExecuteOptions): Promise<void> {
    return this.#session.withSelect(write.input, options, () => {
      throw notImplemented(`Writing the format ${write.format}`);
    });
  }

  async #openAnew(read: Read, _options: RunOptions): Promise<Relation> {
    throw notImplemented(`Reading the format ${read.format}`);
  }
}
