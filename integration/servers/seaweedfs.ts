import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CreateBucketCommand, PutObjectCommand, S3Client } from '@aws-sdk/client-s3';
import { condaPrograms, dataFolder, freePort, HOST, launch, PASSWORD, USER } from './server.ts';

const BUCKET = 'lake';

/** An S3 service with one bucket. `settings` are those that reach it. */
export async function startSeaweedfs() {
  process.env.AWS_EC2_METADATA_DISABLED = 'true';
  const folder = dataFolder('seaweedfs');
  const identities = [{ name: USER, credentials: [{ accessKey: USER, secretKey: PASSWORD }], actions: ['Admin'] }];
  writeFileSync(join(folder, 's3.json'), JSON.stringify({ identities }));
  const ports = new Set<number>();
  const names = ['s3', 'master', 'volume', 'filer'].flatMap((part) => [`${part}.port`, `${part}.port.grpc`]);
  while (ports.size < names.length) ports.add(await freePort());
  const [s3Port] = ports;
  const endpoint = `http://${HOST}:${s3Port}`;
  const flags = [
    ...[`-dir=${folder}`, `-ip=${HOST}`, `-ip.bind=${HOST}`, `-s3.ip.bind=${HOST}`, '-master.telemetry=false'],
    ...['-s3', '-s3.config=s3.json', '-s3.port.iceberg=0', '-s3.localSocket=s3.sock', '-filer.localSocket=filer.sock'],
    ...['-master.volumeSizeLimitMB=256', '-volume.max=32', '-volume.minFreeSpace=100MiB'],
    ...[...ports].map((port, i) => `-${names[i]}=${port}`),
  ];
  const credentials = { accessKeyId: USER, secretAccessKey: PASSWORD };
  const client = new S3Client({ endpoint, credentials, region: 'us-east-1', forcePathStyle: true, maxAttempts: 1 });
  const put = (Key: string, Body: string | Buffer) => client.send(new PutObjectCommand({ Bucket: BUCKET, Key, Body }));
  const { stop } = await launch({
    command: [join(condaPrograms('seaweedfs'), 'weed'), 'server', ...flags],
    folder,
    async connect() {
      // The bucket may be left from an attempt at which no volume was ready. If it is missing, the put fails.
      await client.send(new CreateBucketCommand({ Bucket: BUCKET })).catch(() => {});
      await put('ready', 'yes');
    },
  });
  const settings = {
    'spark.hadoop.fs.s3a.endpoint': endpoint,
    'spark.hadoop.fs.s3a.access.key': USER,
    'spark.hadoop.fs.s3a.secret.key': PASSWORD,
    'spark.hadoop.fs.s3a.path.style.access': 'true',
  };
  return { root: `s3a://${BUCKET}`, settings, put, stop };
}
