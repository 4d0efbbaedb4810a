import { schemaOf } from '../analyzer/frame.ts';
import { isConnector } from '../engine/connector.ts';
import type { ExecuteOptions, RunOptions } from '../engine/engine.ts';
import { isTableFormat } from '../engine/table-format.ts';
import type { Write } from '../plan/command.ts';
import type { Read } from '../plan/plan.ts';
import type { Relation } from './relation.ts';
import type { Session } from './session.ts';

/** Picks the reader or writer of a format. */
export class Sources {
  readonly #session: Session;
  /** As in Spark, a frame keeps the schema and the list of files that it first found. */
  #opened = new WeakMap<Read, Relation>();

  /** A stream keeps its schema for good. */
  readonly #streams = new WeakMap<Read, Relation>();

  constructor(session: Session) {
    this.#session = session;
  }

  open(read: Read, options: RunOptions): Relation | Promise<Relation> {
    const opened = read.streaming ? this.#streams : this.#opened;
    const remember = (relation: Relation): Relation => {
      opened.set(read, relation);
      return relation;
    };
    return opened.get(read) ?? this.#openAnew(read, options).then(remember);
  }

  /** Makes each frame list its files again. */
  refresh(): void {
    this.#opened = new WeakMap();
  }

  async write(write: Write, options: ExecuteOptions): Promise<void> {
    if (isConnector(write.format))
      return (await import('./connectors.ts')).writeConnector(write, this.#session, options);
    if (write.format && isTableFormat(write.format)) {
      const { withTableFormat } = await import('./tables/host.ts');
      return withTableFormat(write.format, this.#session, options, (format, host) => format.write(write, host));
    }
    const { writeFiles } = await import('./files/index.ts');
    return this.#session.withSelect(write.input, options, (sql, { output }, { query }) =>
      writeFiles(query, sql, schemaOf(output), write, this.#session.settings),
    );
  }

  async #openAnew(read: Read, options: RunOptions): Promise<Relation> {
    if (read.streaming) return (await import('./microbatch/sources/formats.ts')).openStream(read, this.#session);
    if (isConnector(read.format)) return (await import('./connectors.ts')).openConnector(read, this.#session, options);
    if (isTableFormat(read.format)) return (await import('./tables/host.ts')).openTable(read, this.#session, options);
    const { host, settings } = this.#session;
    const [{ openFiles }, database] = await Promise.all([import('./files/index.ts'), host.database()]);
    const query = database.query(options);
    return openFiles(read, { query, settings }).finally(() => query.close());
  }
}
