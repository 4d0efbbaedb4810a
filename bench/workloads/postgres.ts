import { startPostgres } from '../../integration/servers/postgres.ts';
import { databaseWorkload, jdbcParticulars, toolTable } from '../harness/databases.ts';

export default databaseWorkload('PostgreSQL', async (folder, rows) => {
  const server = await startPostgres();
  const load = [toolTable('TIMESTAMPTZ'), '-c', `\\copy tool_orders FROM '${folder}/orders.tsv'`];
  return {
    ...jdbcParticulars(server, rows, { driver: 'org.postgresql.Driver', reWriteBatchedInserts: 'true' }),
    sparkPackage: 'org.postgresql:postgresql:42.7.4',
    tool: { load: [...server.clientCommand, ...load], dump: [...server.clientCommand, 'COPY tool_orders TO STDOUT'] },
  };
});
