import type { SparkSession } from 'faisca';
import type { SqlServer } from '../servers/server.ts';

export function accessTo({ url, user, password }: SqlServer, spark: SparkSession) {
  const read = (table: string, options = {}, session = spark) =>
    session.read.jdbc(url, table, { user, password, ...options });
  const write = (frame, table: string, options = {}) => frame.write.jdbc(url, table, { user, password, ...options });
  return { read, write };
}
