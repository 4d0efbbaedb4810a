/** `abfss://` and `wasbs://`, configured as Hadoop's drivers are. Both go through the Blob service. */
import type { BlobItem } from '@azure/storage-blob';
import { notImplemented, SparkError } from '../../core/errors.ts';
import type { Settings } from '../../core/settings.ts';
import type { ConnectorContext } from '../../engine/connector.ts';
import { optionalPackage } from '../../engine/connector-package.ts';
import type { ObjectStore } from '../../engine/file-system.ts';
import { hadoopSetting } from './hadoop-settings.ts';
import { type Bucket, type Entry, folderEntry, rootOf, Store } from './store.ts';

/** The Blob service's URL, for an emulator or a private endpoint. */
const ENDPOINT = 'spark.faisca.azure.endpoint';
const ROOT = /^\w+:\/\/([\w$-]+)@([a-z\d]+)\.(?:dfs|blob)\.([a-z\d.-]+)$/i;

interface Access {
  readonly account: string;
  readonly containerUrl: string;
  readonly key?: string;
  readonly sas?: string;
}

function accessOf(root: string, settings: Settings): Access {
  const [, container, account, domain] = ROOT.exec(root) ?? [];
  if (!container) {
    const message = `${root} names no container. Write abfss://container@account.dfs.core.windows.net/path.`;
    throw new SparkError('INVALID_PATH', message);
  }
  const hosts = ['dfs', 'blob'].map((service) => `${account}.${service}.${domain}`);
  const ofAccount = (name: string) => hadoopSetting(settings, ...hosts.map((host) => `${name}.${host}`));
  const setting = (name: string) => ofAccount(name) ?? hadoopSetting(settings, name);
  const type = setting('fs.azure.account.auth.type');
  if (type && type !== 'SharedKey' && type !== 'SAS') throw notImplemented(`The fs.azure.account.auth.type ${type}`);
  const sas = ofAccount(`fs.azure.sas.${container}`) ?? setting('fs.azure.sas.fixed.token');
  const usesSas = type === 'SAS' || (type === undefined && sas !== undefined);
  const endpoint = settings.get(ENDPOINT)?.replace(/\/$/, '') ?? `https://${hosts[1]}`;
  const credential = usesSas ? { sas: sas?.replace(/^\?/, '') } : { key: setting('fs.azure.account.key') };
  return { account, containerUrl: `${endpoint}/${container}`, ...credential };
}

type Properties = Partial<Pick<BlobItem['properties'], 'contentLength' | 'lastModified' | 'etag'>>;

function entryOf(
  key: string,
  { contentLength, lastModified, etag }: Properties,
  metadata: BlobItem['metadata'],
): Entry {
  // An account with a hierarchical namespace shows each folder as an empty blob.
  if (metadata?.hdi_isfolder === 'true') return folderEntry(key);
  const version = `"${etag?.replaceAll('"', '')}"`;
  return { key, isFolder: false, size: contentLength ?? 0, modifiedMs: lastModified?.getTime() ?? 0, version };
}

export async function openAzure(location: string, { settings, signal }: ConnectorContext): Promise<ObjectStore> {
  const sdk = await optionalPackage('Azure Storage', ['@azure/storage-blob'], () => import('@azure/storage-blob'));
  const root = rootOf(location);
  const { account, containerUrl, key: accountKey, sas } = accessOf(root, settings);
  const credential = accountKey
    ? new sdk.StorageSharedKeyCredential(account, accountKey)
    : new sdk.AnonymousCredential();
  const container = new sdk.ContainerClient(sas ? `${containerUrl}?${sas}` : containerUrl, credential);
  const blob = (key: string) => container.getBlockBlobClient(key);
  const options = { abortSignal: signal };

  const bucket: Bucket = {
    credentialAdvice: `Check fs.azure.account.key.${root.split('@')[1]}, or the SAS token and its permissions.`,
    async *list(prefix, recursive) {
      const query = { ...options, prefix, includeMetadata: true };
      if (recursive) {
        for await (const item of container.listBlobsFlat(query))
          yield entryOf(item.name, item.properties, item.metadata);
        return;
      }
      const folders = new Set<string>();
      for await (const item of container.listBlobsByHierarchy('/', query)) {
        const entry =
          item.kind === 'prefix' ? folderEntry(item.name) : entryOf(item.name, item.properties, item.metadata);
        if (entry.isFolder) folders.add(entry.key.replace(/\/?$/, '/'));
        else yield entry;
      }
      yield* [...folders].map(folderEntry);
    },
    async head(key) {
      const properties = await blob(key).getProperties(options);
      return entryOf(key, properties, properties.metadata);
    },
    async get(key, ifMatch) {
      return (await blob(key).download(0, undefined, { ...options, conditions: { ifMatch } })).readableStreamBody!;
    },
    async put(key, contents, onlyIfAbsent) {
      const conditions = onlyIfAbsent ? { ifNoneMatch: '*' } : undefined;
      await blob(key).upload(contents, Buffer.byteLength(contents), { ...options, conditions });
    },
    async upload(key, localFile) {
      await blob(key).uploadFile(localFile, options);
    },
    async delete(key) {
      await blob(key).delete(options);
    },
  };
  return new Store(root, bucket, signal);
}
