export function count(value: number | undefined): string {
  return value?.toLocaleString('en', { maximumFractionDigits: value < 100 ? 1 : 0 }) ?? '';
}

/** For an axis, where there is little room. */
export function compact(value: number): string {
  return value.toLocaleString('en', { notation: 'compact' });
}

/** The next round number whose half is round too. */
export function ceiling(value: number): number {
  const unit = 10 ** Math.floor(Math.log10(value));
  return [1, 2, 4, 6, 8, 10].find((step) => step * unit >= value)! * unit;
}

export function duration(ms: number | undefined): string {
  if (ms === undefined) return '';
  if (ms > 0 && ms < 0.1) return '< 0.1 ms';
  if (ms < 1000) return `${ms < 10 ? count(ms) : Math.round(ms)} ms`;
  if (ms < 60_000) return `${count(ms / 1000)} s`;
  return ms < 3_600_000 ? `${count(ms / 60_000)} min` : `${count(ms / 3_600_000)} h`;
}

/** Nothing for zero, so that a column shows only where there is something to see. */
export function bytes(size: number | undefined): string {
  if (!size) return '';
  const power = Math.min(4, Math.floor(Math.log2(size) / 10));
  return `${count(size / 1024 ** power)} ${['B', 'KiB', 'MiB', 'GiB', 'TiB'][power]}`;
}

export function clock(time: number): string {
  const date = new Date(time);
  const day = date.toDateString() === new Date().toDateString() ? '' : `${date.toLocaleDateString('sv')} `;
  return day + date.toLocaleTimeString('en-GB');
}

export function shortened(text: string, length: number): string {
  const line = text.replace(/\s+/g, ' ').trim();
  return line.length > length ? `${line.slice(0, length - 1)}…` : line;
}
