// Everything that needs a Spark cluster, in one file so that one cluster serves it all.
import { describe } from 'node:test';
import { connectionTests } from './connection.ts';
import { databaseTests } from './databases.ts';
import { executorTests } from './executors.ts';
import { fileTests } from './files.ts';
import { sameProgramTests } from './same-program.ts';
import { streamTests } from './streams.ts';
import { url } from './test-cluster.ts';

describe('the connection', () => connectionTests(url));
describe('databases', () => databaseTests(url));
describe('files', () => fileTests(url));
describe('the same program on both engines', () => sameProgramTests(url));
describe('the executors', () => executorTests(url));
describe('streams', () => streamTests(url));
