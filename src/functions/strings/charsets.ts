/** The character sets of `encode` and `decode`. */
import { SparkError } from '../../core/errors.ts';

export function asBuffer(bytes: Uint8Array): Buffer {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}

/** Each direction gives nothing for input that the character set cannot hold. */
interface Charset {
  readonly encode: (text: string) => Uint8Array | undefined;
  readonly decode: (bytes: Buffer) => string | undefined;
}

function strictly(encoding: string): Charset['decode'] {
  return (bytes) => {
    try {
      return new TextDecoder(encoding, { fatal: true, ignoreBOM: true }).decode(bytes);
    } catch {
      return undefined;
    }
  };
}

function singleByte(last: number): Charset {
  const fits = (text: string): boolean => [...text].every((char) => char.codePointAt(0)! <= last);
  return {
    encode: (text) => (fits(text) ? Buffer.from(text, 'latin1') : undefined),
    decode: (bytes) => (bytes.every((byte) => byte <= last) ? bytes.toString('latin1') : undefined),
  };
}

const UTF_16LE: Charset = { encode: (text) => Buffer.from(text, 'utf16le'), decode: strictly('utf-16le') };
const UTF_16BE: Charset = { encode: (text) => Buffer.from(text, 'utf16le').swap16(), decode: strictly('utf-16be') };

/** Big-endian, unless a byte order mark says otherwise. */
const UTF_16: Charset = {
  encode: (text) => UTF_16BE.encode(text && `\ufeff${text}`),
  decode: (bytes) =>
    (bytes[0] === 0xff && bytes[1] === 0xfe ? UTF_16LE : UTF_16BE).decode(bytes)?.replace(/^\ufeff/, ''),
};

const UTF_32: Charset = {
  encode: (text) => asBuffer(new Uint8Array(Uint32Array.from(text, (char) => char.codePointAt(0)!).buffer)).swap32(),
  decode(bytes) {
    if (bytes.length % 4 !== 0) return undefined;
    const little = bytes.length > 0 && bytes.readUInt32LE() === 0xfeff;
    const points = Array.from({ length: bytes.length / 4 }, (_, i) =>
      little ? bytes.readUInt32LE(i * 4) : bytes.readUInt32BE(i * 4),
    );
    if (points.some((point) => point > 0x10ffff)) return undefined;
    return points
      .map((point) => String.fromCodePoint(point))
      .join('')
      .replace(/^\ufeff/, '');
  },
};

const CHARSETS = new Map<string, Charset>([
  ['us-ascii', singleByte(0x7f)],
  ['iso-8859-1', singleByte(0xff)],
  ['utf-8', { encode: (text) => Buffer.from(text), decode: strictly('utf-8') }],
  ['utf-16be', UTF_16BE],
  ['utf-16le', UTF_16LE],
  ['utf-16', UTF_16],
  ['utf-32', UTF_32],
]);

function convert<T>(name: string, direction: (charset: Charset) => T | undefined): T {
  const charset = CHARSETS.get(name.toLowerCase());
  if (!charset) {
    const known = [...CHARSETS.keys()].join(', ');
    throw new SparkError('INVALID_PARAMETER_VALUE.CHARSET', `There is no character set '${name}'. There are ${known}.`);
  }
  const result = direction(charset);
  if (result !== undefined) return result;
  throw new SparkError('MALFORMED_CHARACTER_CODING', `A value is not valid in the character set '${name}'.`);
}

export function encodeText(text: string, charset: string): Uint8Array {
  return convert(charset, ({ encode }) => encode(text));
}

export function decodeText(bytes: Uint8Array, charset: string): string {
  return convert(charset, ({ decode }) => decode(asBuffer(bytes)));
}
