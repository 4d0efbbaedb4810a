import { after } from 'node:test';
import { SparkSession } from 'faisca';

/** The address of a Spark Connect server. Where it is set, the behavioural tests run on the cluster engine. */
export const remote = process.env.FAISCA_TEST_REMOTE;

/** Builds a session in UTC, on the engine under test. The caller stops it. */
export function createSession(settings: Record<string, string | number | boolean> = {}) {
  const builder = remote ? SparkSession.builder.remote(remote) : SparkSession.builder.master('local[2]');
  return builder.config({ 'spark.sql.session.timeZone': 'UTC', ...settings }).create();
}

/** The session that the tests of one file share. */
export const spark = await createSession();

after(() => spark.stop());
