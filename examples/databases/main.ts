// Reads customers from MySQL and their orders from MongoDB, joins them in SQL, and upserts the totals into MySQL.
// It needs `npm install mysql2 mongodb`, and makes its own small tables:
//
//   MYSQL_URL=mysql://user:password@localhost/shop MONGODB_URI=mongodb://localhost/shop \
//     faisca submit examples/databases/main.ts
import { SparkSession } from 'faisca';

const { MYSQL_URL: url, MONGODB_URI: uri } = process.env;
if (!url || !uri) throw new Error('Set MYSQL_URL and MONGODB_URI.');

const spark = await SparkSession.builder.appName('databases').getOrCreate();
const orders = { 'connection.uri': uri, collection: 'example_orders' };

await spark
  .sql("VALUES (1, 'Ana', 'Porto'), (2, 'Rui', 'Recife'), (3, 'Eva', 'Luanda') AS t(id, name, city)")
  .write.jdbc(url, 'example_customers', { mode: 'ignore' });
await spark
  .createDataFrame([
    {
      customer: 1,
      items: [
        { product: 'tea', price: 4.5 },
        { product: 'cup', price: 7 },
      ],
    },
    { customer: 2, items: [{ product: 'tea', price: 4.5 }] },
    { customer: 1, items: [{ product: 'pot', price: 19.5 }] },
  ])
  .write.format('mongodb')
  .options(orders)
  .mode('ignore')
  .save();

await spark.read.jdbc(url, 'example_customers').createOrReplaceTempView('customers');
await spark.read.format('mongodb').options(orders).load().createOrReplaceTempView('orders');

const totals = spark.sql(`
  SELECT c.id, c.name, sum(item.price) AS spent
  FROM customers c JOIN (SELECT customer, explode(items) AS item FROM orders) o ON o.customer = c.id
  GROUP BY c.id, c.name`);

// The first run creates the table with its key. Every run then brings it up to date.
await totals
  .limit(0)
  .write.jdbc(url, 'example_totals', { mode: 'ignore', createTableColumnTypes: 'id INT PRIMARY KEY' });
await totals.write.jdbc(url, 'example_totals', { mode: 'upsert', keys: 'id' });
await spark.read.jdbc(url, 'example_totals').orderBy('id').show();

await spark.stop();
