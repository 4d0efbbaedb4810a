import { functions as F } from 'faisca';
import { tpchTables } from '../data/tpch.ts';
import { startFaisca } from '../harness/faisca.ts';
import { workload } from '../harness/workload.ts';

export default workload({
  summary: 'a closure takes the initials of each l_comment, and the distinct ones are counted',
  prepare: async ({ scale }) => ({ path: (await tpchTables(scale)).lineitem }),
  contestants: {
    async faisca({ path }) {
      const spark = await startFaisca();
      const initials = F.udf(
        (text: string) =>
          text
            .split(' ')
            .map((word) => word.slice(0, 1))
            .join(''),
        'string',
      );
      return [{ name: 'count', run: () => spark.read.parquet(path).select(initials('l_comment')).distinct().count() }];
    },
  },
  pyspark: 'udf_initials.py',
});
