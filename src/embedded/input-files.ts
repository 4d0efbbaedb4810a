import { expressionsOf, inputsOf, type Logical, subqueryOf } from '../analyzer/logical.ts';
import { find } from '../functions/typed.ts';
import type { Plan } from '../plan/plan.ts';
import type { Relation } from './relation.ts';
import type { Session } from './session.ts';

function relationsOf(plan: Logical): Set<Relation> {
  const nodes = new Set([plan]);
  for (const node of nodes) {
    for (const input of inputsOf(node)) nodes.add(input);
    if (node.kind === 'tableReference')
      for (const term of [node.table.anchor, node.table.step]) if (term) nodes.add(term.plan);
    for (const value of expressionsOf(node)) {
      find(value, (part) => {
        if (part.kind === 'subquery') nodes.add(subqueryOf(part).plan);
        return false;
      });
    }
  }
  return new Set([...nodes].flatMap((node) => (node.kind === 'scan' ? [node.source as Relation] : [])));
}

/** As in Spark, these are all the files of the plan's sources, whatever it filters. */
export async function inputFiles(plan: Plan, session: Session): Promise<string[]> {
  const analyzed = await session.analyze(plan);
  const lists = await session.using(analyzed.env, {}, ({ query }) =>
    Promise.all([...relationsOf(analyzed.plan)].map((relation) => relation.inputFiles?.(query) ?? [])),
  );
  return [...new Set(lists.flat())];
}
