import { join } from 'node:path';
import { ContainerClient, ContainerSASPermissions, StorageSharedKeyCredential } from '@azure/storage-blob';
import { npmProject } from '../npm-project.ts';
import { dataFolder, freePort, HOST, launch, PASSWORD, USER } from './server.ts';

const CONTAINER = 'lake';
const KEY = Buffer.from(PASSWORD).toString('base64');

/** Azure's Blob service with one container. `settings` are those that reach it. */
export async function startAzurite() {
  const main = join(npmProject('azurite', { azurite: '3.35.0' }), 'node_modules/azurite/dist/src/blob/main.js');
  const port = await freePort();
  const endpoint = `http://${HOST}:${port}/${USER}`;
  const credential = new StorageSharedKeyCredential(USER, KEY);
  const container = new ContainerClient(`${endpoint}/${CONTAINER}`, credential, { retryOptions: { maxTries: 1 } });
  const flags = ['--disableTelemetry', '--skipApiVersionCheck', '--inMemoryPersistence', '--silent'];
  const { stop } = await launch({
    command: [process.execPath, main, '--blobHost', HOST, '--blobPort', String(port), ...flags],
    folder: dataFolder('azurite'),
    options: { env: { ...process.env, AZURITE_ACCOUNTS: `${USER}:${KEY}` } },
    connect: () => container.createIfNotExists(),
  });
  return {
    root: `abfss://${CONTAINER}@${USER}.dfs.core.windows.net`,
    settings: { 'spark.faisca.azure.endpoint': endpoint, [`fs.azure.account.key.${USER}.dfs.core.windows.net`]: KEY },
    put: (key: string, body: string | Buffer) =>
      container.getBlockBlobClient(key).upload(body, Buffer.byteLength(body)),
    async sasToken(permissions: string) {
      const grant = {
        permissions: ContainerSASPermissions.parse(permissions),
        expiresOn: new Date(Date.now() + 3_600_000),
      };
      return new URL(await container.generateSasUrl(grant)).search;
    },
    stop,
  };
}
