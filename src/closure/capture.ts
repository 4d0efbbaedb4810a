import { Serializer } from 'node:v8';
import { type Origin, SparkError } from '../core/errors.ts';
import type { Graph } from './graph.ts';
import { GraphBuilder } from './graph-builder.ts';
import { knownReferences, learnBuiltins, learnPackages } from './libraries.ts';

export interface CaptureOptions {
  /** What errors call the value. */
  readonly name?: string;
  /** Given to each `TRAVEL` method, for instance to list the accumulators that a task uses. */
  readonly context?: unknown;
  readonly origin?: Origin;
}

/** A walk that has come upon new libraries is made again: it may have copied, or refused, what they export. */
function buildGraph(value: unknown, { name = 'the value', context, origin }: CaptureOptions): Graph {
  for (;;) {
    const known = knownReferences();
    try {
      const graph = new GraphBuilder(context).build(value, name);
      if (knownReferences() === known) return graph;
    } catch (error) {
      if (!(error instanceof SparkError)) throw error;
      if (knownReferences() === known) {
        learnBuiltins();
        learnPackages();
      }
      if (knownReferences() === known) throw error.at(origin);
    }
  }
}

/**
 * The value as it is now, with the functions in it and all that they use, as bytes for `revive`. The user's code goes
 * by value; packages, built-ins and the top-level bindings of Faísca's own files go by reference. Throws
 * `TASK_NOT_SERIALIZABLE` for what cannot travel.
 */
export function capture(value: unknown, options: CaptureOptions = {}): Uint8Array {
  // Unlike `v8.serialize`, this keeps typed arrays that share a buffer on one buffer.
  const serializer = new Serializer();
  serializer.writeHeader();
  serializer.writeValue(buildGraph(value, options));
  return serializer.releaseBuffer();
}
