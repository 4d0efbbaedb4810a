import { execFileSync } from 'node:child_process';
import { chownSync, existsSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import pg from 'pg';
import { dataFolder, freePort, HOST, installDebian, launch, PASSWORD, type SqlServer, USER } from './server.ts';

const VERSIONS = '/usr/lib/postgresql';
const NOBODY = 65534;

function programs(): string | undefined {
  const folders = existsSync(VERSIONS) ? readdirSync(VERSIONS).map((version) => join(VERSIONS, version, 'bin')) : [];
  return folders.findLast((folder) => existsSync(join(folder, 'postgres')));
}

export async function startPostgres(): Promise<SqlServer> {
  if (!programs()) installDebian('postgresql');
  const program = (name: string): string => join(programs()!, name);
  const [folder, port] = [dataFolder('postgres'), await freePort()];
  // PostgreSQL refuses to run as root.
  const options = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : undefined;
  if (options) chownSync(folder, NOBODY, NOBODY);
  writeFileSync(join(folder, 'password'), PASSWORD, { mode: 0o644 });
  const setup = [
    '-D',
    'data',
    '-U',
    USER,
    '--pwfile=password',
    '-A',
    'scram-sha-256',
    '-E',
    'UTF8',
    '--no-locale',
    '--no-sync',
  ];
  execFileSync(program('initdb'), setup, { ...options, cwd: folder, stdio: 'pipe' });
  const account = { user: USER, password: PASSWORD, port };
  const { client, stop } = await launch({
    command: [program('postgres'), '-D', 'data', '-h', HOST, '-p', String(port), '-k', folder],
    folder,
    options,
    stopSignal: 'SIGQUIT',
    async connect() {
      const made = new pg.Client({ ...account, host: HOST, database: 'postgres' });
      await made.connect();
      return made;
    },
  });
  return {
    ...account,
    url: `jdbc:postgresql://${HOST}:${port}/postgres`,
    clientCommand: [
      program('psql'),
      '-Xq',
      '-vON_ERROR_STOP=1',
      `postgres://${USER}:${PASSWORD}@${HOST}:${port}/postgres`,
      '-c',
    ],
    async run(text) {
      const types = { getTypeParser: () => (value: string) => value };
      return [await client.query({ text, rowMode: 'array', types })].flat().at(-1)!.rows;
    },
    stop: () => client.end().finally(stop),
  };
}
