// Streaming queries over seeded files with late rows, as data that both Faísca and PySpark can run.
import { mkdirSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';

export const SCHEMA = 'id int, k string, v int, price decimal(9,2), t timestamp';

export interface Scenario {
  readonly name: string;
  readonly mode: 'append' | 'update' | 'complete';
  /** Reads the streams `a` and `b`, which have a watermark of five seconds on `t`, and `raw`, which has none. */
  readonly sql: string;
  /** A method of the frame, and its argument. */
  readonly method?: 'dropDuplicates' | 'dropDuplicatesWithinWatermark';
  readonly keys?: readonly string[];
}

/** Files of events that drift forward ten seconds a file, some of them far behind and some with nulls. */
export function writeEvents(folder: string, seed: number, files: number): void {
  const event = fc.record({
    k: fc.constantFrom('x', 'y', 'z', 'x', 'y', null),
    v: fc.option(fc.integer({ min: 0, max: 9 }), { freq: 8 }),
    lag: fc.oneof(fc.integer({ min: 0, max: 10 }), fc.integer({ min: 0, max: 35 })),
  });
  const batches = fc.sample(fc.array(event, { minLength: 10, maxLength: 16 }), {
    seed,
    numRuns: files,
    unbiased: true,
  });
  mkdirSync(folder, { recursive: true });
  let id = 0;
  for (const [file, events] of batches.entries()) {
    const lines = events.map(({ k, v, lag }) => {
      const t = id % 23 === 22 ? null : new Date(Date.UTC(2024, 0, 1, 0, 1, file * 10 - lag));
      return JSON.stringify({ id: id++, k, v, price: v === null ? null : v * 1.25, t });
    });
    const path = join(folder, `${file}.json`);
    writeFileSync(path, lines.join('\n'));
    utimesSync(path, 1_700_000_000 + file, 1_700_000_000 + file);
  }
}

const TUMBLING = "SELECT window, k, count(*) n, sum(v) s FROM a GROUP BY window(t, '10 seconds'), k";
const SESSIONS = "SELECT session_window, k, count(*) n, max(v) m FROM a GROUP BY session_window(t, '3 seconds'), k";
const NEAR = 'a.k = b.k AND b.t >= a.t - INTERVAL 2 SECONDS AND b.t < a.t + INTERVAL 4 SECONDS';

export const scenarios: readonly Scenario[] = [
  { name: 'tumbling windows, appended', mode: 'append', sql: TUMBLING },
  { name: 'tumbling windows, complete and sorted', mode: 'complete', sql: `${TUMBLING} ORDER BY window, k LIMIT 12` },
  {
    name: 'sliding windows with many aggregates, updated',
    mode: 'update',
    sql: `SELECT window, avg(v) a, avg(price) p, sum(price) s, min(k) lo, max_by(k, id) newest, round(stddev(v), 9) sd,
            sort_array(collect_set(v)) vs, median(v) md, approx_count_distinct(k) ks, count(*) FILTER (WHERE v > 4) big
          FROM a GROUP BY window(t, '10 seconds', '5 seconds')`,
  },
  {
    name: 'a filter above the watermark',
    mode: 'append',
    sql: "SELECT window, count(*) n FROM a WHERE v < 3 GROUP BY window(t, '5 seconds')",
  },
  {
    name: 'a rollup with no watermark',
    mode: 'update',
    sql: 'SELECT k, v % 2 odd, count(*) n FROM raw GROUP BY ROLLUP(k, v % 2)',
  },
  { name: 'sessions, appended', mode: 'append', sql: SESSIONS },
  { name: 'sessions, complete', mode: 'complete', sql: SESSIONS },
  {
    name: 'windows of windows',
    mode: 'append',
    sql: `SELECT window, sum(n) n FROM (SELECT window w, count(*) n FROM a GROUP BY window(t, '5 seconds'), k) GROUP BY window(w, '15 seconds')`,
  },
  {
    name: 'duplicates dropped by key and time',
    mode: 'append',
    sql: 'SELECT k, t FROM a',
    method: 'dropDuplicates',
    keys: ['k', 't'],
  },
  {
    name: 'duplicates dropped within the watermark',
    mode: 'append',
    sql: 'SELECT * FROM a WHERE t IS NOT NULL',
    method: 'dropDuplicatesWithinWatermark',
    keys: ['k', 'v'],
  },
  {
    name: 'a static join and a limit',
    mode: 'append',
    sql: "SELECT id, label FROM raw LEFT JOIN VALUES ('x', 'ex') n(k, label) USING (k) LIMIT 30",
  },
  { name: 'an inner join', mode: 'append', sql: `SELECT a.id l, b.id r FROM a JOIN b ON ${NEAR}` },
  {
    name: 'a left join with a condition on its left',
    mode: 'append',
    sql: `SELECT a.id l, b.id r FROM a LEFT JOIN b ON ${NEAR} AND a.k <> 'z'`,
  },
  {
    name: 'a full join',
    mode: 'append',
    sql: 'SELECT a.id l, b.id r FROM a FULL JOIN b ON a.v = b.v AND b.t BETWEEN a.t AND a.t + INTERVAL 6 SECONDS',
  },
  {
    name: 'a right join on the event time',
    mode: 'append',
    sql: 'SELECT a.id l, b.id r FROM a RIGHT JOIN b ON a.t = b.t',
  },
  { name: 'a semi join', mode: 'append', sql: `SELECT a.id FROM a SEMI JOIN b ON ${NEAR}` },
  {
    name: 'windows over a join',
    mode: 'append',
    sql: `SELECT window, count(*) n FROM (SELECT a.t FROM a JOIN b ON ${NEAR}) GROUP BY window(t, '10 seconds')`,
  },
  {
    name: 'windows over a union',
    mode: 'update',
    sql: "SELECT window, count(*) n FROM (SELECT t FROM a UNION ALL SELECT t FROM b) GROUP BY window(t, '10 seconds')",
  },
];
