/** AES. The cipher text starts with the initialisation vector and, in GCM, ends with the tag. */
import { type CipherGCM, createCipheriv, createDecipheriv, type DecipherGCM, randomBytes } from 'node:crypto';
import { SparkError } from '../../core/errors.ts';
import { BINARY, STRING } from '../../core/types.ts';
import { constant } from '../constant.ts';
import { type Definition, optional, scalar } from '../definition.ts';

const TAG_LENGTH = 16;
const MODES = [
  { mode: 'ECB', padding: 'PKCS', ivLength: 0 },
  { mode: 'CBC', padding: 'PKCS', ivLength: 16 },
  { mode: 'GCM', padding: 'NONE', ivLength: 12 },
];

function suite(key: Uint8Array, mode: string, padding: string, aad: Uint8Array) {
  if (![16, 24, 32].includes(key.length)) {
    throw new SparkError(
      'INVALID_PARAMETER_VALUE.AES_KEY_LENGTH',
      `An AES key has 16, 24 or 32 bytes, not ${key.length}.`,
    );
  }
  const found = MODES.find(
    (one) => one.mode === mode.toUpperCase() && [one.padding, 'DEFAULT'].includes(padding.toUpperCase()),
  );
  if (!found)
    throw new SparkError('UNSUPPORTED_FEATURE.AES_MODE', `There is no AES mode ${mode} with the padding ${padding}.`);
  const authenticated = found.mode === 'GCM';
  if (aad.length > 0 && !authenticated) {
    throw new SparkError('UNSUPPORTED_FEATURE.AES_MODE_AAD', `The AES mode ${mode} takes no authenticated data.`);
  }
  return { algorithm: `aes-${key.length * 8}-${found.mode.toLowerCase()}`, ivLength: found.ivLength, authenticated };
}

function encrypt(
  input: Uint8Array,
  key: Uint8Array,
  mode: string,
  padding: string,
  given: Uint8Array,
  aad: Uint8Array,
): Uint8Array {
  const { algorithm, ivLength, authenticated } = suite(key, mode, padding, aad);
  const iv = given.length > 0 ? given : randomBytes(ivLength);
  if (iv.length !== ivLength) {
    const condition = ivLength === 0 ? 'UNSUPPORTED_FEATURE.AES_MODE_IV' : 'INVALID_PARAMETER_VALUE.AES_IV_LENGTH';
    throw new SparkError(
      condition,
      `The AES mode ${mode} takes an initialisation vector of ${ivLength} bytes, not ${iv.length}.`,
    );
  }
  const cipher = createCipheriv(algorithm, key, iv) as CipherGCM;
  if (authenticated) cipher.setAAD(aad);
  return Buffer.concat([iv, cipher.update(input), cipher.final(), ...(authenticated ? [cipher.getAuthTag()] : [])]);
}

function decrypt(input: Uint8Array, key: Uint8Array, mode: string, padding: string, aad: Uint8Array): Uint8Array {
  const { algorithm, ivLength, authenticated } = suite(key, mode, padding, aad);
  const body = input.subarray(ivLength, authenticated ? -TAG_LENGTH : undefined);
  if (!authenticated && input.length === ivLength) return body;
  try {
    const decipher = createDecipheriv(algorithm, key, input.subarray(0, ivLength)) as DecipherGCM;
    if (authenticated) {
      if (input.length < ivLength + TAG_LENGTH) throw new RangeError('The input is too short.');
      decipher.setAAD(aad).setAuthTag(input.subarray(-TAG_LENGTH));
    }
    return Buffer.concat([decipher.update(body), decipher.final()]);
  } catch (cause) {
    const message =
      'The input cannot be decrypted: it is damaged, or was made with another key, mode or authenticated data.';
    throw new SparkError('INVALID_PARAMETER_VALUE.AES_CRYPTO_ERROR', message, { cause });
  }
}

function tryDecrypt(...args: Parameters<typeof decrypt>): Uint8Array | null {
  try {
    return decrypt(...args);
  } catch (error) {
    if (error instanceof SparkError) return null;
    throw error;
  }
}

const NOTHING = optional(BINARY, constant('', STRING));
const common = {
  input: BINARY,
  key: BINARY,
  mode: optional(STRING, constant('GCM', STRING)),
  padding: optional(STRING, constant('DEFAULT', STRING)),
};
const result = { returns: BINARY, nullable: true };

export const aes: readonly Definition[] = [
  scalar({
    name: 'aes_encrypt',
    doc: 'The input encrypted with AES in the mode GCM, CBC or ECB.',
    args: { ...common, iv: NOTHING, aad: NOTHING },
    ...result,
    // DuckDB must not use one random vector for a whole column.
    sql: (operands, emit) => emit.js(operands, BINARY, encrypt, { volatile: true }),
  }),
  scalar({
    name: 'aes_decrypt',
    doc: 'The input of `aes_encrypt`.',
    args: { ...common, aad: NOTHING },
    ...result,
    js: decrypt,
  }),
  scalar({
    name: 'try_aes_decrypt',
    doc: 'As `aes_decrypt`, but null where that fails.',
    args: { ...common, aad: NOTHING },
    ...result,
    js: tryDecrypt,
  }),
];
