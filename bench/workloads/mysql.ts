import { startMariadb } from '../../integration/servers/mariadb.ts';
import { databaseWorkload, jdbcParticulars, toolTable } from '../harness/databases.ts';

export default databaseWorkload('MariaDB', async (folder, rows) => {
  const server = await startMariadb('--innodb-buffer-pool-size=1G', '--innodb-log-file-size=1G');
  const load = `${toolTable('DATETIME(6)')}; LOAD DATA LOCAL INFILE '${folder}/orders.tsv' INTO TABLE tool_orders`;
  return {
    ...jdbcParticulars(server, rows, { driver: 'com.mysql.cj.jdbc.Driver', rewriteBatchedStatements: 'true' }),
    sparkPackage: 'com.mysql:mysql-connector-j:8.4.0',
    tool: { load: [...server.clientCommand, load], dump: [...server.clientCommand, 'SELECT * FROM tool_orders'] },
  };
});
