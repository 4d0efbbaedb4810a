#!/usr/bin/env node
import { createRequire } from 'node:module';
import { reportFailure, UsageError } from './failures.ts';

interface Subcommand {
  readonly summary: string;
  readonly load: () => Promise<{ usage: string; run(args: string[]): Promise<void> }>;
}

const SUBCOMMANDS = new Map<string, Subcommand>([
  ['submit', { summary: 'run a TypeScript, JavaScript or PySpark program', load: () => import('./submit.ts') }],
  ['serve', { summary: 'serve Spark Connect, for PySpark programs', load: () => import('./serve.ts') }],
  ['sql', { summary: 'run SQL from the command line, a file or a prompt', load: () => import('./sql.ts') }],
  ['shell', { summary: 'open a TypeScript prompt with a session', load: () => import('./shell.ts') }],
  ['history', { summary: 'show the monitoring page of programs that have ended', load: () => import('./history.ts') }],
]);

const OVERVIEW = `Usage: faisca <command> [options]

${[...SUBCOMMANDS].map(([name, { summary }]) => `  ${name.padEnd(9)}${summary}`).join('\n')}

Run faisca <command> --help for its options, and faisca --version for the version.`;

const isHelp = (arg: string | undefined): boolean => arg === '--help' || arg === '-h';

async function main([name, ...args]: string[]): Promise<void> {
  if (name === '--version') return console.log(createRequire(import.meta.url)('faisca/package.json').version);
  if (isHelp(name) || name === 'help') return console.log(OVERVIEW);
  const subcommand = await SUBCOMMANDS.get(name)?.load();
  try {
    if (!subcommand)
      throw new UsageError(name === undefined ? 'A command is needed.' : `There is no command '${name}'.`);
    if (isHelp(args[0])) console.log(subcommand.usage);
    else await subcommand.run(args);
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    console.error(`faisca: ${error.message}\n\n${subcommand?.usage ?? OVERVIEW}`);
    process.exitCode = 2;
  }
}

await main(process.argv.slice(2)).catch(reportFailure);
