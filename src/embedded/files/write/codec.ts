import { SparkError } from '../../../core/errors.ts';

/** The entry of the codec that the user named. */
export function chooseCodec<T>(name: string, codecs: Readonly<Record<string, T>>): T {
  if (Object.hasOwn(codecs, name.toLowerCase())) return codecs[name.toLowerCase()];
  const message = `The compression '${name}' is not available for this format. Use one of ${Object.keys(codecs).join(', ')}.`;
  throw new SparkError('CODEC_NOT_AVAILABLE.WITH_AVAILABLE_CODECS_SUGGESTION', message);
}
