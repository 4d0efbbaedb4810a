// Every behavioural test and every example, on the cluster engine.
import { readFileSync } from 'node:fs';
import { globSync } from 'tinyglobby';
import { exampleTests, suiteTests } from '../../integration/cluster/same-program.ts';
import { url } from '../../integration/cluster/test-cluster.ts';

const usesTheSharedSession = (file) => /\/session\.ts';/.test(readFileSync(file, 'utf8'));

suiteTests(url, globSync('test/**/*.test.ts', { ignore: '**/fixtures/**' }).filter(usesTheSharedSession).sort());
exampleTests(url, 'examples/*/job.ts');
