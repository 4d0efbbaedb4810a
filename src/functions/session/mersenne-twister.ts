/** MT19937, seeded and drawn from as in Commons Math, which Spark uses for `shuffle` and `uuid`. */

const SIZE = 624;
const SHIFT = 397;

export class MersenneTwister {
  private readonly state = new Int32Array(SIZE);
  private index = SIZE;

  constructor(seed: bigint) {
    const { state } = this;
    const spread = (i: number, factor: number): number => Math.imul(state[i - 1] ^ (state[i - 1] >>> 30), factor);
    state[0] = 19650218;
    for (let i = 1; i < SIZE; i++) state[i] = spread(i, 1812433253) + i;
    const key = [seed >> 32n, seed].map((half) => Number(BigInt.asIntN(32, half)));
    let at = 1;
    const stir = (factor: number, addend: number): void => {
      state[at] = (state[at] ^ spread(at, factor)) + addend;
      if (++at < SIZE) return;
      state[0] = state[SIZE - 1];
      at = 1;
    };
    for (let k = 0; k < SIZE; k++) stir(1664525, key[k % 2] + (k % 2));
    for (let k = 1; k < SIZE; k++) stir(1566083941, -at);
    state[0] = 0x80000000;
  }

  /** 32 random bits. */
  next(): number {
    if (this.index === SIZE) this.twist();
    let y = this.state[this.index++];
    y ^= y >>> 11;
    y ^= (y << 7) & 0x9d2c5680;
    y ^= (y << 15) & 0xefc60000;
    return (y ^ (y >>> 18)) >>> 0;
  }

  below(bound: number): number {
    if ((bound & -bound) === bound) return Math.floor((bound * (this.next() >>> 1)) / 2 ** 31);
    for (;;) {
      const bits = this.next() >>> 1;
      if (bits - (bits % bound) + bound - 1 < 2 ** 31) return bits % bound;
    }
  }

  private twist(): void {
    const { state } = this;
    for (let i = 0; i < SIZE; i++) {
      const y = (state[i] & 0x80000000) | (state[(i + 1) % SIZE] & 0x7fffffff);
      state[i] = state[(i + SHIFT) % SIZE] ^ (y >>> 1) ^ (y & 1 ? 0x9908b0df : 0);
    }
    this.index = 0;
  }
}
