/** The JVM's random number generators, so that a seed gives Spark's numbers. */
import { murmur3 } from '../hash/murmur3.ts';

/** What `java.util.Random` derives from a source of bits. */
export abstract class RandomSource {
  #spareGaussian: number | undefined;

  /** At most 32 random bits, as a signed integer. */
  protected abstract next(bits: number): number;

  /** Any 32-bit integer, or one from 0 up to but not including `bound`. */
  nextInt(bound?: number): number {
    if (bound === undefined) return this.next(32);
    if ((bound & (bound - 1)) === 0) return Math.floor(this.next(31) / (2 ** 31 / bound));
    for (;;) {
      const bits = this.next(31);
      if (bits - (bits % bound) + bound <= 2 ** 31) return bits % bound;
    }
  }

  nextDouble(): number {
    return (this.next(26) * 2 ** 27 + this.next(27)) / 2 ** 53;
  }

  /** Marsaglia's polar method, which makes two at a time. */
  nextGaussian(): number {
    const spare = this.#spareGaussian;
    this.#spareGaussian = undefined;
    while (spare === undefined) {
      const [x, y] = [2 * this.nextDouble() - 1, 2 * this.nextDouble() - 1];
      const square = x * x + y * y;
      if (square >= 1 || square === 0) continue;
      const factor = Math.sqrt((-2 * Math.log(square)) / square);
      this.#spareGaussian = y * factor;
      return x * factor;
    }
    return spare;
  }
}

/** `java.util.Random` itself. */
export class CongruentialRandom extends RandomSource {
  #state: bigint;

  constructor(seed: bigint) {
    super();
    this.#state = BigInt.asUintN(48, seed ^ 0x5deece66dn);
  }

  protected next(bits: number): number {
    this.#state = BigInt.asUintN(48, this.#state * 0x5deece66dn + 11n);
    return Number(this.#state >> BigInt(48 - bits)) | 0;
  }
}

const SCALA_ARRAY_SEED = 0x3c074a61;

/** The generator of `rand` and `sample`. Its 64 bits are kept as two halves, since BigInt is slow. */
export class XorShiftRandom extends RandomSource {
  #high: number;
  #low: number;

  constructor(seed: bigint) {
    super();
    const bytes = new DataView(new ArrayBuffer(8));
    bytes.setBigInt64(0, seed);
    this.#low = murmur3.bytes(bytes, 8, SCALA_ARRAY_SEED);
    this.#high = murmur3.bytes(bytes, 8, this.#low);
  }

  protected next(bits: number): number {
    const high = this.#high ^ ((this.#high << 21) | (this.#low >>> 11));
    const low = this.#low ^ (this.#low << 21) ^ (high >>> 3);
    this.#high = high ^ ((high << 4) | (low >>> 28));
    this.#low = low ^ (low << 4);
    return bits === 32 ? this.#low : this.#low & (2 ** bits - 1);
  }
}
