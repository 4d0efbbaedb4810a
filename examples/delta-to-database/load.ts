// Numbers each customer's orders in a Delta table by date, and writes them to a database. It can be run again.
//
//   faisca submit examples/delta-to-database/load.ts /data/orders postgres://loader@localhost/shop
//
// The table has the columns id, customer and placed. The password, if there is one, is in DATABASE_PASSWORD.
import { functions as F, SparkSession, Window } from 'faisca';

const [table, url] = process.argv.slice(2);
if (!url) throw new Error('Give the path of a Delta table and the URL of a database.');

const spark = await SparkSession.builder.appName('delta-to-database').getOrCreate();

const byCustomer = Window.partitionBy('customer').orderBy('placed', 'id');
const numbered = spark.read.format('delta').load(table).withColumn('number', F.row_number().over(byCustomer));

await numbered.write
  .format('jdbc')
  .options({ url, dbtable: 'numbered_orders', password: process.env.DATABASE_PASSWORD })
  .mode('overwrite')
  .save();

await spark.stop();
