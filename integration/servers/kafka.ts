import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Admin } from '@platformatic/kafka';
import { dataFolder, freePort, HOST, installDebian, launch, PASSWORD, USER } from './server.ts';

const VERSION = '4.1.0';
const JAVA = ['-Xmx320m', '-XX:+UseSerialGC', '-XX:TieredStopAtLevel=1', '-Djava.net.preferIPv4Stack=true'];

const POM = `<project><modelVersion>4.0.0</modelVersion><groupId>faisca</groupId><artifactId>broker</artifactId>
<version>1</version><dependencies><dependency><groupId>org.apache.kafka</groupId><artifactId>kafka_2.13</artifactId>
<version>${VERSION}</version></dependency><dependency><groupId>org.slf4j</groupId><artifactId>slf4j-simple</artifactId>
<version>1.7.36</version></dependency></dependencies></project>`;

/** The class path of the broker, whose jars Maven fetches on first use. */
function classPath(): string {
  const folder = fileURLToPath(new URL(`../../.cache/kafka-${VERSION}`, import.meta.url));
  if (!existsSync(join(folder, 'jars'))) {
    if (!process.env.PATH!.split(delimiter).some((bin) => existsSync(join(bin, 'mvn')))) installDebian('maven');
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, 'pom.xml'), POM);
    const goal = ['dependency:copy-dependencies', '-DoutputDirectory=draft'];
    execFileSync('mvn', ['-q', '-B', ...goal], { cwd: folder, stdio: ['ignore', 2, 2] });
    renameSync(join(folder, 'draft'), join(folder, 'jars'));
  }
  return join(folder, 'jars', '*');
}

/** A key and a certificate for the loopback address, as a Java keystore and as the certificate's PEM. */
function makeCertificate(keystore: string): string {
  const store = ['-keystore', keystore, '-storepass', PASSWORD, '-alias', 'broker'];
  execFileSync('keytool', ['-genkeypair', ...store, '-keyalg', 'EC', '-dname', 'CN=broker', '-ext', `san=ip:${HOST}`], {
    stdio: 'pipe',
  });
  return execFileSync('keytool', ['-exportcert', '-rfc', ...store], { encoding: 'utf8' });
}

/** One KRaft node that is broker and controller, with an open listener and one that needs TLS and a password. */
export async function startKafka() {
  const folder = dataFolder('kafka');
  const [plain, secure, controller] = [await freePort(), await freePort(), await freePort()].map(
    (port) => `${HOST}:${port}`,
  );
  const certificate = makeCertificate(join(folder, 'broker.p12'));
  const settings = {
    'process.roles': 'broker,controller',
    'node.id': 1,
    'controller.quorum.voters': `1@${controller}`,
    'controller.listener.names': 'CONTROLLER',
    listeners: `PLAINTEXT://${plain},SASL_SSL://${secure},CONTROLLER://${controller}`,
    'listener.security.protocol.map': 'PLAINTEXT:PLAINTEXT,SASL_SSL:SASL_SSL,CONTROLLER:PLAINTEXT',
    'sasl.enabled.mechanisms': 'PLAIN',
    'listener.name.sasl_ssl.plain.sasl.jaas.config': `org.apache.kafka.common.security.plain.PlainLoginModule required user_${USER}="${PASSWORD}";`,
    'ssl.keystore.location': join(folder, 'broker.p12'),
    'ssl.keystore.password': PASSWORD,
    'log.dirs': join(folder, 'data'),
    'log.cleaner.dedupe.buffer.size': 2 << 20,
    'offsets.topic.replication.factor': 1,
    'transaction.state.log.replication.factor': 1,
    'transaction.state.log.min.isr': 1,
    'transaction.state.log.num.partitions': 1,
  };
  const file = join(folder, 'server.properties');
  writeFileSync(
    file,
    Object.entries(settings)
      .map(([name, value]) => `${name}=${value}\n`)
      .join(''),
  );
  const java = [...JAVA, '-Dorg.slf4j.simpleLogger.defaultLogLevel=warn', '-cp', classPath()];
  const clusterId = `A${randomBytes(16).toString('base64url').slice(1)}`;
  execFileSync('java', [...java, 'kafka.tools.StorageTool', 'format', '-t', clusterId, '-c', file], { stdio: 'pipe' });
  const { client: admin, stop } = await launch({
    command: ['java', ...java, 'kafka.Kafka', file],
    folder,
    async connect() {
      const admin = new Admin({ clientId: 'tests', bootstrapBrokers: [plain], retries: 0, timeout: 30_000 });
      try {
        await admin.createTopics({ topics: ['ready'] });
        return admin;
      } catch (error) {
        await admin.close();
        throw error;
      }
    },
  });
  return { plain, secure, certificate, admin, stop: () => admin.close().finally(stop) };
}
