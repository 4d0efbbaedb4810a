import type { BatchData, StreamData } from '../model.ts';
import { type Child, html, svg } from './dom.ts';
import { ceiling, clock, compact, count, duration } from './format.ts';
import { type Context, elapsed, errorBox, facts, faint, status, type View } from './parts.ts';

const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [370, 150, 62, 356, 14, 126];

type Measure = 'inputRate' | 'processingTime' | 'schedulingDelay' | 'stateRows';

const CHARTS: readonly [title: string, measure: Measure, format: (value: number) => string][] = [
  ['Input rate', 'inputRate', (rate) => `${compact(rate)}/s`],
  ['Processing time', 'processingTime', duration],
  ['Scheduling delay', 'schedulingDelay', duration],
  ['Rows of state', 'stateRows', compact],
];

function chart(all: readonly BatchData[], [title, measure, format]: (typeof CHARTS)[number]): Child {
  const batches = all.filter((batch) => typeof batch[measure] === 'number');
  if (batches.length === 0) return undefined;
  const [first, last] = [batches[0], batches.at(-1)!];
  const top = ceiling(Math.max(2, ...batches.map((batch) => batch[measure]!)));
  const xOf = ({ batchTime }: BatchData): number =>
    LEFT + ((batchTime - first.batchTime) / (last.batchTime - first.batchTime || 1)) * (RIGHT - LEFT);
  const yOf = (value: number): number => BOTTOM - (value / top) * (BOTTOM - TOP);
  const points = batches.map((batch) => `${xOf(batch)},${yOf(batch[measure]!)}`).join(' ');
  return html(
    'div',
    'card',
    html('h3', '', title, faint(format(last[measure]!))),
    svg(
      'svg',
      { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, 'aria-label': title },
      [0, top / 2, top].map((value) => [
        svg('line', { class: 'rule', x1: LEFT, x2: RIGHT, y1: yOf(value), y2: yOf(value) }),
        svg('text', { class: 'axis', x: LEFT - 6, y: yOf(value) + 4, 'text-anchor': 'end' }, format(value)),
      ]),
      svg('text', { class: 'axis', x: LEFT, y: HEIGHT - 8 }, clock(first.batchTime)),
      svg('text', { class: 'axis', x: RIGHT, y: HEIGHT - 8, 'text-anchor': 'end' }, clock(last.batchTime)),
      svg('polygon', { class: 'area', points: `${LEFT},${BOTTOM} ${points} ${xOf(last)},${BOTTOM}` }),
      svg('polyline', { class: 'line', points }),
      batches.map((batch) =>
        svg(
          'circle',
          { class: 'point', cx: xOf(batch), cy: yOf(batch[measure]!), r: 3 },
          svg('title', '', `Batch ${batch.batchId}: ${format(batch[measure]!)}`),
        ),
      ),
    ),
  );
}

function section(context: Context, stream: StreamData): Child {
  return [
    html('h1', '', stream.name, status(stream)),
    facts({
      Started: clock(stream.submissionTime),
      Time: duration(elapsed(context, stream)),
      Batches: count(stream.numTotalCompletedBatches),
      'Input rows': count(stream.numProcessedRecords),
      Watermark: stream.batches.at(-1)?.watermark,
    }),
    errorBox(stream.errorMessage),
    html(
      'div',
      'charts',
      CHARTS.map((each) => chart(stream.batches, each)),
    ),
  ];
}

export const streams: View = async (context) => {
  const all = await context.get<StreamData[]>('streams');
  if (all.length === 0) return [html('h1', '', 'Streams'), html('p', 'card empty', 'No stream has started.')];
  return all.map((stream) => section(context, stream));
};
