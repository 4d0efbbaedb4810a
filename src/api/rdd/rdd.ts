import { notImplemented } from '../../core/errors.ts';
import type { RunOptions } from '../../engine/engine.ts';
import { lineOf } from '../../executor/lines.ts';
import { textArgument } from '../dataframe/arguments.ts';
import type { DataFrame } from '../dataframe/dataframe.ts';
import type { RowOfObjects, RowOfSchema } from '../dataframe/typing/schemas.ts';
import type { LocalSchema } from '../session/local-data.ts';
import { type Keywords, keywords } from './arguments.ts';
import { saveFiles } from './files.ts';
import { planOfRdd } from './from-rdd.ts';
import { NumericActions } from './numeric-actions.ts';

type SaveOptions = RunOptions & {
  /** `'gzip'`, or the name of Hadoop's GzipCodec. */
  readonly compressionCodecClass?: string;
  readonly compression?: string;
};

/**
 * A partitioned collection of records, computed in parallel by ordinary closures.
 *
 * @example
 * const counts = await sc.textFile('book.txt')
 *   .flatMap((line) => line.split(' '))
 *   .map((word) => [word, 1])
 *   .reduceByKey((a, b) => a + b)
 *   .collect();
 */
export class RDD<out T> extends NumericActions<T> {
  /** A DataFrame of these objects, arrays or single values. Without types, one pass over the records infers them. */
  toDF<R>(this: RDD<R>): DataFrame<RowOfObjects<R>>;
  toDF<const S extends LocalSchema>(schema: S): DataFrame<RowOfSchema<S>>;
  toDF(schema?: LocalSchema): DataFrame;
  toDF(schema?: LocalSchema): DataFrame {
    return this.context.session.frame(planOfRdd(this, schema));
  }

  /** Writes a new folder with one file for each partition, and one line for each record. Objects become JSON. */
  async saveAsTextFile(path: string, ...args: Keywords<[compressionCodecClass: string], SaveOptions>): Promise<void> {
    const options = keywords<SaveOptions>(args, 'compressionCodecClass', 'compression', 'signal');
    const codec = options.compressionCodecClass ?? options.compression ?? 'none';
    if (!/^none$|(^|\.)gzip(codec)?$/i.test(codec)) throw notImplemented(`The compression ${codec}`);
    const isPlain = /^none$/i.test(codec);
    if (this.context.readsDirectly(textArgument('path', path))) {
      await this.act('saveAsTextFile', options, (action, lineage) =>
        saveFiles(action, lineage, path, isPlain ? 'text' : 'gzip'),
      );
      return;
    }
    const lines = this.map(lineOf).toDF('value string');
    await lines.write.text(path, { compression: isPlain ? 'none' : 'gzip', signal: options.signal });
  }

  /** Writes a new folder from which `sc.objectFile` reads the same records. */
  async saveAsObjectFile(path: string, options?: RunOptions): Promise<void> {
    textArgument('path', path);
    await this.act('saveAsObjectFile', options, (action, lineage) => saveFiles(action, lineage, path, 'objects'));
  }

  /** PySpark's name for `saveAsObjectFile`. The files are not pickles. */
  saveAsPickleFile(path: string, options?: RunOptions): Promise<void> {
    return this.saveAsObjectFile(path, options);
  }
}
