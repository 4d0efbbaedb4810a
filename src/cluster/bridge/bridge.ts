/** The driver's side of the bridge: it makes the Python UDFs that run our work on Spark's executors. */
import { readFileSync, realpathSync } from 'node:fs';
import { basename } from 'node:path';
import { fileURLToPath } from 'node:url';
import { serialize } from 'node:v8';
import { create } from '@bufbuild/protobuf';
import { OWN_ROOT, packageUses, portablePath } from '../../closure/index.ts';
import { SparkError } from '../../core/errors.ts';
import { bytesSetting, textSetting } from '../../core/settings.ts';
import { BOOLEAN, type DataType, StructType } from '../../core/types.ts';
import { listedFiles } from '../../executor/spark-files.ts';
import type { BroadcastData } from '../../executor/stage.ts';
import { encodeType } from '../../protocol/data-types.ts';
import {
  type CommonInlineUserDefinedFunction,
  CommonInlineUserDefinedFunctionSchema,
} from '../../protocol/generated/expressions_pb.ts';
import { type Relation, relation, sqlMessage } from '../../protocol/messages.ts';
import type { Artifacts } from '../client/artifacts.ts';
import { execution } from '../client/execution.ts';
import type { RemoteSession } from '../client/remote-session.ts';
import { rowsOf } from '../client/results.ts';
import { filePack, packagePack, runtimePack } from './packs.ts';
import { BLOCK_ROWS, broadcastFile, WORK_VERSION, type Work } from './work.ts';

const NODE = textSetting('spark.faisca.cluster.node', 'node');
/** `true` for the driver's own Node, or the path of another. */
const SHIP_NODE = textSetting('spark.faisca.cluster.shipNode', 'false');
const NODE_MEMORY = bytesSetting('spark.faisca.cluster.nodeMemory', '1g');
const PYTHON_VERSION = textSetting('spark.faisca.cluster.pythonVersion', '');

const EVAL_TYPES = { mapInArrow: 207, scalarArrow: 251, scalarPandas: 204 } as const;
const BOOT = "lambda s,c,p:(lambda g:(exec(s,g),g['command'])[1])({'CONFIG':c,'PAYLOAD':p})";

const ownFile = (path: string): string => fileURLToPath(`${OWN_ROOT}cluster/bridge/${path}`);
let bridgeSource: Buffer | undefined;

/** A pickle of `eval(BOOT)(source, config, payload)`, in protocol 3, which every Python 3 reads. */
function pickle(config: object, payload: Uint8Array): Uint8Array {
  const raw = (text: string): Buffer => Buffer.from(text, 'latin1');
  const sized = (opcode: 'X' | 'B', bytes: Uint8Array): Uint8Array[] => [
    raw(opcode),
    new Uint8Array(Uint32Array.of(bytes.length).buffer),
    bytes,
  ];
  bridgeSource ??= readFileSync(ownFile('bridge.py'));
  return Buffer.concat([
    ...[raw('\x80\x03cbuiltins\neval\n'), ...sized('X', raw(BOOT)), raw('\x85R')],
    ...[...sized('X', bridgeSource), ...sized('X', Buffer.from(JSON.stringify(config))), ...sized('B', payload)],
    raw('\x87R.'),
  ]);
}

function pythonUdf(
  command: Uint8Array,
  outputType: DataType,
  evalType: number,
  pythonVer: string,
): CommonInlineUserDefinedFunction {
  return create(CommonInlineUserDefinedFunctionSchema, {
    functionName: 'typescript',
    deterministic: true,
    function: { case: 'pythonUdf', value: { command, outputType: encodeType(outputType), evalType, pythonVer } },
  });
}

/** Every column is named as an argument, or the optimiser would prune it. */
function mapInArrow(input: Relation, columns: readonly string[], udf: CommonInlineUserDefinedFunction): Relation {
  return relation({ case: 'mapPartitions', value: { input, func: { ...udf, arguments: columns.map(sqlMessage) } } });
}

/** By the cluster's address. */
const pythonVersions = new Map<string, Promise<string>>();

/** Spark wants the executors' Python version with each UDF, and tells it only in the error for a wrong one. */
async function askPythonVersion(session: RemoteSession): Promise<string> {
  const oneRow = relation({ case: 'range', value: { end: 1n, step: 1n, numPartitions: 1 } });
  const probe = mapInArrow(oneRow, ['id'], pythonUdf(new Uint8Array(0), BLOCK_ROWS, EVAL_TYPES.mapInArrow, '0.0'));
  const responses = execution(session, { case: 'root', value: probe }, { description: "find the executors' Python" });
  const error = await rowsOf(responses).catch((failure) => failure);
  const version = /different version:? \(?(\d+)(?:\.|, )(\d+)/.exec(error.message);
  if (version) return `${version[1]}.${version[2]}`;
  if (/^(CONNECTION_FAILED|UNAUTHENTICATED)$/.test(error.condition)) throw error;
  const message = 'Closures run through Python workers, and the executors could not start one.';
  throw new SparkError('PYTHON_WORKER_UNAVAILABLE', `${message} They need Python 3 with pyarrow and pandas.`, {
    cause: error,
  });
}

export class Bridge {
  readonly #session: RemoteSession;
  readonly #artifacts: Artifacts;
  readonly #files = new Map<string, Promise<void>>();
  #sparkVersion: string | undefined;

  constructor(session: RemoteSession, artifacts: Artifacts, onUpdates: (labelled: Uint8Array) => void) {
    session.onPythonAccumulator = (pickled) => {
      const encoded = /FAISCA_UPDATES<([\w+/=]+)>/.exec(Buffer.from(pickled).toString('latin1'))?.[1];
      if (encoded) onUpdates(Buffer.from(encoded, 'base64'));
    };
    this.#session = session;
    this.#artifacts = artifacts;
  }

  /** The rows that `work` makes of each partition of `input`. */
  async map(input: Relation, columns: readonly string[], work: Work, schema: StructType): Promise<Relation> {
    return mapInArrow(input, columns, await this.#udf(work, schema, 'mapInArrow'));
  }

  /** A function of columns. */
  async scalar(work: Work, returnType: DataType): Promise<CommonInlineUserDefinedFunction> {
    if (!this.#sparkVersion) {
      const result = await this.#session.analyze({ case: 'sparkVersion', value: {} });
      this.#sparkVersion = result.case === 'sparkVersion' ? result.value.version : undefined;
    }
    return this.#udf(work, returnType, this.#sparkVersion?.startsWith('4.0.') ? 'scalarPandas' : 'scalarArrow');
  }

  async sendBroadcasts(broadcasts: readonly BroadcastData[]): Promise<void> {
    await Promise.all(broadcasts.map(({ id, bytes }) => this.#artifacts.upload(`files/${broadcastFile(id)}`, bytes)));
  }

  async #udf(
    work: Work,
    outputType: DataType,
    form: keyof typeof EVAL_TYPES,
  ): Promise<CommonInlineUserDefinedFunction> {
    const { settings } = this.#session;
    const shipped = this.#shippedNode();
    const [pythonVersion] = await Promise.all([this.#pythonVersion(), this.#sendCode(shipped), this.#sendFiles()]);
    const megabytes = Math.ceil(settings.read(NODE_MEMORY) / 2 ** 20);
    const config = {
      runtime: runtimePack().name,
      main: portablePath(ownFile('main.js')),
      node: shipped ? portablePath(shipped) : settings.read(NODE),
      shipped: shipped !== undefined,
      flags: [`--max-old-space-size=${megabytes}`, '--max-semi-space-size=32'],
      form,
      // Python checks only a scalar Arrow result against its type, and does not know every type.
      type: { mapInArrow: new StructType(), scalarArrow: outputType, scalarPandas: BOOLEAN }[form].json(),
      missingNode:
        `The executors have no program "${settings.read(NODE)}". Install Node 20.19 or later on them, give its path ` +
        `in ${NODE.key}, or set ${SHIP_NODE.key}=true to send them the driver's.`,
      lostNode:
        "Node ended on an executor with status %d; the executor's log has its last words. " +
        `If it ran out of memory, raise ${NODE_MEMORY.key}, which is ${megabytes}m.`,
    };
    return pythonUdf(pickle(config, serialize([WORK_VERSION, work])), outputType, EVAL_TYPES[form], pythonVersion);
  }

  #shippedNode(): string | undefined {
    const choice = this.#session.settings.read(SHIP_NODE);
    return choice === 'false' ? undefined : realpathSync(choice === 'true' ? process.execPath : choice);
  }

  async #sendCode(node: string | undefined): Promise<void> {
    const packs = [runtimePack(), ...(node ? [filePack(node)] : []), ...packageUses().flatMap(packagePack)];
    await Promise.all(packs.map(({ name, bytes }) => this.#artifacts.upload(`files/${name}`, bytes)));
  }

  async #sendFiles(): Promise<void> {
    for (const file of listedFiles(this.#session.settings.get('spark.files'))) {
      if (!this.#files.has(file))
        this.#files.set(file, this.#artifacts.upload(`files/${basename(file)}`, readFileSync(file)));
      await this.#files.get(file)!.catch((error) => {
        this.#files.delete(file);
        throw error;
      });
    }
  }

  async #pythonVersion(): Promise<string> {
    const { settings, address } = this.#session;
    if (settings.read(PYTHON_VERSION)) return settings.read(PYTHON_VERSION);
    const version = pythonVersions.get(address.authority) ?? askPythonVersion(this.#session);
    pythonVersions.set(address.authority, version);
    version.catch(() => pythonVersions.delete(address.authority));
    return version;
  }
}
