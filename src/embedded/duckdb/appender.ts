import duckdb from '@duckdb/node-bindings';
import type { Batch } from '../../core/batch/batch.ts';
import type { DataType, StructType } from '../../core/types.ts';
import { logicalType, storedFields } from './logical-types.ts';
import { withFiller, writeVector } from './write-vectors.ts';

/** Adds batches to the end of a table. */
export class Appender {
  readonly #types: readonly DataType[];
  readonly #chunk: duckdb.DataChunk;
  readonly #native: duckdb.Appender;

  constructor(connection: duckdb.Connection, table: string, schema: StructType) {
    this.#types = storedFields(schema);
    this.#chunk = duckdb.create_data_chunk(this.#types.map(logicalType));
    this.#native = duckdb.appender_create(connection, null, table);
  }

  /** The batch is a slice of at most `CHUNK_ROWS` rows. */
  append({ columns, length }: Batch): void {
    duckdb.data_chunk_reset(this.#chunk);
    for (const [i, column] of withFiller(columns, length).entries()) {
      writeVector(duckdb.data_chunk_get_vector(this.#chunk, i), this.#types[i], column, length);
    }
    duckdb.data_chunk_set_size(this.#chunk, length);
    duckdb.append_data_chunk(this.#native, this.#chunk);
  }

  flush(): void {
    duckdb.appender_flush_sync(this.#native);
  }

  /** Drops the rows that were not flushed. */
  close(): void {
    duckdb.appender_clear(this.#native);
    duckdb.appender_close_sync(this.#native);
  }
}
