/** Lets a caller know of every action and command that some code starts, whether that code awaits them or not. */
import { AsyncLocalStorage } from 'node:async_hooks';

export interface ActionWatcher {
  /** Returns what to call when the action ends, with its error if it fails. */
  started(cancel: () => void): (failure?: Error) => void;
}

/** It costs nothing until a watcher first runs in it. */
export const actionWatchers = new AsyncLocalStorage<ActionWatcher>();
