/** The questions that a client asks about a plan without running it. */
import { createHash } from 'node:crypto';
import { clone, create, type MessageInitShape, toJson } from '@bufbuild/protobuf';
import { schemaTree } from '../api/dataframe/display/schema-tree.ts';
import { notImplemented } from '../core/errors.ts';
import { typeFromJson } from '../core/type-json.ts';
import type { ExplainMode } from '../engine/engine.ts';
import type { Plan } from '../plan/plan.ts';
import { encodeType } from '../protocol/data-types.ts';
import type {
  AnalyzePlanRequest,
  AnalyzePlanResponseSchema,
  Plan as PlanMessage,
} from '../protocol/generated/base_pb.ts';
import { type StorageLevel, StorageLevelSchema } from '../protocol/generated/common_pb.ts';
import { type Relation, RelationSchema } from '../protocol/generated/relations_pb.ts';
import { isSameFrame } from './client-session.ts';
import { structOf, typeOfText } from './decode/types.ts';
import { required } from './failures.ts';
import type { Request } from './request.ts';

type Answer = MessageInitShape<typeof AnalyzePlanResponseSchema>['result'];

const EXPLAIN_MODES: readonly ExplainMode[] = ['simple', 'simple', 'extended', 'codegen', 'cost', 'formatted'];
const NOT_STORED = create(StorageLevelSchema, { replication: 1 });
const DEFAULT_LEVEL = create(StorageLevelSchema, {
  useDisk: true,
  useMemory: true,
  deserialized: true,
  replication: 1,
});

function rootOf(plan: PlanMessage | undefined): Relation {
  return required(plan?.opType.case === 'root' ? plan.opType.value : undefined, 'query');
}

/** Equal for frames that were built by the same steps, whatever the last step calls its columns. */
async function fingerprint(request: Request, plan: PlanMessage | undefined): Promise<Buffer> {
  const root = clone(RelationSchema, rootOf(plan));
  const names = (await request.analyze(await request.decode(root))).fieldNames();
  const { case: kind, value: step } = root.relType;
  const selected = kind === 'project' ? step.expressions.map(({ exprType }) => exprType) : [];
  const aliases = selected.flatMap((each) => (each.case === 'alias' ? [each.value] : []));
  for (const alias of kind === 'withColumns' ? step.aliases : aliases) {
    alias.name = alias.name.map((name) => String(names.indexOf(name)));
  }
  const numbers = new Map<unknown, number>();
  const canonical = (key: string, value: unknown): unknown => {
    if (key !== 'planId') return key === 'origin' ? undefined : value;
    if (!numbers.has(value)) numbers.set(value, numbers.size);
    return numbers.get(value);
  };
  return createHash('sha256')
    .update(JSON.stringify(toJson(RelationSchema, root), canonical))
    .digest();
}

async function persist(request: Request, relation: Relation, level: StorageLevel = DEFAULT_LEVEL): Promise<void> {
  const { session } = request;
  if (session.persistedAs(relation)) return;
  const view = [...session.views.values()].find((known) => isSameFrame(known, relation));
  const plan = view?.plan ?? (await request.decode(relation));
  await request.analyze(plan);
  await request.command({ kind: 'persist', input: plan, storageLevel: 'MEMORY_AND_DISK_DESER' });
  session.persisted.add({ relation, plan, level });
}

async function unpersist(request: Request, relation: Relation): Promise<void> {
  const frame = request.session.persistedAs(relation);
  if (!frame) return;
  request.session.persisted.delete(frame);
  await request.command({ kind: 'unpersist', input: frame.plan });
}

export async function answer(request: Request, { analyze: question }: AnalyzePlanRequest): Promise<Answer> {
  const planOf = ({ plan }: { plan?: PlanMessage }): Promise<Plan> => request.decode(rootOf(plan));
  const { case: kind, value } = question;
  switch (kind) {
    case 'schema':
      return { case: kind, value: { schema: encodeType(await request.analyze(await planOf(value))) } };
    case 'explain': {
      const text = await request.engine.explain(await planOf(value), EXPLAIN_MODES[value.explainMode] ?? 'simple');
      return { case: kind, value: { explainString: text } };
    }
    case 'inputFiles':
      return { case: kind, value: { files: await request.engine.inputFiles(await planOf(value)) } };
    case 'treeString':
      return { case: kind, value: { treeString: schemaTree(await request.analyze(await planOf(value)), value.level) } };
    case 'isLocal':
      return { case: kind, value: { isLocal: (await planOf(value)).kind === 'local' } };
    case 'isStreaming':
      return { case: kind, value: { isStreaming: await request.engine.isStreaming(await planOf(value)) } };
    case 'sparkVersion':
      return { case: kind, value: { version: request.session.spark.version } };
    case 'ddlParse':
      return { case: kind, value: { parsed: encodeType(typeOfText(value.ddlString)) } };
    case 'jsonToDdl':
      return { case: kind, value: { ddlString: structOf(typeFromJson(JSON.parse(value.jsonString))).toDDL() } };
    case 'sameSemantics': {
      const [one, other] = [await fingerprint(request, value.targetPlan), await fingerprint(request, value.otherPlan)];
      return { case: kind, value: { result: one.equals(other) } };
    }
    case 'semanticHash':
      return { case: kind, value: { result: (await fingerprint(request, value.plan)).readInt32LE() } };
    case 'persist':
      await persist(request, required(value.relation, 'frame'), value.storageLevel);
      return { case: kind, value: {} };
    case 'unpersist':
      await unpersist(request, required(value.relation, 'frame'));
      return { case: kind, value: {} };
    case 'getStorageLevel': {
      const frame = request.session.persistedAs(required(value.relation, 'frame'));
      return { case: kind, value: { storageLevel: frame?.level ?? NOT_STORED } };
    }
    default:
      throw notImplemented(`The request ${kind ?? 'of this newer client'}`);
  }
}
