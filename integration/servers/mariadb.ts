import { execFileSync } from 'node:child_process';
import { existsSync, writeFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import mysql from 'mysql2/promise';
import {
  DATABASE,
  dataFolder,
  freePort,
  HOST,
  installDebian,
  launch,
  PASSWORD,
  type SqlServer,
  USER,
} from './server.ts';

const SERVER = '/usr/sbin/mariadbd';

export async function startMariadb(...flags: string[]): Promise<SqlServer> {
  if (!existsSync(SERVER)) installDebian('mariadb-server', 'mariadb-client');
  const [folder, port] = [dataFolder('mariadb'), await freePort()];
  const common = ['--no-defaults', `--datadir=${join(folder, 'data')}`, `--user=${userInfo().username}`];
  execFileSync('mariadb-install-db', [...common, '--skip-test-db', '--skip-name-resolve'], { stdio: 'pipe' });
  const setup = join(folder, 'setup.sql');
  const grant = `GRANT ALL ON *.* TO ${USER}@'${HOST}' IDENTIFIED BY '${PASSWORD}'`;
  writeFileSync(setup, `CREATE DATABASE ${DATABASE} CHARACTER SET utf8mb4;\n${grant};\n`);
  const network = [
    `--bind-address=${HOST}`,
    `--port=${port}`,
    `--socket=${join(folder, 'socket')}`,
    '--skip-name-resolve',
  ];
  const account = { user: USER, password: PASSWORD, port };
  const { client, stop } = await launch({
    command: [SERVER, ...common, ...network, `--init-file=${setup}`, ...flags],
    folder,
    connect: () => mysql.createConnection({ ...account, host: HOST, database: DATABASE, multipleStatements: true }),
  });
  return {
    ...account,
    url: `jdbc:mysql://${HOST}:${port}/${DATABASE}`,
    clientCommand: [
      'mariadb',
      '--no-defaults',
      '--quick',
      '--local-infile',
      `-h${HOST}`,
      `-P${port}`,
      `-u${USER}`,
      `-p${PASSWORD}`,
      DATABASE,
      '-e',
    ],
    async run(sql) {
      const [results] = await client.query({
        sql: `DO 0; ${sql}`,
        rowsAsArray: true,
        typeCast: (field) => field.string('utf8'),
      });
      const last = (results as unknown[]).at(-1);
      return Array.isArray(last) ? last : [];
    },
    stop: () => client.end().finally(stop),
  };
}
