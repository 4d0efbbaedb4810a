/** Finds what each source of a plan may be spared: the rows that filters above it drop, and those past a limit. */
import { expressionsOf, inputsOf, type Logical, type Scan, subqueryOf, type Udfs } from '../analyzer/logical.ts';
import type { Datum } from '../core/datum.ts';
import { isIntegral } from '../core/type-traits.ts';
import { conjunctsOf, find, isFoldable, isVolatile, references, type Typed } from '../functions/typed.ts';
import type { SourceFilter } from './source-filter.ts';

export interface Pushed {
  readonly conditions: readonly Typed[];
  readonly limit?: number;
}

const NOTHING: Pushed = { conditions: [] };

function below(node: Logical, { conditions, limit }: Pushed): Pushed[] {
  switch (node.kind) {
    case 'filter':
      return [isVolatile(node.condition) ? NOTHING : { conditions: [...conditions, ...conjunctsOf(node.condition)] }];
    case 'compute':
      return [expressionsOf(node).some(isVolatile) ? { conditions: [], limit } : { conditions, limit }];
    case 'repartition':
    case 'watermark':
      return [{ conditions, limit }];
    case 'sort':
    case 'generate':
      return [{ conditions }];
    case 'limit':
      return [{ conditions: [], limit: Math.min(node.count, limit ?? Infinity) }];
    case 'join': {
      const own = node.condition ? conjunctsOf(node.condition) : [];
      const both = { conditions: [...conditions, ...own] };
      if (node.type === 'full') return [NOTHING, NOTHING];
      if (node.type === 'right') return [{ conditions: own }, { conditions }];
      return node.type === 'left' || node.type === 'anti' ? [{ conditions }, { conditions: own }] : [both, both];
    }
    default:
      return inputsOf(node).map(() => NOTHING);
  }
}

/** For each scan, the conditions that read its columns alone, and for each call of users' functions, all. */
export function pushDown(roots: readonly Logical[]): Map<Scan | Udfs, Pushed> {
  const found = new Map<Scan | Udfs, Pushed>();
  const pending = roots.map((node) => ({ node, pushed: NOTHING }));
  for (let next = pending.pop(); next; next = pending.pop()) {
    const { node, pushed } = next;
    if (node.kind === 'scan') {
      const own = (condition: Typed): boolean =>
        references(condition).every(({ id }) => node.output.some((column) => column.id === id));
      found.set(node, { conditions: pushed.conditions.filter(own), limit: pushed.limit });
    }
    if (node.kind === 'udfs') found.set(node, pushed);
    const passed = below(node, pushed);
    pending.push(...inputsOf(node).map((input, i) => ({ node: input, pushed: passed[i] })));
    for (const expression of expressionsOf(node)) {
      find(expression, (part) => {
        if (part.kind === 'subquery') pending.push({ node: subqueryOf(part).plan, pushed: NOTHING });
        return false;
      });
    }
  }
  return found;
}

const MIRRORED = { '=': '=', '<': '>', '<=': '>=', '>': '<', '>=': '<=' } as const;
const MATCHES = { startswith: 'startsWith', endswith: 'endsWith', contains: 'contains' } as const;

/** Puts conditions in a source's terms. `evaluate` gives the values of foldable expressions. */
export class FilterTranslator {
  readonly #scan: Scan;
  readonly #evaluate: (value: Typed) => Promise<Datum>;

  constructor(scan: Scan, evaluate: (value: Typed) => Promise<Datum>) {
    this.#scan = scan;
    this.#evaluate = evaluate;
  }

  async translateAll(conditions: readonly Typed[]): Promise<SourceFilter[]> {
    const filters: SourceFilter[] = [];
    for (const condition of conditions) {
      const filter = await this.#translate(condition);
      if (filter) filters.push(filter);
    }
    return filters;
  }

  async #translate(condition: Typed): Promise<SourceFilter | undefined> {
    if (condition.kind !== 'apply') return undefined;
    const { name, args } = condition;
    if (name === 'and' || name === 'or') {
      const filters = await this.translateAll(args);
      return filters.length >= (name === 'or' ? args.length : 1) ? { kind: name, filters } : undefined;
    }
    if (name === 'not') {
      const inner = await this.#translate(args[0]);
      if (inner?.kind === '=') return { ...inner, kind: '!=' };
      return inner?.kind === 'isNull' ? { ...inner, kind: 'isNotNull' } : undefined;
    }
    if (name in MIRRORED && isFoldable(args[0]))
      return this.#compare(MIRRORED[name as keyof typeof MIRRORED], args[1], [args[0]]);
    return args.length > 0 ? this.#compare(name, args[0], args.slice(1)) : undefined;
  }

  async #compare(name: string, subject: Typed, operands: readonly Typed[]): Promise<SourceFilter | undefined> {
    // An integer column is often widened to meet a bigint.
    const widened =
      subject.kind === 'apply' &&
      subject.name === 'cast' &&
      subject.type.kind === 'bigint' &&
      isIntegral(subject.args[0].type);
    const target = widened ? subject.args[0] : subject;
    const column = this.#scan.output.findIndex(({ id }) => target.kind === 'attribute' && id === target.id);
    if (column < 0) return undefined;
    if (name === 'isnull' || name === 'isnotnull') return { kind: name === 'isnull' ? 'isNull' : 'isNotNull', column };
    const known = name in MIRRORED || name in MATCHES || name === 'in' || name === 'between';
    if (
      !known ||
      operands.length === 0 ||
      !operands.every((one) => isFoldable(one) && one.type.simpleString() === subject.type.simpleString())
    )
      return undefined;
    const values: Datum[] = [];
    for (const operand of operands) values.push(await this.#evaluate(operand));
    if (values.includes(null) || (widened && values.some((value) => BigInt.asIntN(32, value as bigint) !== value)))
      return undefined;
    const [value, second] = widened ? values.map(Number) : values;
    if (name === 'in') return { kind: 'in', column, values: widened ? values.map(Number) : values };
    if (name === 'between')
      return {
        kind: 'and',
        filters: [
          { kind: '>=', column, value },
          { kind: '<=', column, value: second },
        ],
      };
    if (name in MIRRORED) return { kind: name as keyof typeof MIRRORED, column, value };
    return typeof value === 'string' ? { kind: MATCHES[name as keyof typeof MATCHES], column, value } : undefined;
  }
}
