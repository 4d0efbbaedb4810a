/** Wakes those who wait for something to change. */
export class Pulse {
  #waiting: (() => void)[] = [];

  /** Resolves once `condition` holds, which is tested now and after each `fire`. */
  async until(condition: () => boolean): Promise<void> {
    while (!condition()) await new Promise<void>((resolve) => this.#waiting.push(resolve));
  }

  fire(): void {
    for (const resolve of this.#waiting.splice(0)) resolve();
  }
}
