import { userInfo } from 'node:os';
import { notImplemented } from '../../core/errors.ts';
import { BIGINT, BOOLEAN, INT, STRING, VOID } from '../../core/types.ts';
import { typeClass } from '../coercion/type-class.ts';
import { constant } from '../constant.ts';
import { type Definition, literalArg, optional, type Scalar, scalar } from '../definition.ts';
import type { Environment } from '../environment.ts';
import { SEED, seedOf } from '../math/random.ts';
import { via } from '../resolve.ts';
import { sqlString } from '../sql/dialect.ts';
import type { Emitter, Operand } from '../sql/emitter.ts';
import type { AggregateCall, WindowCall } from '../typed.ts';
import { MersenneTwister } from './mersenne-twister.ts';

/** The release and revision of the Spark whose answers these are. */
const SPARK_VERSION = '4.1.2 f0bb2e6a47d0ebda424ffd633fcea8644a597954';
const BINARY_COLLATION = 'SYSTEM.BUILTIN.UTF8_BINARY';

function fact(
  entry: Pick<Definition, 'name' | 'aliases' | 'doc'> & { text?: string },
  value: (env: Environment) => string,
): Definition {
  return scalar({ ...entry, args: {}, returns: STRING, sql: (_, { env }) => sqlString(value(env)) });
}

function raiseSql(message: Operand, emit: Emitter): string {
  return emit.fail('USER_RAISED_EXCEPTION', (text) => text, message);
}

function nextUuid(random: MersenneTwister): string {
  const words = [
    random.next(),
    (random.next() & ~0xf000) | 0x4000,
    ((random.next() >>> 0) % 2 ** 30) + 2 ** 31,
    random.next(),
  ];
  const digits = words.map((word) => (word >>> 0).toString(16).padStart(8, '0')).join('');
  return digits.replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
}

/** The rows count as one partition. A window numbers them in their order, which a counter would not on several threads. */
function rowIndex(text: string): WindowCall {
  const shape = { type: BIGINT, nullable: false, args: [], text };
  const call: AggregateCall = {
    ...shape,
    kind: 'aggregate',
    name: 'monotonically_increasing_id',
    window: 'ranking',
    sql: (_, emit) => `(${emit.aggregate('row_number', [])} - 1)`,
  };
  return { ...shape, kind: 'window', call, partitionKeys: 0, order: [] };
}

export const definitions: readonly Definition[] = [
  fact(
    {
      name: 'current_schema',
      aliases: ['current_database'],
      doc: 'The name of the current database.',
      text: 'current_schema()',
    },
    (env) => env.database,
  ),
  fact({ name: 'current_catalog', doc: 'The name of the current catalog.' }, () => 'spark_catalog'),
  fact(
    { name: 'current_user', aliases: ['user', 'session_user'], doc: 'The name of the user who runs the query.' },
    () => process.env.SPARK_USER ?? userInfo().username,
  ),
  fact({ name: 'version', doc: "Spark's release and revision." }, () => SPARK_VERSION),
  scalar({
    name: 'uuid',
    doc: 'A random UUID.',
    args: { seed: optional(SEED) },
    resolve([seed], call): Scalar {
      const start = seed && seedOf(seed, call);
      const sql = (_: unknown, emit: Emitter): string => {
        if (!seed) return 'CAST(uuidv4() AS VARCHAR)';
        const random = new MersenneTwister(start);
        return emit.js([], STRING, () => nextUuid(random), { volatile: true });
      };
      return { returns: STRING, text: 'uuid()', operands: [], volatile: true, sql };
    },
  }),
  scalar({
    name: 'monotonically_increasing_id',
    doc: 'A number that is unique to each row and grows from row to row.',
    args: {},
    resolve: (_, call) => rowIndex(call.text([])),
  }),
  scalar({
    name: 'spark_partition_id',
    text: 'SPARK_PARTITION_ID()',
    doc: 'The partition of the row. The embedded engine holds a frame as one partition.',
    args: {},
    returns: INT,
    volatile: true,
    sql: () => '0',
  }),
  scalar({
    name: 'raise_error',
    doc: 'Fails the query with this message.',
    args: { errMsg: literalArg(STRING) },
    returns: VOID,
    nullable: true,
    unfoldable: true,
    text: ([message]) => `raise_error(USER_RAISED_EXCEPTION, map(errorMessage, ${message.text}))`,
    sql: ([message], emit) => `CAST(${raiseSql(message, emit)} AS INTEGER)`,
  }),
  scalar({
    name: 'assert_true',
    doc: 'Null where a condition is true. Otherwise it fails the query.',
    args: {
      col: typeClass('BOOLEAN', ({ kind }) => kind === 'boolean' || kind === 'void'),
      errMsg: optional(literalArg(STRING)),
    },
    resolve: ([condition, message = constant(`'${condition.text}' is not true!`, STRING)], call): Scalar => ({
      returns: VOID,
      nullable: true,
      text: call.text([condition, message]),
      operands: [call.cast(condition, BOOLEAN), message],
      sql: ([holds, text], emit) => `CAST(CASE WHEN ${holds} THEN NULL ELSE ${raiseSql(text, emit)} END AS INTEGER)`,
    }),
  }),
  scalar({
    name: 'collate',
    doc: 'The text under a collation. Only UTF8_BINARY, which all text has, is supported.',
    args: { col: STRING, collation: literalArg(STRING) },
    resolve([text, collation], call): Scalar {
      const name = String(call.constant(collation)).toUpperCase();
      if (name !== 'UTF8_BINARY' && name !== BINARY_COLLATION) throw notImplemented(`The collation ${name}`);
      return { ...via(text), text: call.text([text, collation]) };
    },
  }),
  scalar({
    name: 'collation',
    doc: 'The name of the collation of a text.',
    args: { col: typeClass('STRING', ({ kind }) => kind === 'string') },
    returns: STRING,
    nullable: false,
    sql: () => sqlString(BINARY_COLLATION),
  }),
];
