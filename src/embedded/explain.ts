/** A typed plan as an indented tree. */

import { sortText } from '../analyzer/expressions/over.ts';
import { inputsOf, type Logical, type Selection } from '../analyzer/logical.ts';

function describe(node: Logical): string {
  const list = (values: readonly { text: string }[]): string => `[${values.map(({ text }) => text).join(', ')}]`;
  switch (node.kind) {
    case 'scan':
      return `Scan ${node.source.description} ${list(node.output)}`;
    case 'filter':
      return `Filter ${node.condition.text}`;
    case 'sort':
      return `Sort [${node.keys.map(sortText).join(', ')}]`;
    default:
      return node.kind;
  }
}

export function explain({ plan }: Selection, indent = ''): string {
  return [
    `${indent}${describe(plan)}`,
    ...inputsOf(plan).map((input) => explain({ plan: input, output: [] }, `${indent}  `)),
  ].join('\n');
}
