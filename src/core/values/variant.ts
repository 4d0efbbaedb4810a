import { formatVariant } from '../variant/index.ts';

/**
 * A value of the variant type, held in the Parquet variant encoding.
 *
 * @example
 * const [{ v }] = await spark.sql(`SELECT parse_json('{"a": 1}') AS v`).collect();
 */
export class Variant {
  readonly value: Uint8Array;
  readonly metadata: Uint8Array;

  constructor(value: Uint8Array, metadata: Uint8Array) {
    this.value = value;
    this.metadata = metadata;
  }

  /** Its JSON text, with every digit of its numbers. Timestamps are shown in `timeZone`. */
  toJson(timeZone = 'UTC'): string {
    return formatVariant([this.value, this.metadata], timeZone);
  }

  toString(): string {
    return this.toJson();
  }

  /** The text stays a string, since parsing it could round its numbers. */
  toJSON(): string {
    return this.toJson();
  }
}
