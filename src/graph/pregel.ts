import type { RunOptions } from '../engine/engine.ts';
import { allPresent, type Slots, tabulate, type Values, type VertexId } from './blocks.ts';
import { iterate } from './iterate.ts';
import { type Messaging, sendMessages } from './messages.ts';
import { type Blocks, type Layout, zipBlocks } from './topology.ts';

/** The merged messages of each vertex, from the edges whose ends are present in `slots`. */
export function exchange<V, E, M>(
  { topology, edgeValues }: Omit<Layout<V, E>, 'vertexValues'>,
  slots: Blocks<Slots<V>>,
  messaging: Messaging<V, E, M>,
): Blocks<Slots<M>> {
  const outboxes = zipBlocks([topology.edges, topology.ship(slots), edgeValues], (block, vertices, attrs) =>
    sendMessages(block, vertices, attrs, messaging),
  );
  return topology.deliver(outboxes, messaging.merge);
}

export interface Program<V, E, M> extends Messaging<V, E, M>, RunOptions {
  readonly limit: number;
  readonly receive: (id: VertexId, attr: V, message: M) => V;
}

/** At first all vertices are active, and after each round those that got a message. */
export async function runPregel<V, E, M>(layout: Layout<V, E>, program: Program<V, E, M>): Promise<Blocks<Values<V>>> {
  const { send, merge, direction, receive, limit, signal } = program;
  const last = await iterate(
    zipBlocks([layout.vertexValues], (values) => allPresent(values)),
    {
      limit,
      signal,
      busy: ({ present }) => present.includes(1),
      step: (state) =>
        zipBlocks(
          [layout.topology.vertices, state, exchange(layout, state, { send, merge, direction })],
          ({ ids }, { values }, inbox) => ({
            values: tabulate(ids.length, (i) =>
              inbox.present[i] === 1 ? receive(ids[i], values[i], inbox.values[i]) : values[i],
            ),
            present: inbox.present,
          }),
        ),
    },
  );
  return zipBlocks([last], ({ values }) => values);
}
