/** A stage as one MessagePack file: `{ format, version, stage }`, where a stage is its class, parameters and data. */
import { randomUUID } from 'node:crypto';
import { link, mkdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { isPlainObject, textArgument } from '../../api/dataframe/arguments.ts';
import { notImplemented, SparkError } from '../../core/errors.ts';
import type { Stage } from './stage.ts';

const FORMAT = 'faisca-ml';
const VERSION = 1;

const classes = new Map<string, new (params: unknown, learned: unknown) => Stage>();
const names = new Map<unknown, string>();

/** Only these classes are saved and loaded. The names are given, since a bundler may change a class's own. */
export function registerStages(exported: Readonly<Record<string, unknown>>): void {
  for (const [name, type] of Object.entries(exported)) {
    classes.set(name, type as never);
    names.set(type, name);
  }
}

export function nameOfClass(type: { readonly name: string }): string {
  return names.get(type) ?? type.name;
}

async function codec(): Promise<import('msgpackr').Packr> {
  const { Packr } = await import('msgpackr');
  return new Packr({ useRecords: false, moreTypes: true });
}

function mapValues(record: Record<string, unknown>, change: (value: unknown) => unknown): Record<string, unknown> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, change(value)]));
}

function encode(value: unknown): unknown {
  if (typeof value !== 'object' || value === null || ArrayBuffer.isView(value)) return value;
  if (Array.isArray(value)) return value.map(encode);
  if (value instanceof Map) return { $entries: encode([...value]) };
  if (isPlainObject(value)) return mapValues(value, encode);
  if (!names.has(value.constructor)) throw notImplemented(`Saving a stage of your own class ${value.constructor.name}`);
  const { kind, uid, given, learned } = value as Stage;
  return { $stage: kind, uid, params: encode(given), learned: encode(learned) };
}

function decode(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(decode);
  if (!isPlainObject(value)) return value;
  if (value.$entries) return new Map(decode(value.$entries) as [unknown, unknown][]);
  if (!value.$stage) return mapValues(value, decode);
  const type = classes.get(String(value.$stage));
  if (!type) throw new Error(`it holds a ${value.$stage}, which this version of Faísca lacks`);
  return new type(decode(value.params), decode(value.learned)).withUid(String(value.uid));
}

/** Saves a stage. The file appears whole or not at all, and an old one stays until then. */
export class StageWriter {
  readonly #stage: Stage;
  #overwrite = false;

  /** @internal */
  constructor(stage: Stage) {
    this.#stage = stage;
  }

  /** Lets `save` replace a file. */
  overwrite(): this {
    this.#overwrite = true;
    return this;
  }

  async save(path: string): Promise<void> {
    if (/^\w+:\/\//.test(textArgument('path', path))) throw notImplemented('Saving a stage to a URL');
    const stage = encode(this.#stage);
    const bytes = (await codec()).pack({ format: FORMAT, version: VERSION, stage });
    const draft = `${path}.${randomUUID()}.tmp`;
    try {
      await mkdir(dirname(path), { recursive: true });
      await writeFile(draft, bytes, { flush: true });
      await (this.#overwrite ? rename : link)(draft, path);
    } catch (cause) {
      const { code, syscall, message } = cause as NodeJS.ErrnoException;
      if (code === 'EEXIST' && syscall === 'link') {
        throw new SparkError('PATH_ALREADY_EXISTS', `${path} exists. To replace it, use write().overwrite().save(…).`);
      }
      throw new SparkError('TASK_WRITE_FAILED', `Could not save to ${path}: ${message}.`, { cause });
    } finally {
      await rm(draft, { force: true }).catch(() => {});
    }
  }
}

async function readStage(path: string): Promise<Stage> {
  const { format, version, stage } = Object((await codec()).unpack(await readFile(path)));
  if (format !== FORMAT) throw new Error('it was not written by save()');
  if (version !== VERSION) throw new Error(`its format has version ${version}, and this Faísca reads ${VERSION}`);
  return decode(stage) as Stage;
}

export async function loadStage(path: string, expected: abstract new () => unknown): Promise<Stage> {
  const stage = await readStage(textArgument('path', path)).catch((cause: NodeJS.ErrnoException) => {
    if (cause.code === 'ENOENT') throw new SparkError('PATH_NOT_FOUND', `There is no saved stage at ${path}.`);
    throw new SparkError('FAILED_READ_FILE.NO_HINT', `${path} cannot be loaded: ${cause.message}.`, { cause });
  });
  const { kind } = stage;
  if (stage instanceof expected) return stage;
  const message = `${path} holds a ${kind}, not a ${nameOfClass(expected)}. Use ${kind}.load.`;
  throw new SparkError('FAILED_READ_FILE.NO_HINT', message);
}
