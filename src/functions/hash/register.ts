/** A 64-bit word in two halves, changed in place. Each step on a `bigint` would allocate. */
export class Register {
  // biome-ignore lint/correctness/noUnusedPrivateClassMembers: it is read as Register.transfer
  private static readonly transfer = new DataView(new ArrayBuffer(8));
  high = 0;
  low = 0;

  static of(value: bigint): Register {
    return new Register().load(value);
  }

  set(high: number, low: number): this {
    this.high = high | 0;
    this.low = low | 0;
    return this;
  }

  load(value: bigint): this {
    const { transfer } = Register;
    transfer.setBigInt64(0, value);
    return this.set(transfer.getInt32(0), transfer.getInt32(4));
  }

  toBigInt(): bigint {
    const { transfer } = Register;
    transfer.setInt32(0, this.high);
    transfer.setInt32(4, this.low);
    return transfer.getBigInt64(0);
  }

  add({ high, low }: Register): this {
    const sum = (this.low + low) | 0;
    return this.set(this.high + high + (sum >>> 0 < low >>> 0 ? 1 : 0), sum);
  }

  xor({ high, low }: Register): this {
    return this.set(this.high ^ high, this.low ^ low);
  }

  multiply({ high, low }: Register): this {
    const product = Math.imul(this.low, low);
    // A double is off by far less than 2^31 here, so rounding gives the exact upper half.
    const carry = ((this.low >>> 0) * (low >>> 0) - (product >>> 0)) / 2 ** 32 + 0.5;
    return this.set(Math.imul(this.high, low) + Math.imul(this.low, high) + (carry | 0), product);
  }

  /** Rotates left by 1 to 31 bits. */
  rotate(by: number): this {
    const { high, low } = this;
    return this.set((high << by) | (low >>> (32 - by)), (low << by) | (high >>> (32 - by)));
  }

  /** `x ^= x >>> by`. */
  fold(by: number): this {
    const { high, low } = this;
    if (by >= 32) return this.set(high, low ^ (high >>> (by - 32)));
    return this.set(high ^ (high >>> by), low ^ ((low >>> by) | (high << (32 - by))));
  }
}
