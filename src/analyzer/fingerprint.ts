import type { Typed } from '../functions/typed.ts';

const COMMUTATIVE = new Set(['+', '*', '=', '<=>', '&', '|', '^']);

/** Numbers expressions so that two get one number exactly where they compute the same, whatever they are called. */
export class Fingerprints {
  readonly #numbers = new Map<string, number>();
  readonly #known = new WeakMap<Typed, number>();
  readonly #parameters = new Map<number, string>();

  of(node: Typed, lambdaDepth = 0): number {
    const known = this.#known.get(node);
    if (known !== undefined) return known;
    const transparent = node.kind === 'apply' && node.name === 'identity';
    const number = transparent ? this.of(node.args[0], lambdaDepth) : this.#number(this.#describe(node, lambdaDepth));
    this.#known.set(node, number);
    return number;
  }

  #number(description: string): number {
    if (!this.#numbers.has(description)) this.#numbers.set(description, this.#numbers.size);
    return this.#numbers.get(description)!;
  }

  #describe(node: Typed, lambdaDepth: number): string {
    if (node.kind === 'attribute') return this.#parameters.get(node.id) ?? `#${node.id}`;
    if (node.kind === 'lambda') {
      for (const [i, { id }] of node.parameters.entries()) this.#parameters.set(id, `parameter ${lambdaDepth}.${i}`);
    }
    const args = node.args.map((arg) => this.of(arg, lambdaDepth + Number(node.kind === 'lambda')));
    if (node.kind === 'apply' && COMMUTATIVE.has(node.name)) args.sort();
    return `${node.kind} ${node.type.simpleString()} ${asText(this.#identity(node))} ${args}`;
  }

  #identity(node: Typed): unknown {
    switch (node.kind) {
      case 'constant':
        return Object.is(node.value, -0) ? '-0' : node.value;
      case 'apply':
        return [node.name, node.variant, node.volatile && this.#numbers.size];
      case 'aggregate':
        return [node.name, node.variant, node.distinct ?? false, node.filtered];
      case 'window':
        return [this.#identity(node.call), node.call.args.length, node.partitionKeys, node.order, node.frame];
      case 'subquery':
        return [node.form, node.written];
      case 'udf':
        return node.udf.deterministic ? Buffer.from(node.udf.payload).toString('latin1') : this.#numbers.size;
      default:
        return this.#numbers.size * Number(node.kind !== 'lambda');
    }
  }
}

function asText(value: unknown): string {
  return JSON.stringify(value, (key, part) => {
    if (key === 'origin') return undefined;
    if (key === 'batches') return part.length;
    return typeof part === 'bigint' || (typeof part === 'number' && !Number.isFinite(part)) ? `${part}n` : part;
  });
}
