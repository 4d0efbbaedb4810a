// Subtracts each group's mean with a closure. Run it with `faisca submit examples/group-means/job.ts`.
import { SparkSession } from 'faisca';

const spark = await SparkSession.builder.appName('group means').getOrCreate();

const readings = spark.createDataFrame([
  { sensor: 'north', value: 1.5 },
  { sensor: 'north', value: 2.5 },
  { sensor: 'south', value: 3 },
  { sensor: 'south', value: 5 },
  { sensor: 'south', value: 10 },
]);

const centred = readings.groupBy('sensor').applyInGroups((rows, { sensor }) => {
  const mean = rows.reduce((sum, { value }) => sum + value, 0) / rows.length;
  return rows.map(({ value }) => ({ sensor, deviation: value - mean }));
}, 'sensor string, deviation double');

await centred.orderBy('sensor', 'deviation').show();

await spark.stop();
