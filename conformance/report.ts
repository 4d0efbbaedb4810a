/** Counts outcomes by topic, prints them, and holds them against the floors. */
import { readFileSync } from 'node:fs';
import type { Case } from './cases.ts';
import { OUTCOMES, type Outcome, type Verdict } from './judge.ts';
import { ORDER_DEPENDENT } from './order-dependent.ts';

type Counts = Record<Outcome | 'cases', number>;

const SHOWN_LENGTH = 400;

function line(text: string): string {
  const flat = text.replace(/\s*\n\s*/g, ' ');
  return flat.length > SHOWN_LENGTH ? `${flat.slice(0, SHOWN_LENGTH)}…` : flat;
}

export function printDetails({ id, sql }: Case, { outcome, expected, got }: Verdict): void {
  const lines = [`${outcome} ${id}: ${line(sql)}`];
  if (expected) lines.push(`  expected ${line(expected)}`);
  if (got) lines.push(`  got      ${line(got)}`);
  console.log(lines.join('\n'));
}

function percent({ passed, cases }: Counts): number {
  return (100 * passed) / cases;
}

export class Tally {
  readonly #topics = new Map<string, Counts>();
  readonly #files = new Map<string, Counts>();

  add(id: string, outcome: Outcome): void {
    const [file, topic] = id.split('/');
    for (const [group, key] of [
      [this.#topics, `${file}/${topic}`],
      [this.#files, file],
    ] as const) {
      const counts = group.get(key) ?? { cases: 0, passed: 0, unsupported: 0, misnamed: 0, wrong: 0 };
      counts.cases++;
      counts[outcome]++;
      group.set(key, counts);
    }
  }

  print(): void {
    const width = Math.max(...[...this.#topics.keys()].map((topic) => topic.length));
    const row = (label: string, cells: readonly (string | number)[]): void =>
      console.log(label.padEnd(width) + cells.map((cell) => String(cell).padStart(12)).join(''));
    row('topic', ['cases', ...OUTCOMES, 'passed %']);
    for (const group of [this.#topics, this.#files]) {
      console.log();
      for (const [label, counts] of group) {
        row(label, [counts.cases, ...OUTCOMES.map((outcome) => counts[outcome] || '-'), percent(counts).toFixed(1)]);
      }
    }
  }

  /** Where the outcomes fall short of floors.json. */
  shortfalls(): string[] {
    const floors: Record<string, { passedPercent: number; wrong: number }> = JSON.parse(
      readFileSync(new URL('floors.json', import.meta.url), 'utf8'),
    );
    return Object.entries(floors).flatMap(([file, floor]) => {
      const counts = this.#files.get(file);
      if (!counts) return [`${file}: no case ran.`];
      const excused = Object.keys(ORDER_DEPENDENT).filter((id) => id.startsWith(`${file}/`)).length;
      return [
        percent(counts) < floor.passedPercent &&
          `${file}: ${percent(counts).toFixed(2)}% passed, under ${floor.passedPercent}%.`,
        counts.wrong > floor.wrong && `${file}: ${counts.wrong} wrong, over ${floor.wrong}.`,
        excused > counts.cases / 100 && `${file}: ${excused} cases are listed as order-dependent, over 1%.`,
      ].filter((problem) => problem !== false);
    });
  }
}
