/** Offsets from Greenwich as text. */

export const MAX_OFFSET = 18 * 3600;

export function twoDigits(value: number): string {
  return value < 10 ? `0${value}` : `${value}`;
}

/** `+05:30`, with seconds only where there are any. */
export function formatOffset(offset: number): string {
  const size = Math.abs(offset);
  const seconds = size % 60 === 0 ? '' : `:${twoDigits(size % 60)}`;
  return `${offset < 0 ? '-' : '+'}${twoDigits(Math.floor(size / 3600))}:${twoDigits(Math.floor(size / 60) % 60)}${seconds}`;
}

/** The seconds of `+h`, `+hh`, `+hh:mm`, `+hhmm`, `+hh:mm:ss` or `+hhmmss`. */
export function parseOffset(text: string): number | undefined {
  const match = /^([+-])(\d(?=$)|\d\d)(?:(:?)([0-5]\d)(?:\3([0-5]\d))?)?$/.exec(text);
  if (!match) return undefined;
  const size = Number(match[2]) * 3600 + Number(match[4] ?? 0) * 60 + Number(match[5] ?? 0);
  if (size > MAX_OFFSET) return undefined;
  return match[1] === '-' ? 0 - size : size;
}
