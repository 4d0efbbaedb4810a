import { after } from 'node:test';
import { startCluster } from '../../scripts/cluster.js';

const given = process.env.FAISCA_TEST_REMOTE;
const cluster = given ? undefined : await startCluster({ token: crypto.randomUUID() });

/** The cluster in FAISCA_TEST_REMOTE, or else one that lives as long as this test file runs. */
export const url = given ?? cluster.url;

after(() => cluster?.stop());
// Exiting takes the daemons along, which dying of a signal would not.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1));
