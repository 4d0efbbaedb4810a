/** Errors as gRPC statuses, with the details by which PySpark picks its exception class. */
import { BinaryWriter, WireType } from '@bufbuild/protobuf/wire';
import { Code, ConnectError } from '@connectrpc/connect';
import { internalError, SparkError } from '../core/errors.ts';

const PARSE = 'org.apache.spark.sql.catalyst.parser.ParseException';
const ANALYSIS = 'org.apache.spark.sql.AnalysisException';
const RUNTIME = 'org.apache.spark.SparkRuntimeException';

/** The first match wins. The many conditions of analysis are what is left. */
const CLASSES: readonly (readonly [RegExp, string])[] = [
  [/^PYTHON_EXCEPTION/, 'org.apache.spark.api.python.PythonException'],
  [/^STREAM_FAILED/, 'org.apache.spark.sql.streaming.StreamingQueryException'],
  [/^(PARSE_|INVALID_SQL_SYNTAX|UNSUPPORTED_DATATYPE|INVALID_TYPED_LITERAL|UNCLOSED_|INVALID_IDENTIFIER)/, PARSE],
  [/^(NOT_IMPLEMENTED|UNSUPPORTED_OPERATION)/, 'java.lang.UnsupportedOperationException'],
  [/BY_ZERO|OVERFLOW|^NUMERIC_VALUE_OUT_OF_RANGE|^NUMERIC_OUT_OF/, 'java.lang.ArithmeticException'],
  [/^CAST_INVALID_INPUT.*"(DATE|TIMESTAMP)|^CANNOT_PARSE_TIME|^DATETIME_FIELD/, 'java.time.DateTimeException'],
  [/^CAST_INVALID_INPUT/, 'java.lang.NumberFormatException'],
  [/^INVALID_ARRAY_INDEX/, 'java.lang.ArrayIndexOutOfBoundsException'],
  [/^SQL_CONF_NOT_FOUND/, 'org.apache.spark.SparkNoSuchElementException'],
  [/^(INVALID_CONF_VALUE|INVALID_URL|CONVERSION_INVALID_INPUT|VALUE_)/, 'java.lang.IllegalArgumentException'],
  [/^CONNECT_INVALID_PLAN/, 'org.apache.spark.sql.connect.common.InvalidPlanInput'],
  [/^(USER_RAISED|DUPLICATED_MAP_KEY|NULL_MAP_KEY|NOT_NULL_ASSERT|SCALAR_SUBQUERY_TOO_MANY|MALFORMED_)/, RUNTIME],
  [
    /^(INTERNAL_ERROR|INVALID_HANDLE|INVALID_CURSOR|OPERATION_CANCELED|FAILED_|PYTHON_|TASK_|RESOURCE_LIMIT)/,
    'org.apache.spark.SparkException',
  ],
];

/** A status travels in HTTP/2 trailers, of which a client takes only a few kilobytes. */
const STATUS_BYTES = 1200;
const REMEMBERED = 20;

export function asSparkError(error: unknown): SparkError {
  return error instanceof SparkError ? error : internalError(`Unexpected failure: ${String(error)}.`, error);
}

export function invalidPlan(message: string): SparkError {
  return new SparkError('CONNECT_INVALID_PLAN', message);
}

/** A part of a message that the protocol requires. */
export function required<T>(part: T | undefined, what: string): T {
  if (part === undefined) throw invalidPlan(`The request has no ${what}.`);
  return part;
}

export function limitReached(message: string, setting: { readonly key: string }): SparkError {
  return new SparkError(
    'RESOURCE_LIMIT_EXCEEDED',
    `${message} The server's setting "${setting.key}" raises the limit.`,
  );
}

/** `running` tells that the query had passed analysis. */
export function exceptionClasses({ message }: SparkError, running = false): string[] {
  const headline = message.slice(1).split('\n', 1)[0];
  const name = CLASSES.find(([pattern]) => pattern.test(headline))?.[1] ?? (running ? RUNTIME : ANALYSIS);
  return name === PARSE ? [PARSE, ANALYSIS] : [name];
}

/** `google.rpc.ErrorInfo`: a reason, a domain and a map. */
function errorInfo(reason: string, metadata: Readonly<Record<string, string>>): Uint8Array {
  const writer = new BinaryWriter();
  const field = (number: number): BinaryWriter => writer.tag(number, WireType.LengthDelimited);
  field(1).string(reason);
  field(2).string('org.apache.spark');
  for (const [key, value] of Object.entries(metadata)) {
    field(3).fork();
    field(1).string(key);
    field(2).string(value).join();
  }
  return writer.finish();
}

const whileRunning = new WeakSet<SparkError>();

/** Marks an error that came up among the rows of a query. */
export function runtimeFailure(error: unknown): SparkError {
  const failure = asSparkError(error);
  whileRunning.add(failure);
  return failure;
}

/** Makes the statuses of a session, and keeps the latest errors that did not fit in one. */
export class FailureLog {
  readonly #long = new Map<string, SparkError>();

  find(errorId: string): SparkError | undefined {
    return this.#long.get(errorId);
  }

  status(error: unknown): ConnectError {
    if (error instanceof ConnectError) return error;
    const failure = asSparkError(error);
    const classes = exceptionClasses(failure, whileRunning.has(failure));
    const metadata: Record<string, string> = { classes: JSON.stringify(classes), errorClass: failure.condition };
    const bytes = Buffer.from(failure.message);
    if (bytes.length > STATUS_BYTES) {
      metadata.errorId = crypto.randomUUID();
      this.#long.set(metadata.errorId, failure);
      if (this.#long.size > REMEMBERED) this.#long.delete(this.#long.keys().next().value!);
    }
    const status = new ConnectError(bytes.toString('utf8', 0, STATUS_BYTES), Code.Internal);
    status.details.push({ type: 'google.rpc.ErrorInfo', value: errorInfo(classes[0], metadata) });
    return status;
  }
}
