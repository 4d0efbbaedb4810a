// A standalone Spark on loopback: a master, two workers and a Connect server. `npm run cluster` keeps it up until
// Ctrl-C; `npm run cluster -- COMMAND…` runs a command with SPARK_REMOTE set, and then stops it.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, openSync, readFileSync, rmSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { sparkHome, sparkPython } from './python-env.js';

const HOST = '127.0.0.1';
const WORKERS = 2;
const START_LIMIT_MS = 180_000;
const STOP_LIMIT_MS = 10_000;
const SMALL_DAEMON = {
  SPARK_DAEMON_MEMORY: '256m',
  SPARK_DAEMON_JAVA_OPTS: '-XX:+UseSerialGC -XX:TieredStopAtLevel=1 -Dspark.master.rest.enabled=false',
};

async function freePorts(count) {
  const servers = Array.from({ length: count }, () => createServer().listen(0, HOST));
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const ports = servers.map((server) => server.address().port);
  await Promise.all(servers.map((server) => once(server.close(), 'close')));
  return ports;
}

async function isListening(port) {
  const socket = connect(port, HOST);
  const connected = await once(socket, 'connect').then(Boolean, () => false);
  socket.destroy();
  return connected;
}

/** Each daemon leads a process group, which its executors and their children join. */
function signalGroup({ pid }, signal) {
  try {
    process.kill(-pid, signal);
  } catch (error) {
    if (error.code !== 'ESRCH') throw error;
  }
}

/**
 * Starts the cluster. The Connect server takes one core of each worker and leaves the other for a second application.
 * `token` makes it demand a token, and `settings` are further Spark settings of the server.
 */
export async function startCluster({ port, token, memory = '1g', settings = {} } = {}) {
  const python = sparkPython();
  const home = sparkHome(python);
  const folder = mkdtempSync(join(tmpdir(), 'faisca-cluster-'));
  const [masterPort, freePort, ...pagePorts] = await freePorts(3 + WORKERS);
  const connectPort = port ?? freePort;
  const master = `spark://${HOST}:${masterPort}`;
  const env = {
    ...process.env,
    SPARK_HOME: home,
    SPARK_LOCAL_IP: HOST,
    SPARK_LOCAL_DIRS: folder,
    SPARK_SCALA_VERSION: '2.13',
    PYSPARK_PYTHON: python,
  };
  const daemons = [];
  const start = (name, script, args, ownEnv = SMALL_DAEMON) => {
    const cwd = join(folder, name);
    mkdirSync(cwd);
    const log = openSync(join(folder, `${name}.log`), 'w');
    const options = { cwd, env: { ...env, ...ownEnv }, stdio: ['ignore', log, log], detached: true };
    daemons.push({ name, child: spawn(join(home, 'bin', script), args.map(String), options) });
  };
  const killAll = () => {
    for (const { child } of daemons) signalGroup(child, 'SIGKILL');
  };
  const stop = async () => {
    const running = daemons.map(({ child }) => child).filter((child) => child.exitCode === null && !child.signalCode);
    for (const child of running) signalGroup(child, 'SIGTERM');
    const exits = Promise.all(running.map((child) => once(child, 'exit')));
    await Promise.race([exits, sleep(STOP_LIMIT_MS, undefined, { ref: false })]);
    killAll();
    process.off('exit', killAll);
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  };
  const waitFor = async (awaitedPort) => {
    for (const deadline = Date.now() + START_LIMIT_MS; !(await isListening(awaitedPort)); await sleep(200)) {
      const failed = daemons.find(({ child }) => child.exitCode !== null);
      if (!failed && Date.now() < deadline) continue;
      const { name } = failed ?? daemons.at(-1);
      const log = readFileSync(join(folder, `${name}.log`), 'utf8').slice(-3000);
      await stop();
      throw new Error(`Spark's ${name} did not start. It needs Java 17 or 21. The end of its log:\n${log}`);
    }
  };
  process.on('exit', killAll);

  const listen = (index) => ['--host', HOST, '--webui-port', pagePorts[index]];
  start('master', 'spark-class', ['org.apache.spark.deploy.master.Master', ...listen(0), '--port', masterPort]);
  await waitFor(masterPort);
  for (let worker = 1; worker <= WORKERS; worker++) {
    const resources = ['--cores', 2, '--memory', '8g', '--work-dir', join(folder, `worker-${worker}`)];
    start(`worker-${worker}`, 'spark-class', [
      'org.apache.spark.deploy.worker.Worker',
      ...listen(worker),
      ...resources,
      master,
    ]);
  }
  const conf = {
    'spark.connect.grpc.binding.address': HOST,
    'spark.connect.grpc.binding.port': connectPort,
    'spark.driver.memory': memory,
    'spark.executor.memory': memory,
    'spark.executor.cores': 1,
    'spark.cores.max': WORKERS,
    'spark.sql.shuffle.partitions': 2 * WORKERS,
    'spark.sql.warehouse.dir': join(folder, 'warehouse'),
    'spark.ui.enabled': false,
    ...settings,
  };
  const server = ['--class', 'org.apache.spark.sql.connect.service.SparkConnectServer', '--master', master];
  const flags = Object.entries(conf).flatMap(([key, value]) => ['--conf', `${key}=${value}`]);
  start('connect', 'spark-submit', [...server, ...flags, 'spark-internal'], {
    SPARK_CONNECT_AUTHENTICATE_TOKEN: token,
  });
  await waitFor(connectPort);
  return { url: `sc://${HOST}:${connectPort}${token ? `/;token=${token}` : ''}`, master, folder, stop };
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const [command, ...args] = process.argv.slice(2);
  const interrupted = Promise.race(['SIGINT', 'SIGTERM', 'SIGHUP'].map((signal) => once(process, signal)));
  const cluster = await startCluster({
    port: process.env.PORT && Number(process.env.PORT),
    token: process.env.SPARK_CONNECT_AUTHENTICATE_TOKEN,
    memory: process.env.SPARK_EXECUTOR_MEMORY,
  });
  console.log(`Spark is up: ${cluster.url}\nMaster: ${cluster.master}\nLogs: ${cluster.folder}`);
  const env = {
    ...process.env,
    SPARK_REMOTE: cluster.url,
    FAISCA_TEST_REMOTE: cluster.url,
    FAISCA_CLUSTER_MASTER: cluster.master,
  };
  const finished = command ? [once(spawn(command, args, { env, stdio: 'inherit' }), 'exit')] : [];
  try {
    const [status] = await Promise.race([interrupted, ...finished]);
    if (command) process.exitCode = typeof status === 'number' ? status : 1;
  } finally {
    await cluster.stop();
  }
}
