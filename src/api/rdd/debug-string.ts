import { userFrame } from '../../core/errors.ts';
import type { Dataset } from '../../engine/job.ts';
import { parentsOf } from '../../engine/job-datasets.ts';

/** Past this, the tree keeps its left margin, so that a long lineage takes linear space. */
const MAX_INDENT = 120;

function describe({ label, id, origin, storage, definition }: Dataset): string {
  const frame = origin?.kind === 'program' ? userFrame(origin.trace.stack) : undefined;
  const place = frame && /([^/\\( ]+:\d+):\d+\)?$/.exec(frame)?.[1];
  const level = storage && [storage.memory && 'Memory', storage.disk && 'Disk'].filter(Boolean).join(' ');
  const kept = definition.kind === 'truncated' ? ' [LocalCheckpoint]' : level ? ` [${level}]` : '';
  return `${label}[${id}]${place ? ` at ${place}` : ''}${kept}`;
}

/** The lineage as a tree, newest first. `+-` opens a stage, with its number of partitions. */
export function debugString(root: Dataset): string {
  const lines: string[] = [];
  const seen = new Set<Dataset>();
  const pending = [{ dataset: root, margin: '', opening: `(${root.partitions}) ` }];
  for (let next = pending.pop(); next; next = pending.pop()) {
    const { dataset, margin, opening } = next;
    lines.push(`${margin}${opening}${describe(dataset)}${seen.has(dataset) ? ' (see above)' : ''}`);
    if (seen.has(dataset)) continue;
    seen.add(dataset);
    const inner = opening.startsWith(' +-') && margin.length < MAX_INDENT ? `${margin} |  ` : margin;
    for (const parent of parentsOf(dataset).reverse()) {
      const isNewStage = dataset.definition.kind === 'shuffle';
      pending.push({ dataset: parent, margin: inner, opening: isNewStage ? ` +-(${parent.partitions}) ` : ' |  ' });
    }
  }
  return lines.join('\n');
}
