/** What becomes of the records of CSV and JSON that do not fit. */
import type { Datum } from '../../../core/datum.ts';
import { SparkError } from '../../../core/errors.ts';
import { CORRUPT_COLUMN } from '../../../core/records/options.ts';
import { quoteName, type StructType } from '../../../core/types.ts';
import { type DataFile, type FormatContext, shownPath } from '../format.ts';

const SHOWN_LENGTH = 100;

export function showText(text: string): string {
  const shown = JSON.stringify(text.slice(0, SHOWN_LENGTH)).slice(1, -1).replaceAll('\\"', '"');
  return `'${shown}${text.length > SHOWN_LENGTH ? '…' : ''}'`;
}

/** `problem` goes on from the place, as in `has 3 fields`. */
export function malformed(file: DataFile, line: number, problem: string, advice?: string): SparkError {
  const modes = 'The option mode can keep such records (PERMISSIVE) or skip them (DROPMALFORMED).';
  return new SparkError(
    'MALFORMED_RECORD_IN_PARSING.WITHOUT_SUGGESTION',
    `${shownPath(file)}, line ${line}, ${problem}. ${advice ?? modes}`,
  );
}

export class BadRecords {
  /** Whether the user asked for one of Spark's modes, rather than for our default. */
  readonly explicit: boolean;
  readonly mode: 'FAILFAST' | 'PERMISSIVE' | 'DROPMALFORMED';
  readonly columnName: string;

  constructor(given: StructType | undefined, { options, env }: FormatContext) {
    const mode = options.choice('mode', ['FAILFAST', 'PERMISSIVE', 'DROPMALFORMED']);
    const named = options.text('columnNameOfCorruptRecord');
    this.columnName = named ?? env.settings.read(CORRUPT_COLUMN);
    const column = given?.fields.find(({ name }) => name === this.columnName);
    if (column && column.dataType.kind !== 'string') {
      const message = `The column ${quoteName(column.name)} takes the text of bad records, so it must be a string.`;
      throw new SparkError('INVALID_CORRUPT_RECORD_TYPE', message);
    }
    // A column for bad records asks for them, and then nothing is lost.
    this.mode = mode ?? (column ? 'PERMISSIVE' : 'FAILFAST');
    this.explicit = mode !== undefined || column !== undefined;
  }

  /** The position in the schema of the column for bad records, or -1. */
  columnIn({ fields }: StructType): number {
    return this.explicit ? fields.findIndex(({ name }) => name === this.columnName) : -1;
  }

  /** Whether the answer depends on columns that were not requested. */
  needsEveryColumn(schema: StructType, columns: readonly number[]): boolean {
    return this.mode === 'DROPMALFORMED' || columns.includes(this.columnIn(schema));
  }

  /** Makes the row of a bad record from the `values` that could be read, by position in the schema, if it is kept. */
  recover(schema: StructType, values: Datum[], text: string, explain: () => SparkError): Datum[] | undefined {
    if (this.mode === 'FAILFAST') throw explain();
    if (this.mode === 'DROPMALFORMED') return undefined;
    const column = this.columnIn(schema);
    return column < 0 ? values : values.with(column, text);
  }
}
