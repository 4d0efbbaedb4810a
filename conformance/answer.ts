/** Gets our answer to each case, the way Spark's was recorded. */
import type { SparkSession } from 'faisca';
import type { Answer, Case, Row, Table } from './cases.ts';
import { TIMED_OUT } from './judge.ts';

async function table(spark: SparkSession, sql: string, signal: AbortSignal): Promise<Table> {
  const frame = spark.sql(sql);
  const { fields } = await frame.schema();
  const columns = fields.map(({ name, dataType }) => [name, dataType.simpleString()] as const);
  const names = fields.map((_, index) => `c${index}`);
  const asText = names.map(
    (name, i) => `${columns[i][1] === 'binary' ? `hex(${name})` : `CAST(${name} AS STRING)`} AS ${name}`,
  );
  const rows = await frame
    .toDF(...names)
    .selectExpr(...asText)
    .collect({ signal });
  return { columns, rows: rows.map((row) => names.map((name) => row[name]) as Row) };
}

function failure(error: unknown): Answer {
  const { condition, message, stack } = Object(error);
  if (typeof condition !== 'string') return { error: 'CRASH', message: String(stack ?? error) };
  const cause = condition === 'INTERNAL_ERROR' ? Object(error).cause?.message : undefined;
  return {
    error: condition.split('.')[0],
    message: [message.split('\n== SQL')[0].split('\nBuilt ')[0], cause].join(' '),
  };
}

/** Runs cases in turn. A session lasts for as long as they have the same setup. */
export class Answerer {
  readonly #root: SparkSession;
  readonly #seconds: number;
  #loaded?: { readonly setup: string; readonly session: SparkSession; readonly ready: Promise<void> };

  constructor(root: SparkSession, seconds: number) {
    this.#root = root;
    this.#seconds = seconds;
  }

  async #session(statements: readonly string[]): Promise<SparkSession> {
    const setup = JSON.stringify(statements);
    if (this.#loaded?.setup !== setup) {
      await this.#loaded?.session.stop();
      const session = await this.#root.newSession();
      const load = async (): Promise<void> => {
        await session.conf.set('spark.sql.session.timeZone', 'UTC');
        for (const statement of statements) await session.sql(statement);
      };
      this.#loaded = { setup, session, ready: load() };
    }
    await this.#loaded.ready;
    return this.#loaded.session;
  }

  async answer({ setup, sql }: Case): Promise<Answer> {
    const controller = new AbortController();
    let timer: NodeJS.Timeout | undefined;
    const late = new Promise<Answer>((resolve) => {
      timer = setTimeout(() => {
        resolve({ error: TIMED_OUT, message: `No answer within ${this.#seconds} s.` });
        controller.abort();
      }, this.#seconds * 1000);
    });
    const answer = this.#session(setup).then(
      (session) => table(session, sql, controller.signal).catch(failure),
      (error): Answer => {
        // A failure of the setup must not pass for the error that the case expects.
        const { error: condition, message } = failure(error) as { error: string; message: string };
        return {
          error: condition === 'NOT_IMPLEMENTED' ? condition : 'SETUP_FAILED',
          message: `In the setup: ${message}`,
        };
      },
    );
    return Promise.race([answer, late]).finally(() => clearTimeout(timer));
  }

  async close(): Promise<void> {
    await this.#loaded?.session.stop();
    await this.#root.stop();
  }
}
