/** Each task as a bar in its executor's lane. */
import type { TaskData } from '../model.ts';
import { type Child, html, svg } from './dom.ts';
import { bytes, ceiling, duration } from './format.ts';
import { type Context, pill, statusOf } from './parts.ts';

const [WIDTH, LEFT, RIGHT, LANE, TOP, TICKS] = [1150, 96, 40, 26, 30, 8];

function kindOf(task: TaskData): readonly [word: string, tone: string] {
  if (task.status !== 'SUCCESS') return statusOf(task);
  if (task.taskMetrics?.diskBytesSpilled) return ['Spilled', 'odd'];
  return task.attempt > 0 ? ['Retried', 'again'] : statusOf(task);
}

function tooltip(task: TaskData): string {
  const spilled = bytes(task.taskMetrics?.diskBytesSpilled);
  return [
    `Task ${task.index}, attempt ${task.attempt + 1}`,
    duration(task.duration),
    spilled && `spilled ${spilled}`,
    task.errorMessage,
  ]
    .filter(Boolean)
    .join('\n');
}

export function timeline(context: Context, tasks: readonly TaskData[]): Child {
  const lasts = (task: TaskData): number => task.duration ?? context.now() - task.launchTime;
  const start = Math.min(...tasks.map(({ launchTime }) => launchTime));
  const span = Math.max(1, ...tasks.map((task) => task.launchTime + lasts(task) - start));
  const scale = (WIDTH - LEFT - RIGHT) / span;
  const lanes = [...new Set(tasks.map(({ executorId }) => executorId))].sort((a, b) => Number(a) - Number(b));
  const bottom = TOP + lanes.length * LANE;
  const step = ceiling(span / TICKS);
  const ticks = Array.from({ length: Math.floor(span / step) + 1 }, (_, tick) => tick * step).map((time) => {
    const x = LEFT + time * scale;
    return [
      svg('line', { class: 'rule', x1: x, x2: x, y1: TOP - 4, y2: bottom }),
      svg('text', { class: 'axis', x, y: TOP - 10, 'text-anchor': 'middle' }, duration(time)),
    ];
  });
  const bars = tasks.map((task) => {
    const place = { x: LEFT + (task.launchTime - start) * scale, y: TOP + lanes.indexOf(task.executorId) * LANE + 3 };
    const size = { width: Math.max(2, lasts(task) * scale - 1), height: LANE - 6, rx: 2 };
    return svg('rect', { class: `mark ${kindOf(task)[1]}`, ...place, ...size }, svg('title', '', tooltip(task)));
  });
  const names = lanes.map((id, at) => svg('text', { class: 'axis', x: 12, y: TOP + at * LANE + 17 }, `Executor ${id}`));
  const legend = [...new Map(tasks.map(kindOf))].map(([word, tone]) => pill(word, tone));
  return html(
    'div',
    'card',
    svg('svg', { viewBox: `0 0 ${WIDTH} ${bottom + 10}`, 'aria-label': 'Task timeline' }, ticks, names, bars),
    html('div', 'legend', legend),
  );
}
