/** Turns the failures of gRPC calls into SparkErrors. */
import { BinaryReader } from '@bufbuild/protobuf/wire';
import { Code, ConnectError } from '@connectrpc/connect';
import { type Origin, SparkError } from '../../core/errors.ts';
import type { FetchErrorDetailsResponse } from '../../protocol/generated/base_pb.ts';
import { failureInTask } from '../bridge/task-failure.ts';
import type { Address } from './address.ts';

const LONGEST_MESSAGE = 8000;
const METADATA_FIELD = 3;

/** The metadata of the `google.rpc.ErrorInfo` that comes with every error that Spark itself raises. */
export function errorInfo(error: unknown): Map<string, string> | undefined {
  const details = error instanceof ConnectError ? error.details : [];
  const detail = details.find((each) => 'type' in each && each.type === 'google.rpc.ErrorInfo');
  if (!detail) return undefined;
  const fieldsOf = (bytes: Uint8Array): [number, Uint8Array][] => {
    const fields: [number, Uint8Array][] = [];
    for (const reader = new BinaryReader(bytes); reader.pos < reader.len; )
      fields.push([reader.tag()[0], reader.bytes()]);
    return fields;
  };
  const entries = fieldsOf(detail.value as Uint8Array).filter(([number]) => number === METADATA_FIELD);
  return new Map(
    entries.map(([, entry]) => fieldsOf(entry).map(([, text]) => Buffer.from(text).toString()) as [string, string]),
  );
}

const LOST = new Set([Code.Unavailable, Code.Aborted, Code.Canceled]);

/** The connection broke, as opposed to Spark answering with an error. */
export function isDisconnection(error: unknown): boolean {
  if (!(error instanceof ConnectError)) return false;
  if (error.rawMessage.includes('INVALID_CURSOR.DISCONNECTED')) return true;
  if (errorInfo(error)) return false;
  return (
    LOST.has(error.code) ||
    /^(protocol error|http\/2 stream closed|premature close)|GOAWAY|ECONNRESET|EPIPE/i.test(error.rawMessage)
  );
}

function withoutToken(text: string, { token }: Address): string {
  return token ? text.replaceAll(token, '*********') : text;
}

/** The gRPC error is not kept as the cause, since a gateway may have echoed the token in it. */
export function connectionFailure(error: unknown, address: Address): SparkError {
  const { code, rawMessage } = ConnectError.from(error);
  const cause = withoutToken(rawMessage, address);
  if (code === Code.Unauthenticated || code === Code.PermissionDenied) {
    const advice = address.token ? 'Check the token in its address.' : 'It needs a token: sc://host:port/;token=…';
    return new SparkError('UNAUTHENTICATED', `The cluster at ${address.authority} refused access: ${cause}. ${advice}`);
  }
  return new SparkError('CONNECTION_FAILED', `Cannot reach Spark Connect at ${address.authority}: ${cause}`);
}

interface Fault {
  readonly condition?: string;
  readonly message: string;
}

function faultsOf({ errors, rootErrorIdx }: FetchErrorDetailsResponse): Fault[] {
  const faults: Fault[] = [];
  for (let index = rootErrorIdx; index !== undefined && faults.length < errors.length; index = errors[index].causeIdx) {
    faults.push({ condition: errors[index].sparkThrowable?.errorClass, message: errors[index].message });
  }
  return faults;
}

/** Without the JVM's stack, the unresolved plan and the labels of our steps. */
function readable({ message }: Fault): string {
  return message
    .replace(/^\[[\w.]+\] /, '')
    .replace(/\n== DataFrame ==\n.*\n.*\n?/g, '')
    .replace(/;\n(?:'?[A-Z]\w+(?: |\n))[\s\S]*$/, '')
    .replace(/\n\tat [\s\S]*$/, '')
    .trim();
}

export interface FailureContext {
  readonly address: Address;
  readonly origins?: ReadonlyMap<string, Origin>;
  /** Messages are cut short in the status, and their causes are left out. */
  details(errorId: string): Promise<FetchErrorDetailsResponse>;
}

export async function sparkFailure(error: unknown, { address, origins, details }: FailureContext): Promise<unknown> {
  if (!(error instanceof ConnectError)) return error;
  const info = errorInfo(error);
  if (!info && /^Application error processing RPC|Maximum call stack|maximum recursion depth/.test(error.rawMessage)) {
    const message = 'The request nests too deeply for Spark Connect, which takes a plan of up to about 500 steps.';
    return new SparkError(
      'PLAN_TOO_DEEP',
      `${message} Cut it with localCheckpoint(), or join steps with withColumns().`,
    );
  }
  if (!info && error.code !== Code.Unknown && error.code !== Code.ResourceExhausted)
    return connectionFailure(error, address);
  const errorId = info?.get('errorId');
  const full = errorId ? await details(errorId).then(faultsOf, () => []) : [];
  const faults = full.length > 0 ? full : [{ condition: info?.get('errorClass'), message: error.rawMessage }];
  const everything = faults.map(({ message }) => message).join('\n');
  const inTask = failureInTask(everything);
  if (inTask) return inTask;
  // A job's failure wraps the error that the user needs to see.
  const first = Math.max(
    faults.findIndex(({ condition }) => condition),
    0,
  );
  const messages = [...new Set(faults.slice(first).map(readable))].join('\nCaused by: ');
  const origin = origins?.get(/was called from\n(step \d+)/.exec(everything)?.[1] ?? '');
  const condition = faults[first].condition || /\[([A-Z][A-Z_.]+)\] /.exec(everything)?.[1] || 'SPARK_JOB_FAILED';
  return new SparkError(condition, withoutToken(messages, address).slice(0, LONGEST_MESSAGE), { origin });
}
