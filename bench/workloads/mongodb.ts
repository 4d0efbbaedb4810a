import { mongoProgram, startMongodb } from '../../integration/servers/mongodb.ts';
import { databaseWorkload } from '../harness/databases.ts';

export default databaseWorkload('MongoDB', async (folder) => {
  const { uri, stop } = await startMongodb();
  const collection = [`--uri=${uri}`, '--collection=tool_orders'];
  return {
    format: 'mongodb',
    options: { 'connection.uri': uri },
    tableOption: 'collection',
    sparkOptions: { maxBatchSize: '4096', ordered: 'false', operationType: 'insert' },
    sparkPackage: 'org.mongodb.spark:mongo-spark-connector_2.13:10.5.0:jar:all',
    tool: {
      load: [mongoProgram('mongoimport'), ...collection, '--drop', '--numInsertionWorkers=2', `${folder}/orders.json`],
      dump: [mongoProgram('mongodump'), ...collection, '--out=-'],
    },
    stop,
  };
});
