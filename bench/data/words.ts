/** Text of made-up words whose frequencies follow Zipf's law, from a fixed seed. */
import { closeSync, openSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { cachedFolder } from '../harness/cache.ts';

const VOCABULARY = 100_000;
const WORDS_PER_LINE = 12;

function seeded(seed: number): () => number {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}

function vocabulary(random: () => number): string[] {
  const words = new Set<string>();
  const letter = (): string => String.fromCharCode(97 + Math.floor(random() * 26));
  while (words.size < VOCABULARY) words.add(Array.from({ length: 3 + Math.floor(random() * 8) }, letter).join(''));
  return [...words];
}

/** The path of a file of 200 MB at scale 1. */
export async function zipfText(scale: number): Promise<string> {
  const folder = await cachedFolder(`words-${scale}`, (draft) => {
    const random = seeded(1);
    const words = vocabulary(random);
    // The logarithm of the rank is uniform, so that the word of rank r has a share in proportion to about 1/r.
    const word = (): string => words[Math.floor((VOCABULARY + 1) ** random()) - 1];
    const line = (): string => `${Array.from({ length: WORDS_PER_LINE }, word).join(' ')}\n`;
    const file = openSync(join(draft, 'words.txt'), 'w');
    for (let size = 0; size < scale * 200e6; ) size += writeSync(file, Array.from({ length: 1000 }, line).join(''));
    closeSync(file);
  });
  return join(folder, 'words.txt');
}
