import { choiceArgument } from '../dataframe/arguments.ts';

const NAMES = [
  'NONE',
  'DISK_ONLY',
  'DISK_ONLY_2',
  'DISK_ONLY_3',
  'MEMORY_ONLY',
  'MEMORY_ONLY_2',
  'MEMORY_ONLY_SER',
  'MEMORY_ONLY_SER_2',
  'MEMORY_AND_DISK',
  'MEMORY_AND_DISK_2',
  'MEMORY_AND_DISK_SER',
  'MEMORY_AND_DISK_SER_2',
  'MEMORY_AND_DISK_DESER',
  'OFF_HEAP',
] as const;

export type StorageLevel = (typeof NAMES)[number];

/** Where `persist` keeps data: `df.persist(StorageLevel.DISK_ONLY)`. Each level is its own name, as a string. */
export const StorageLevel = Object.freeze(Object.fromEntries(NAMES.map((name) => [name, name]))) as {
  readonly [Name in StorageLevel]: Name;
};

/** @internal */
export function storageLevelArgument(level: unknown): StorageLevel {
  return choiceArgument('storageLevel', level, NAMES);
}
