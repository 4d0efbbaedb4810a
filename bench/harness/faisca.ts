/** Our side of a workload. */
import { type DataFrame, SparkSession } from 'faisca';
import { cell } from './cells.ts';
import type { Answer, Step } from './workload.ts';

/** A session on two cores, here or under `npm run cluster`, with a temp view over each of these Parquet files. */
export async function startFaisca(tables: Readonly<Record<string, string>> = {}): Promise<SparkSession> {
  const master = process.env.FAISCA_CLUSTER_MASTER ? process.env.SPARK_REMOTE! : 'local[2]';
  const spark = await SparkSession.builder.master(master).config('spark.sql.session.timeZone', 'UTC').getOrCreate();
  for (const [name, path] of Object.entries(tables)) await spark.read.parquet(path).createOrReplaceTempView(name);
  return spark;
}

/** Rows are objects, which cannot have two columns of one name, and which put names like `0` first. */
function byPosition(frame: DataFrame, count: number): DataFrame {
  return frame.toDF(...Array.from({ length: count }, (_, index) => `c${index}`));
}

export async function frameAnswer(frame: DataFrame, collected?: readonly object[]): Promise<Answer> {
  const { fields } = await frame.schema();
  const rows = collected ?? (await byPosition(frame, fields.length).collect());
  return {
    columns: fields.map(({ name, dataType }) => [name, dataType.simpleString()]),
    rows: rows.map((row) => Object.values(row).map(cell)),
  };
}

/** Times building a frame and collecting it. */
export function frameStep(name: string, build: () => DataFrame): Step<[DataFrame, object[]]> {
  let width: number | undefined;
  return {
    name,
    async run() {
      const frame = build();
      width ??= (await frame.columns()).length;
      return [frame, await byPosition(frame, width).collect()];
    },
    answer: ([frame, rows]) => frameAnswer(frame, rows),
  };
}
