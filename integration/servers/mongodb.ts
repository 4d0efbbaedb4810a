import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { type Db, MongoClient } from 'mongodb';
import { condaPrograms, DATABASE, dataFolder, freePort, HOST, launch } from './server.ts';

export interface MongoServer {
  /** It names the database. */
  readonly uri: string;
  readonly db: Db;
  stop(): Promise<void>;
}

export function mongoProgram(name: string): string {
  return join(condaPrograms('mongodb', 'mongo-tools'), name);
}

/** Alone, or as a replica set of one member, which has transactions. */
export async function startMongodb({ replicaSet = false } = {}): Promise<MongoServer> {
  const [folder, port] = [dataFolder('mongodb'), await freePort()];
  const uri = `mongodb://${HOST}:${port}/${DATABASE}`;
  const flags = [
    '--dbpath',
    folder,
    '--bind_ip',
    HOST,
    '--port',
    String(port),
    '--nounixsocket',
    '--wiredTigerCacheSizeGB',
    '1',
  ];
  const { client, stop } = await launch({
    command: [mongoProgram('mongod'), ...flags, ...(replicaSet ? ['--replSet', 'test'] : [])],
    folder,
    connect: () => MongoClient.connect(uri, { directConnection: true, serverSelectionTimeoutMS: 300 }),
  });
  if (replicaSet) {
    const admin = client.db('admin');
    await admin.command({ replSetInitiate: { _id: 'test', members: [{ _id: 0, host: `${HOST}:${port}` }] } });
    while (!(await admin.command({ hello: 1 })).isWritablePrimary) await setTimeout(100);
  }
  await client.close();
  const patient = new MongoClient(uri);
  return { uri, db: patient.db(), stop: () => patient.close().finally(stop) };
}
