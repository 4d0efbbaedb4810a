// Reads made-up exam results, asks about them in the DataFrame API and in SQL, and writes a report as Parquet.
// Run it with `faisca submit examples/exams/job.ts [output folder]`.
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { functions as F, SparkSession, Window } from 'faisca';

const spark = await SparkSession.builder.appName('exams').getOrCreate();

// A literal schema types the frame: a misspelt column below would not compile.
const exams = spark.read.csv(fileURLToPath(new URL('exams.csv', import.meta.url)), {
  header: true,
  schema: 'id int, school string, subject string, taken date, result int',
});
await exams.printSchema();

console.log('Results by school');
const bySchool = exams
  .where(F.col('result').isNotNull())
  .groupBy('school')
  .agg(F.count('*').alias('exams'), F.round(F.avg('result'), 1).alias('mean'))
  .orderBy(F.desc('mean'));
await bySchool.show();

console.log('The best exam in each subject');
await exams
  .withColumn('place', F.row_number().over(Window.partitionBy('subject').orderBy(F.desc('result'), 'id')))
  .where('place = 1')
  .select('subject', 'school', 'taken', 'result')
  .orderBy('subject')
  .show();

console.log('Passes by month, in SQL');
await exams.createOrReplaceTempView('exams');
const passes =
  'SELECT month(taken) AS month, count(*) AS passed FROM exams WHERE result >= :mark GROUP BY 1 ORDER BY 1';
await spark.sql(passes, { mark: 70 }).show();

const [given] = process.argv.slice(2);
const folder = given ?? (await mkdtemp(join(tmpdir(), 'exams-')));
await bySchool.write.mode('overwrite').parquet(join(folder, 'by-school'));
console.log(`Wrote ${await spark.read.parquet(join(folder, 'by-school')).count()} rows of Parquet and read them back.`);
if (!given) await rm(folder, { recursive: true });

await spark.stop();
