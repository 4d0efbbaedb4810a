import { SparkError } from '../../core/errors.ts';

/** A Spark connection string, `sc://host:port/;key=value;…`, taken apart. */
export interface Address {
  /** `host:port`, which is safe to show. */
  readonly authority: string;
  readonly baseUrl: string;
  readonly token?: string;
  readonly userId: string;
  readonly userAgent: string;
  readonly sessionId?: string;
  /** The other parameters, which go with each request, for gateways. */
  readonly headers: Readonly<Record<string, string>>;
}

const DEFAULT_PORT = '15002';
const FORM = /^sc:\/\/(\[[\da-f:.]+\]|[\w.-]+)(?::(\d{1,5}))?\/?((?:;[^;]*)*)$/i;

/** The text is never quoted, since a token may stand anywhere in a malformed one. */
function invalid(fault: string): SparkError {
  const form = 'The form is sc://host:port/;use_ssl=true;token=…';
  return new SparkError('INVALID_CONNECT_URL', `The cluster's address ${fault}. ${form}`);
}

function parseParameter(text: string): [string, string] {
  const match = /^([\w.-]+)=(.*)$/.exec(text);
  if (!match) throw invalid('has a parameter that is not key=value');
  let value: string;
  try {
    value = decodeURIComponent(match[2]);
  } catch {
    throw invalid(`has a malformed % escape in its parameter ${match[1]}`);
  }
  if (!/^[ -~]*$/.test(value)) throw invalid(`has characters in its parameter ${match[1]} that no header can carry`);
  return [match[1].toLowerCase(), value];
}

export function parseAddress(url: string): Address {
  const [, host, port = DEFAULT_PORT, parameters] = FORM.exec(url) ?? [];
  if (!host || Number(port) > 65_535) throw invalid('is malformed');
  const all = Object.fromEntries(parameters.split(';').filter(Boolean).map(parseParameter));
  const { token: given, use_ssl, user_id, user_agent, session_id, grpc_max_message_size: _, ...headers } = all;
  if (use_ssl !== undefined && !/^(true|false)$/i.test(use_ssl))
    throw invalid('has a use_ssl that is not true or false');
  const token = given || process.env.SPARK_CONNECT_AUTHENTICATE_TOKEN || undefined;
  // A token never crosses a network in the clear.
  const isLoopback = /^(localhost|127(\.\d+){3}|\[::1\])$/i.test(host);
  const isSecure = use_ssl?.toLowerCase() === 'true' || (token !== undefined && !isLoopback);
  const authority = `${host}:${port}`;
  return {
    authority,
    baseUrl: `${isSecure ? 'https' : 'http'}://${authority}`,
    token,
    userId: user_id ?? process.env.SPARK_USER ?? process.env.USER ?? '',
    userAgent: user_agent ?? 'faisca',
    sessionId: session_id,
    headers,
  };
}
