/** The recorded cases: queries with the answers that Spark gave. */
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

export type Row = readonly (string | null)[];

export interface Table {
  readonly columns: readonly (readonly [name: string, type: string])[];
  readonly rows: readonly Row[];
}

/** `error` is a condition without its sub-class. */
export type Answer = Table | { readonly error: string; readonly message?: string };

export type Case = Answer & {
  readonly id: string;
  readonly setup: readonly string[];
  readonly sql: string;
  readonly ordered?: boolean;
};

/** The cases of a folder whose id contains one of `parts`, or all of them. */
export function readCases(folder: string, parts: readonly string[]): Case[] {
  const wanted = (text: string): boolean => parts.length === 0 || parts.some((part) => text.includes(part));
  return readdirSync(folder)
    .filter((file) => file.endsWith('.jsonl'))
    .sort()
    .flatMap((file) => readFileSync(join(folder, file), 'utf8').split('\n'))
    .filter((line) => line !== '' && wanted(line))
    .map((line): Case => JSON.parse(line))
    .filter(({ id }) => wanted(id));
}
