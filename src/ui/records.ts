/** What the store and the event log take in: the engines' events, cut to size and masked, and those of the application. */
import type { EngineEvent } from '../core/events.ts';
import { maskSecrets } from '../core/secrets.ts';

export interface ApplicationStart {
  readonly kind: 'applicationStart';
  readonly time: number;
  readonly id: string;
  readonly name: string;
  readonly master: string;
  readonly nodeVersion: string;
}

export type RecordedEvent =
  | EngineEvent
  | ApplicationStart
  | { readonly kind: 'settings'; readonly time: number; readonly entries: [string, string][] }
  | { readonly kind: 'applicationEnd'; readonly time: number };

const LONGEST = { description: 300, name: 300, group: 300, error: 2000, sql: 10_000, plan: 20_000 };
const TEXTS = Object.entries(LONGEST);

export function recorded(event: EngineEvent): EngineEvent {
  let result = event;
  for (const [key, longest] of TEXTS) {
    const text: unknown = Reflect.get(event, key);
    if (typeof text !== 'string') continue;
    // A slice would keep all of the long text alive; a clone does not.
    const shown =
      text.length > longest
        ? structuredClone(`${maskSecrets(text.slice(0, 2 * longest)).slice(0, longest)}…`)
        : maskSecrets(text);
    if (shown !== text) result = { ...result, [key]: shown };
  }
  return result;
}
