import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { pythonWith } from '../../scripts/python-env.js';
import { queriesIn } from '../data/tpch.ts';
import { BENCH, cachedFolder, filesIn } from '../harness/cache.ts';
import { faiscaQueries } from '../harness/query-sets.ts';
import { workload } from '../harness/workload.ts';

const GENERATOR = '1.5.5';

export default workload({
  summary: '99 queries derived from TPC-DS, over Parquet, collected',
  async prepare({ scale }) {
    const folder = await cachedFolder(`tpcds-${scale}`, (draft) => {
      const python = pythonWith(`tpcds-${GENERATOR}`, [`duckdb==${GENERATOR}`, `duckdb-extension-tpcds==${GENERATOR}`]);
      execFileSync(python, [join(BENCH, 'data', 'tpcds.py'), String(scale), draft], { stdio: 'inherit' });
    });
    return { tables: filesIn(folder, '.parquet'), queries: queriesIn(folder) };
  },
  contestants: { faisca: faiscaQueries },
  pyspark: 'queries.py',
});
