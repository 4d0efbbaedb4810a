import type { Command } from '../../plan/command.ts';
import type { Plan } from '../../plan/plan.ts';
import { awaitableFrame, commandFrame } from '../session/statement.ts';
import { type StorageLevel, storageLevelArgument } from '../session/storage-level.ts';
import { FrameActions } from './actions.ts';
import type { DataFrame } from './dataframe.ts';
import type { Frame } from './frame.ts';

type Eagerness = boolean | { readonly eager?: boolean };

/** The methods of a DataFrame that keep its rows for later actions. */
export abstract class Storage<R> extends FrameActions<R> {
  /** Keeps the rows once an action has computed them, in memory and beyond that on disk. */
  cache(): DataFrame<R> {
    return this.persist();
  }

  /** `cache`, at a storage level. A frame that is cached already keeps its level. */
  persist(storageLevel: StorageLevel = 'MEMORY_AND_DISK_DESER'): DataFrame<R> {
    const { storageLevels } = this.runtime;
    storageLevelArgument(storageLevel);
    if (!storageLevels.has(this.plan)) storageLevels.set(this.plan, storageLevel);
    return this.#send({ kind: 'persist', input: this.plan, storageLevel });
  }

  /** Frees the cached rows. */
  unpersist(): DataFrame<R> {
    this.runtime.storageLevels.delete(this.plan);
    return this.#send({ kind: 'unpersist', input: this.plan });
  }

  /** The level at which this frame was persisted, or `NONE`. */
  storageLevel(): Promise<StorageLevel> {
    return this.runtime.run(async () => this.runtime.storageLevels.get(this.plan) ?? 'NONE');
  }

  /**
   * Computes the rows and gives a frame that reads them, cut off from the steps before it. The work starts now, and
   * can be awaited; with `{ eager: false }` it starts at the first action.
   */
  checkpoint(options: Eagerness = true): DataFrame<R> & PromiseLike<DataFrame<R>> {
    const { runtime } = this;
    const command: Command = { kind: 'checkpoint', input: this.plan };
    if (typeof options === 'boolean' ? options : (options.eager ?? true)) {
      return awaitableFrame(commandFrame<R>(this.sparkSession, runtime.command(command)));
    }
    const load = (signal?: AbortSignal) => runtime.perform(command, signal) as Promise<Plan>;
    return awaitableFrame(this.derive<R>({ kind: 'deferred', load }));
  }

  /** The same as `checkpoint`. */
  localCheckpoint(options?: Eagerness): DataFrame<R> & PromiseLike<DataFrame<R>> {
    return this.checkpoint(options);
  }

  /** These commands fail only where the frame itself is at fault, which its next action reports. */
  #send(command: Command): DataFrame<R> {
    this.runtime.command(command).catch(() => {});
    return 'then' in this ? this.sparkSession.frameAt(this.plan) : (this as Frame as DataFrame<R>);
  }
}
