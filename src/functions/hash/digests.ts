import { createHash } from 'node:crypto';
import { crc32 } from 'node:zlib';
import { BIGINT, BINARY, INT, STRING } from '../../core/types.ts';
import { exactly } from '../coercion/type-class.ts';
import { type Definition, scalar } from '../definition.ts';

function sha2(bytes: Uint8Array, bits: number): string | null {
  return [0, 224, 256, 384, 512].includes(bits)
    ? createHash(`sha${bits || 256}`)
        .update(bytes)
        .digest('hex')
    : null;
}

export const digests: readonly Definition[] = [
  scalar({
    name: 'md5',
    doc: 'The MD5 digest, in hexadecimal.',
    args: { col: BINARY },
    returns: STRING,
    sql: ([bytes]) => `md5(${bytes})`,
  }),
  scalar({
    name: 'sha1',
    aliases: ['sha'],
    doc: 'The SHA-1 digest, in hexadecimal.',
    args: { col: BINARY },
    returns: STRING,
    sql: ([bytes]) => `sha1(${bytes})`,
  }),
  scalar({
    name: 'sha2',
    doc: 'The SHA-2 digest of 224, 256, 384 or 512 bits, in hexadecimal.',
    args: { col: BINARY, numBits: INT },
    returns: STRING,
    nullable: true,
    sql: ([bytes, bits], emit) =>
      bits.traits.value === 256 || bits.traits.value === 0 ? `sha256(${bytes})` : emit.js([bytes, bits], STRING, sha2),
  }),
  scalar({
    name: 'crc32',
    doc: 'The CRC-32 checksum.',
    // Text reaches JavaScript more cheaply than its bytes do.
    args: { col: exactly([BINARY, STRING]) },
    returns: BIGINT,
    js: (data: Uint8Array | string) => BigInt(crc32(data)),
  }),
];
