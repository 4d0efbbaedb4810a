/** Splits a URI as `java.net.URI` does, by RFC 2396. The parts keep their escapes. */
import { isIPv6 } from 'node:net';

export interface Uri {
  readonly scheme?: string;
  readonly authority?: string;
  readonly userInfo?: string;
  readonly host?: string;
  readonly path?: string;
  readonly query?: string;
  readonly fragment?: string;
}

/** Text of unreserved characters, escapes, visible characters beyond ASCII, and these. */
function madeOf(others: string): RegExp {
  return new RegExp(`^(?:[\\w!~*'().${others}-]|%[\\da-fA-F]{2}|[^\\0-\\xa0\\p{Z}])*$`, 'u');
}

const ANY_PART = madeOf(';/?:@&=+$,\\[\\]');
const PATH = madeOf(':@&=+$,;/');
const REGISTRY = madeOf('$,;:@&=+');
const USER_INFO = madeOf(';:&=+$,');
const PARTS = /^(?:([^:/?#]*):)?((?:\/\/([^/?#]*))?([^?#]*)(?:\?([^#]*))?)(?:#(.*))?$/s;
const SERVER = /^(?:([^@]*)@)?(\[[^\]]*\]|[^:]*)(?::(\d*))?$/;
const LABEL = /^[a-z\d](?:[a-z\d-]*[a-z\d])?$/i;

function isHost(host: string): boolean {
  if (host.startsWith('[')) return isIPv6(host.slice(1, -1));
  if (/^\d+(?:\.\d+){3}$/.test(host)) return host.split('.').every((byte) => Number(byte) < 256);
  const labels = host.replace(/\.$/, '').split('.');
  return labels.every((label) => LABEL.test(label)) && (labels.length === 1 || /^[a-z]/i.test(labels.at(-1)!));
}

/** An authority that names no server may still be valid, with no host. */
function parseAuthority(authority: string): Uri | undefined {
  const [, userInfo, host = '', port] = SERVER.exec(authority) ?? [];
  if (isHost(host) && USER_INFO.test(userInfo ?? '') && Number(port ?? 0) < 2 ** 31)
    return { authority, userInfo, host };
  return REGISTRY.test(authority) ? { authority } : undefined;
}

export function parseUri(text: string): Uri | undefined {
  const [, scheme, rest, authority, path, query, fragment] = PARTS.exec(text)!;
  if (!ANY_PART.test(fragment ?? '') || !/^[a-z][a-z\d+.-]*$/i.test(scheme ?? 'none')) return undefined;
  if (scheme && !rest.startsWith('/')) return rest !== '' && ANY_PART.test(rest) ? { scheme, fragment } : undefined;
  if (!PATH.test(path) || !ANY_PART.test(query ?? '') || (rest === '//' && fragment === undefined)) return undefined;
  const server = authority ? parseAuthority(authority) : {};
  return server && { scheme, path, query, fragment, ...server };
}
