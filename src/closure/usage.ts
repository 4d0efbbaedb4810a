/** What code does with a value. Where it only reads named members, only those need to travel. */
export interface Usage {
  whole: boolean;
  /** The value is called as a method, so whatever it does with `this` is done to its holder. */
  called: boolean;
  readonly members: Map<string, Usage>;
}

export const noUsage = (): Usage => ({ whole: false, called: false, members: new Map() });

export const WHOLE: Usage = { ...noUsage(), whole: true };
