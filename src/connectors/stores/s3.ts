/** `s3://` and `s3a://`, configured as Hadoop's S3A is. */
import { createReadStream } from 'node:fs';
import type { S3Client, S3ClientConfig } from '@aws-sdk/client-s3';
import { notImplemented, SparkError } from '../../core/errors.ts';
import type { Settings } from '../../core/settings.ts';
import type { ConnectorContext } from '../../engine/connector.ts';
import { optionalPackage } from '../../engine/connector-package.ts';
import type { ObjectStore } from '../../engine/file-system.ts';
import { hadoopSetting } from './hadoop-settings.ts';
import { type Bucket, type Entry, folderEntry, rootOf, Store } from './store.ts';

const PACKAGES = ['@aws-sdk/client-s3', '@aws-sdk/lib-storage'];
const MAX_CLIENTS = 16;
const PART_SIZE = 32 * 2 ** 20;

/** To ignore these would act under another identity, or store data less safely, than was asked for. */
const LACKING = ['assumed.role.arn', 'encryption.algorithm', 'server-side-encryption-algorithm', 'proxy.host'];

interface Access {
  readonly config: S3ClientConfig;
  readonly isAnonymous: boolean;
}

function accessOf(bucket: string, settings: Settings): Access {
  const setting = (name: string) => hadoopSetting(settings, `fs.s3a.bucket.${bucket}.${name}`, `fs.s3a.${name}`);
  const lacking = LACKING.find(setting);
  if (lacking) throw notImplemented(`The setting fs.s3a.${lacking}`);
  const [accessKeyId, secretAccessKey, endpoint] = ['access.key', 'secret.key', 'endpoint'].map(setting);
  if (!accessKeyId !== !secretAccessKey)
    throw new SparkError(
      'INVALID_CONF_VALUE.REQUIREMENT',
      'The settings fs.s3a.access.key and fs.s3a.secret.key go together.',
    );
  const scheme = setting('connection.ssl.enabled')?.toLowerCase() === 'false' ? 'http' : 'https';
  const config: S3ClientConfig = {
    endpoint: endpoint && (endpoint.includes('://') ? endpoint : `${scheme}://${endpoint}`),
    region: setting('endpoint.region') ?? process.env.AWS_REGION ?? 'us-east-1',
    followRegionRedirects: true,
    forcePathStyle: setting('path.style.access')?.toLowerCase() === 'true',
    credentials:
      accessKeyId && secretAccessKey
        ? { accessKeyId, secretAccessKey, sessionToken: setting('session.token') }
        : undefined,
    // Many services that speak S3 lack its newer checksums.
    requestChecksumCalculation: 'WHEN_REQUIRED',
    responseChecksumValidation: 'WHEN_REQUIRED',
    requestHandler: { connectionTimeout: 30_000, socketTimeout: 200_000 },
  };
  return { config, isAnonymous: !accessKeyId && /Anonymous/.test(setting('aws.credentials.provider') ?? '') };
}

const UNSIGNED: S3ClientConfig = {
  credentials: { accessKeyId: '', secretAccessKey: '' },
  signer: { sign: async (request) => request },
};

/** Clients are shared for the sake of their connections, which keep no process alive. */
const clients = new Map<string, S3Client>();

function entryOf(key: string, size = 0, modified?: Date, version = ''): Entry {
  return { key, isFolder: false, size, modifiedMs: modified?.getTime() ?? 0, version };
}

export async function openS3(location: string, { settings, signal }: ConnectorContext): Promise<ObjectStore> {
  const [sdk, { Upload }] = await optionalPackage('S3', PACKAGES, () =>
    Promise.all([import('@aws-sdk/client-s3'), import('@aws-sdk/lib-storage')]),
  );
  const root = rootOf(location);
  const Bucket = root.split('/')[2];
  if (!/^[\w.-]+$/.test(Bucket))
    throw new SparkError('INVALID_PATH', `${root} names no bucket. Write s3a://bucket/path.`);
  const access = accessOf(Bucket, settings);
  const identity = JSON.stringify(access);
  const client = clients.get(identity) ?? new sdk.S3Client({ ...access.config, ...(access.isAnonymous && UNSIGNED) });
  if (clients.size >= MAX_CLIENTS) clients.clear();
  clients.set(identity, client);
  const options = { abortSignal: signal };

  const bucket: Bucket = {
    credentialAdvice: 'Check spark.hadoop.fs.s3a.access.key and spark.hadoop.fs.s3a.secret.key.',
    async *list(Prefix, recursive, from) {
      const query = {
        Bucket,
        Prefix,
        Delimiter: recursive ? undefined : '/',
        StartAfter: from === Prefix ? undefined : from,
      };
      for await (const page of sdk.paginateListObjectsV2({ client }, query, options)) {
        for (const { Key, Size, LastModified, ETag } of page.Contents ?? [])
          yield entryOf(Key!, Size, LastModified, ETag);
        for (const folder of page.CommonPrefixes ?? []) yield folderEntry(folder.Prefix!);
      }
    },
    async head(Key) {
      const head = await client.send(new sdk.HeadObjectCommand({ Bucket, Key }), options);
      const isFolder = head.ContentLength === 0 && /directory/.test(head.ContentType ?? '');
      return isFolder ? folderEntry(Key) : entryOf(Key, head.ContentLength, head.LastModified, head.ETag);
    },
    async get(Key, IfMatch) {
      return (await client.send(new sdk.GetObjectCommand({ Bucket, Key, IfMatch }), options))
        .Body as NodeJS.ReadableStream;
    },
    async put(Key, contents, onlyIfAbsent) {
      const Body = Buffer.from(contents);
      await client.send(
        new sdk.PutObjectCommand({ Bucket, Key, Body, IfNoneMatch: onlyIfAbsent ? '*' : undefined }),
        options,
      );
    },
    async upload(Key, localFile) {
      signal?.throwIfAborted();
      const Body = createReadStream(localFile);
      const upload = new Upload({ client, params: { Bucket, Key, Body }, partSize: PART_SIZE, queueSize: 2 });
      const abort = (): void => void upload.abort();
      signal?.addEventListener('abort', abort);
      try {
        await upload.done();
      } finally {
        signal?.removeEventListener('abort', abort);
        Body.destroy();
      }
    },
    async delete(Key) {
      await client.send(new sdk.DeleteObjectCommand({ Bucket, Key }), options);
    },
  };
  return new Store(root, bucket, signal);
}
