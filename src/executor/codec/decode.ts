import { reviveSync } from '../../closure/index.ts';
import { SparkError } from '../../core/errors.ts';
import { compiled } from '../compile.ts';
import { unzipPairs } from '../pairs.ts';
import type { Block } from '../stage.ts';
import { type Column, PackedText, type PairColumns, type Values, valuesOf, zipPairs } from './columns.ts';
import { CONVERSIONS } from './conversions.ts';
import {
  aligned,
  type Extent,
  FORMAT_VERSION,
  type Header,
  type Layout,
  PREFIX_BYTES,
  TYPED_ARRAYS,
} from './layout.ts';

interface ViewType<View> {
  new (buffer: ArrayBuffer, offset: number, length: number): View;
  readonly BYTES_PER_ELEMENT: number;
}

type Assemble = (count: number, columns: readonly Values[]) => unknown[];

/** A loop that makes each record with one literal, which is several times quicker than adding its fields in turn. */
function assembler(width: number, literal: (items: string[]) => string): Assemble {
  const columns = Array.from({ length: width }, (_, i) => `c${i}`);
  return compiled<Assemble>(`(count, [${columns}]) => {
    const records = new Array(count);
    for (let i = 0; i < count; i++) records[i] = ${literal(columns.map((column) => `${column}[i]`))};
    return records;
  }`);
}

function propertyName(name: string): string {
  // Written plainly, this one name would set the prototype.
  return name === '__proto__' ? '["__proto__"]' : JSON.stringify(name);
}

class BlockDecoder {
  readonly header: Header;
  readonly #buffer: ArrayBuffer;
  readonly #base: number;
  readonly #share: boolean;

  constructor(source: Block, share: boolean) {
    if (source[0] !== FORMAT_VERSION) {
      const message = `Stored records have format ${source[0]}, and this version reads format ${FORMAT_VERSION}.`;
      throw new SparkError('UNSUPPORTED_RECORD_FORMAT', message);
    }
    const block = source.byteOffset % 8 === 0 ? source : new Uint8Array(source);
    const bytes = Buffer.from(block.buffer, block.byteOffset, block.length);
    const headerEnd = PREFIX_BYTES + bytes.readUInt32LE(4);
    this.header = JSON.parse(bytes.toString('utf8', PREFIX_BYTES, headerEnd));
    this.#buffer = block.buffer as ArrayBuffer;
    this.#base = block.byteOffset + aligned(headerEnd);
    this.#share = share;
  }

  column(layout: Layout, count: number): Column {
    switch (layout.kind) {
      case 'null':
        return new Array(count).fill(null);
      case 'undefined':
        return new Array(count).fill(undefined);
      case 'boolean':
        return Array.from(this.#view(Uint8Array, layout.values), Boolean);
      case 'int':
        return this.#view(Int32Array, layout.values);
      case 'double':
        return this.#view(Float64Array, layout.values);
      case 'long':
        return Array.from(this.#view(BigInt64Array, layout.values));
      case 'text': {
        const text = this.#bytes(layout.units).toString(layout.wide ? 'utf16le' : 'latin1');
        return new PackedText(text, this.#view(Int32Array, layout.offsets), layout.wide);
      }
      case 'typed':
        return this.#typedArrays(layout, count);
      case 'tuple':
        return this.#tuples(layout.items, count);
      case 'list':
        return this.#lists(layout, count);
      case 'struct': {
        const { names, fields } = layout;
        const literal = (items: string[]) => `{${items.map((item, i) => `${propertyName(names[i])}: ${item}`)}}`;
        return assembler(names.length, literal)(count, this.#all(fields, count));
      }
      case 'converted': {
        const { join } = CONVERSIONS[layout.name];
        return Array.from(this.values(layout.parts, count), (parts) => join(parts as never));
      }
      case 'union': {
        const members = layout.members.map(([length, member]) => ({ values: this.values(member, length), next: 0 }));
        return Array.from(this.#view(Uint8Array, layout.tags), (tag) => members[tag].values[members[tag].next++]);
      }
      case 'captured':
        return reviveSync(this.#bytes(layout.bytes)) as unknown[];
    }
  }

  values(layout: Layout, count: number): Values {
    return valuesOf(this.column(layout, count));
  }

  #all(layouts: readonly Layout[], count: number): Values[] {
    return layouts.map((layout) => this.values(layout, count));
  }

  #view<View>(type: ViewType<View>, [start, length]: Extent): View {
    return new type(this.#buffer, this.#base + start, length / type.BYTES_PER_ELEMENT);
  }

  #bytes([start, length]: Extent): Buffer {
    return Buffer.from(this.#buffer, this.#base + start, length);
  }

  #tuples(items: readonly Layout[], count: number): unknown[] {
    const columns = this.#all(items, count);
    if (columns.length === 2) return zipPairs({ keys: columns[0], values: columns[1] });
    return assembler(columns.length, (cells) => `[${cells}]`)(count, columns);
  }

  #lists(layout: Extract<Layout, { kind: 'list' }>, count: number): unknown[] {
    const offsets = this.#view(Int32Array, layout.offsets);
    const elements = this.values(layout.elements, offsets[count]);
    const all = Array.isArray(elements) ? elements : Array.from(elements);
    const lists = new Array<unknown[]>(count);
    for (let i = 0; i < count; i++) lists[i] = all.slice(offsets[i], offsets[i + 1]);
    return lists;
  }

  #typedArrays(layout: Extract<Layout, { kind: 'typed' }>, count: number): unknown[] {
    const offsets = this.#view(Int32Array, layout.offsets);
    if (layout.type === 'Buffer') {
      const bytes = this.#bytes(layout.bytes);
      return Array.from({ length: count }, (_, i) => Buffer.from(bytes.subarray(offsets[i], offsets[i + 1])));
    }
    const all = this.#view(TYPED_ARRAYS[layout.type] as ViewType<Uint8Array>, layout.bytes);
    const arrays = new Array<Uint8Array>(count);
    for (let i = 0; i < count; i++) {
      arrays[i] = this.#share ? all.subarray(offsets[i], offsets[i + 1]) : all.slice(offsets[i], offsets[i + 1]);
    }
    return arrays;
  }
}

/** Fresh records each time. With `share`, typed arrays in them are views of the block. */
export function decodeRecords(block: Block, share = false): Values {
  const decoder = new BlockDecoder(block, share);
  return decoder.values(decoder.header.layout, decoder.header.count);
}

/** The keys and values of a block of pairs, with no pair made. */
export function decodePairs(block: Block): PairColumns {
  const decoder = new BlockDecoder(block, false);
  const { layout, count } = decoder.header;
  if (layout.kind !== 'tuple' || layout.items.length !== 2) return unzipPairs(decoder.values(layout, count));
  return { keys: decoder.column(layout.items[0], count), values: decoder.column(layout.items[1], count) };
}

export function countRecords(block: Block): number {
  return new BlockDecoder(block, false).header.count;
}

/** The records of several blocks, in one array. */
export function decodeAll<T>(blocks: Iterable<Block>): T[] {
  const all: T[] = [];
  for (const block of blocks) {
    const records = decodeRecords(block);
    for (let i = 0; i < records.length; i++) all.push(records[i] as T);
  }
  return all;
}
