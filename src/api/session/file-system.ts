import { SparkError } from '../../core/errors.ts';
import type { RunOptions } from '../../engine/engine.ts';
import { fileSystemOf, isInStore, locationOf, nameOf } from '../../engine/file-system.ts';
import { withFileErrors } from '../../engine/local-paths.ts';
import { textArgument } from '../dataframe/arguments.ts';
import type { Runtime } from './runtime.ts';

/** A file or folder that `spark.fs.ls` found. */
export interface FileInfo {
  /** The whole path, which a reader takes as it is. */
  readonly path: string;
  readonly name: string;
  readonly isDir: boolean;
  /** In bytes, and 0 for a folder. */
  readonly size: number;
  /** In milliseconds since 1970, and 0 for a folder in a store. */
  readonly modificationTime: number;
}

/**
 * The files of this machine and of object stores, reached with the session's credentials.
 *
 * @example
 * for (const { name, size } of await spark.fs.ls('s3a://sales/2024')) console.log(name, size);
 */
export class SessionFileSystem {
  readonly #runtime: Runtime;

  /** @internal */
  constructor(runtime: Runtime) {
    this.#runtime = runtime;
  }

  /** What lies directly in a folder, by name. A file gives itself. */
  ls(path: string, { signal }: RunOptions = {}): Promise<FileInfo[]> {
    const list = async (): Promise<FileInfo[]> => {
      const folder = locationOf(textArgument('path', path));
      const files = await fileSystemOf(folder, { settings: this.#runtime.engine.settings, signal });
      const listed = await files.list(folder);
      const found = listed.length > 0 ? listed : [(await files.file(folder)) ?? []].flat();
      const isEmptyFolder = async (): Promise<boolean> =>
        (isInStore(folder) && folder.split('/').length === 3) ||
        (await files.list(folder.slice(0, -nameOf(folder).length - 1) || '/')).some(
          ({ location }) => location === folder,
        );
      if (found.length === 0 && !(await isEmptyFolder()))
        throw new SparkError('PATH_NOT_FOUND', `The path ${folder} does not exist.`);
      return found.map(({ location, isFolder, size, modifiedMs }) => ({
        path: location,
        name: nameOf(location),
        isDir: isFolder,
        size,
        modificationTime: modifiedMs,
      }));
    };
    return this.#runtime.run(() => withFileErrors(list));
  }
}
