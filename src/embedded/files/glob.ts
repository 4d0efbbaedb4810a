/** Hadoop's patterns for one name: `*`, `?`, `[a-c]`, `[^a]` or `[!a]`, `{a,b}`, and `\` to escape. */
import { SparkError } from '../../core/errors.ts';

export function isGlob(path: string): boolean {
  return /[*?[{]/.test(path);
}

export function globPattern(glob: string): RegExp {
  let braces = 0;
  const translate = (token: string): string => {
    if (token.length > 2 && token.startsWith('[')) return token.replace(/^\[!/, '[^');
    if (token.startsWith('*')) return '.*';
    if (token === '?') return '.';
    if (token === '{') braces++;
    if (token === '{') return '(?:';
    if (token === ',' && braces > 0) return '|';
    if (token === '}' && braces > 0) {
      braces--;
      return ')';
    }
    return token.slice(-1).replace(/\W/, '\\$&');
  };
  try {
    return new RegExp(`^(?:${glob.replace(/\\.|\[[^\]]+\]|\*+|\W/gs, translate)})$`, 's');
  } catch {
    throw new SparkError('INVALID_PATH', `The pattern ${glob} has an unclosed brace or a backward range.`);
  }
}

/** Writes out the choices that span folders, as in `{a/b,c}`, since a pattern is matched one name at a time. */
export function braceForms(pattern: string): string[] {
  const match = /\{([^{}]*\/[^{}]*)\}/.exec(pattern);
  if (!match) return [pattern];
  return match[1].split(',').flatMap((choice) => braceForms(pattern.replace(match[0], () => choice)));
}
