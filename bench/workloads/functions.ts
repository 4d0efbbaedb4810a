import { FUNCTION_CALLS, FUNCTION_QUERIES } from '../data/function-calls.ts';
import { mixedTable } from '../data/mixed.ts';
import { faiscaQueries } from '../harness/query-sets.ts';
import { workload } from '../harness/workload.ts';

const ROWS = 5_000_000;

const calls = Object.entries(FUNCTION_CALLS).flatMap(([family, steps]) =>
  Object.entries(steps).map(([name, call]) => [`${family}: ${name}`, `SELECT ${call} FROM mixed`]),
);

export default workload({
  summary: 'common functions of each family, over 5 million rows of Parquet',
  prepare: async ({ scale }) => ({
    tables: { mixed: await mixedTable(Math.ceil(ROWS * scale)) },
    queries: { ...Object.fromEntries(calls), ...FUNCTION_QUERIES },
  }),
  contestants: { faisca: faiscaQueries },
  pyspark: 'queries.py',
});
