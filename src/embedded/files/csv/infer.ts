/** The types of the columns of CSV files, from all of their rows. */
import type { DataType } from '../../../core/types.ts';
import type { Query } from '../../duckdb/query.ts';
import { isSettled, Trait, traitCases, traitsReader, typeOfTraits } from '../fields/traits.ts';
import type { DataFile } from '../format.ts';
import type { NativeCsv, Probe, Survey } from './native.ts';
import type { CsvRecord } from './scanner.ts';
import type { CsvSource } from './source.ts';

export interface Inference {
  readonly types: readonly DataType[];
  /** Where DuckDB could read the files. */
  readonly survey?: Survey;
}

function addTraits(traits: number[], records: readonly CsvRecord[], source: CsvSource): void {
  const traitsOf = traitsReader(source.fields);
  for (const position of traits.keys()) {
    for (let i = 0; i < records.length && !(traits[position] & Trait.misfit); i++) {
      const text = source.textOf(records[i].fields[position]);
      if (text !== null) traits[position] |= traitsOf(text);
    }
  }
}

/** `sample` are the first records, which spare most columns of text any further look. */
export async function inferTypes(
  query: Query,
  files: readonly DataFile[],
  source: CsvSource,
  { width, sample }: { readonly width: number; readonly sample: readonly CsvRecord[] },
  native?: NativeCsv,
): Promise<Inference> {
  const { fields } = source;
  const traits = new Array<number>(width).fill(0);
  addTraits(traits, sample, source);
  const traitsOf = traitsReader(fields);
  const probe = (position: number): Probe => ({
    position,
    traitsOf,
    cases: (text, thorough) => traitCases(text, thorough ? 0 : traits[position], fields),
  });
  const open = [...traits.keys()].filter((position) => !isSettled(traits[position], fields));
  const survey = await native?.survey(query, files, open.map(probe));
  for (const file of survey ? [] : files) {
    for await (const records of source.body(file, query.signal)) addTraits(traits, records, source);
  }
  return { survey, types: traits.map((seen, position) => typeOfTraits(survey?.traits.get(position) ?? seen, fields)) };
}
