/** The stages of a job from left to right, each after those whose output it reads. */
import type { StageData } from '../model.ts';
import { html, svg } from './dom.ts';
import { bytes, count, shortened } from './format.ts';
import { type Context, statusOf } from './parts.ts';

const [WIDTH, GAP, MARGIN, LINE, MOST_STEPS] = [190, 110, 16, 17, 6];

function stepsOf({ steps }: StageData): readonly string[] {
  return steps.length > MOST_STEPS ? [steps[0], '…', ...steps.slice(2 - MOST_STEPS)] : steps;
}

export function stageGraph(context: Context, stages: readonly StageData[]): HTMLElement {
  const height = 50 + LINE * Math.max(...stages.map((stage) => stepsOf(stage).length));
  const places = new Map<number, { stage: StageData; column: number; x: number; y: number }>();
  const filled: number[] = [];
  for (const stage of stages) {
    const column = Math.max(-1, ...stage.parentIds.map((id) => places.get(id)?.column ?? -1)) + 1;
    const row = filled[column] ?? 0;
    filled[column] = row + 1;
    places.set(stage.stageId, {
      stage,
      column,
      x: MARGIN + column * (WIDTH + GAP),
      y: MARGIN + row * (height + MARGIN),
    });
  }
  const edges = [...places.values()].flatMap((to) =>
    to.stage.parentIds.flatMap((id) => {
      const from = places.get(id);
      if (!from) return [];
      const [x, y, endY] = [from.x + WIDTH, from.y + height / 2, to.y + height / 2];
      const bend = to.x - GAP * 0.2;
      return [
        svg('path', {
          class: 'edge',
          d: `M${x} ${y}H${to.x - GAP * 0.4}C${bend} ${y} ${bend} ${endY} ${to.x - 6} ${endY}H${to.x}m-6 -4l6 4l-6 4`,
        }),
        svg('text', { class: 'axis', x: x + 8, y: y - 6 }, from.stage.output),
        svg(
          'text',
          { class: 'axis', x: x + 8, y: y + 15 },
          bytes(from.stage.shuffleWriteBytes + from.stage.outputBytes),
        ),
      ];
    }),
  );
  const boxes = [...places.values()].map(({ stage, x, y }) => {
    const [word, tone] = statusOf(stage);
    const isSkipped = stage.status === 'SKIPPED';
    const tasks = isSkipped ? 'its output was kept' : `${count(stage.numCompleteTasks)}/${count(stage.numTasks)} tasks`;
    return svg(
      'a',
      { href: context.href(`stages/${stage.stageId}`), class: tone },
      svg('rect', { class: isSkipped ? 'box skipped' : 'box', x, y, width: WIDTH, height, rx: 6 }),
      svg('text', { class: 'strong', x: x + 12, y: y + 20 }, `Stage ${stage.stageId}`),
      stepsOf(stage).map((step, at) => svg('text', { x: x + 12, y: y + 39 + at * LINE }, shortened(step, 26))),
      svg('text', { class: 'axis', x: x + 12, y: y + height - 10 }, `${word} · ${tasks}`),
    );
  });
  const size = {
    width: filled.length * (WIDTH + GAP) - GAP + 2 * MARGIN,
    height: Math.max(...filled) * (height + MARGIN) + MARGIN,
  };
  return html('div', 'card', svg('svg', { ...size, 'aria-label': 'Stage graph' }, edges, boxes));
}
