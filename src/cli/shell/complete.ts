import type { Completions } from '../prompt.ts';

const NAME = /^[a-z$][\w$]*$/i;

function membersOf(value: unknown): string[] {
  const names = new Set<string>();
  for (let holder = Object(value); holder && holder !== Object.prototype; holder = Object.getPrototypeOf(holder)) {
    if (Array.isArray(holder) && holder !== Array.prototype) continue;
    for (const name of Object.getOwnPropertyNames(holder)) names.add(name);
  }
  return [...names].filter((name) => NAME.test(name) && name !== 'constructor').sort();
}

/** Completes a global or a path of members such as `spark.read.c`. It calls no function to find out. */
export async function complete(line: string): Promise<Completions> {
  const [path] = /[\w$.]*$/.exec(line)!;
  const holders = path.split('.');
  const prefix = holders.pop()!;
  const holder = holders.reduce<unknown>((value, name) => Object(value)[name], globalThis);
  return [path ? membersOf(holder).filter((name) => name.startsWith(prefix)) : [], prefix];
}
