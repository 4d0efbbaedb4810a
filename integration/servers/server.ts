/** Installs and runs throwaway servers: on a free loopback port, with their data in the temp folder. */
import { execFileSync, type SpawnOptions, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, existsSync, mkdtempSync, openSync, readFileSync, rmSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

export const HOST = '127.0.0.1';
const START_MILLISECONDS = 120_000;
const toStderr: SpawnOptions = { stdio: ['ignore', 2, 2], env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' } };

export function installDebian(...packages: string[]): void {
  execFileSync('apt-get', ['update', '-qq'], toStderr);
  execFileSync('apt-get', ['install', '-y', '-qq', '--no-install-recommends', ...packages], toStderr);
}

/** The path of a program, whose Debian package of the same name is installed if it is missing. */
export function debianProgram(name: string): string {
  const find = (): string | undefined =>
    process.env
      .PATH!.split(delimiter)
      .map((folder) => join(folder, name))
      .find(existsSync);
  if (!find()) installDebian(name);
  return find()!;
}

/** The folder with the programs of these conda-forge packages, which are installed under .cache/ on first use. */
export function condaPrograms(name: string, ...others: string[]): string {
  const prefix = fileURLToPath(new URL(`../../.cache/${name}`, import.meta.url));
  if (!existsSync(join(prefix, 'bin'))) {
    execFileSync('micromamba', ['create', '-q', '-y', '-p', prefix, '-c', 'conda-forge', name, ...others], toStderr);
  }
  return join(prefix, 'bin');
}

export async function freePort(): Promise<number> {
  const probe = createServer().listen(0, HOST);
  await once(probe, 'listening');
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), 'close');
  return port;
}

export function dataFolder(name: string): string {
  return mkdtempSync(join(tmpdir(), `faisca-${name}-`));
}

export interface Launch<Client> {
  readonly command: readonly [program: string, ...args: string[]];
  /** It is removed when the server stops. */
  readonly folder: string;
  readonly options?: SpawnOptions;
  /** One that ends the server at once, since its data is thrown away. */
  readonly stopSignal?: NodeJS.Signals;
  /** Tried until the server answers. */
  connect(): Promise<Client>;
}

export async function launch<Client>({ command, folder, options, stopSignal = 'SIGKILL', connect }: Launch<Client>) {
  const logFile = join(folder, 'server.log');
  const log = openSync(logFile, 'w');
  const server = spawn(command[0], command.slice(1), { ...options, cwd: folder, stdio: ['ignore', log, log] });
  closeSync(log);
  const ended = once(server, 'exit');
  const kill = () => server.kill(stopSignal);
  process.once('exit', kill);
  async function stop(): Promise<void> {
    process.off('exit', kill);
    kill();
    await ended;
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  }
  for (const deadline = Date.now() + START_MILLISECONDS; ; await setTimeout(100)) {
    try {
      return { client: await connect(), stop };
    } catch (cause) {
      if (server.exitCode === null && Date.now() < deadline) continue;
      const output = readFileSync(logFile, 'utf8').slice(-2000);
      await stop();
      throw new Error(`${command[0]} did not start:\n${output}`, { cause });
    }
  }
}

export interface SqlServer {
  /** A JDBC URL with no credentials. */
  readonly url: string;
  readonly user: string;
  readonly password: string;
  readonly port: number;
  /** The database's own client, up to the statement that it is to run. */
  readonly clientCommand: readonly string[];
  /** Runs statements, and gives the rows of the last one as text. */
  run(sql: string): Promise<(string | null)[][]>;
  stop(): Promise<void>;
}

export const DATABASE = 'shop';
export const USER = 'faisca';
export const PASSWORD = 'loopback-only';
