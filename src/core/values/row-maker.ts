import { SparkError } from '../errors.ts';
import { quoteName } from '../types.ts';
import type { Row, Value } from './value.ts';

type RowMakerFactory = <Source>(readers: readonly ((source: Source) => Value)[]) => (source: Source) => Row;

const MAX_FACTORIES = 256;
const factories = new Map<string, RowMakerFactory>();

function compile(names: readonly string[]): RowMakerFactory {
  const seen = new Set<string>();
  const repeated = names.find((name) => seen.size === seen.add(name).size);
  if (repeated !== undefined) {
    const problem = `Two columns are named ${quoteName(repeated)}, and a row object can hold only one of them.`;
    throw new SparkError('COLUMN_ALREADY_EXISTS', `${problem} Rename one with alias, or all with toDF.`);
  }
  // Only a computed `__proto__` key makes an own property.
  const key = (name: string): string => (name === '__proto__' ? '["__proto__"]' : JSON.stringify(name));
  const bindings = names.map((_, i) => `const read${i} = readers[${i}];`).join('');
  const properties = names.map((name, i) => `${key(name)}: read${i}(source)`).join(',');
  return new Function('readers', `${bindings} return (source) => ({${properties}});`) as RowMakerFactory;
}

/**
 * A function that makes a row from what each reader finds in its source. It is generated as one object literal, which
 * is several times quicker than setting properties by name.
 */
export function rowMaker<Source>(
  names: readonly string[],
  readers: readonly ((source: Source) => Value)[],
): (source: Source) => Row {
  const key = JSON.stringify(names);
  let factory = factories.get(key);
  if (!factory) {
    if (factories.size === MAX_FACTORIES) factories.clear();
    factory = compile(names);
    factories.set(key, factory);
  }
  return factory(readers);
}
