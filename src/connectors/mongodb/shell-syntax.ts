/** Extended JSON as people write it for Spark's connector: also with single quotes, bare names and `ObjectId('…')`. */
import { type Expression, type Literal, parse, type SpreadElement } from 'acorn';
import type { Driver } from './target.ts';

const CONSTRUCTORS = new Map([
  ['ObjectId', '$oid'],
  ['ISODate', '$date'],
  ['Date', '$date'],
  ['NumberInt', '$numberInt'],
  ['NumberLong', '$numberLong'],
  ['NumberDecimal', '$numberDecimal'],
  ['UUID', '$uuid'],
]);

function numberOf(text: string): unknown {
  const value = /^-?\d+$/.test(text) ? BigInt(text) : undefined;
  if (value === undefined || BigInt.asIntN(64, value) !== value) return { $numberDouble: text };
  return BigInt.asIntN(32, value) === value ? { $numberInt: text } : { $numberLong: text };
}

/** Only literals are understood. Nothing is run. */
function canonical(node: Expression | SpreadElement | null, number = numberOf): unknown {
  switch (node?.type) {
    case 'Literal':
      if (node.regex) return { $regularExpression: { pattern: node.regex.pattern, options: node.regex.flags } };
      return typeof node.value === 'number' ? number(node.raw!) : node.value;
    case 'UnaryExpression':
      if (node.operator !== '-' || node.argument.type !== 'Literal' || typeof node.argument.value !== 'number') break;
      return number(`-${node.argument.raw}`);
    case 'ArrayExpression':
      return node.elements.map((element) => canonical(element));
    case 'ObjectExpression':
      return Object.fromEntries(
        node.properties.map((property) => {
          if (property.type !== 'Property' || property.computed) throw new SyntaxError('A name should be text.');
          const { key, value } = property;
          const name = key.type === 'Identifier' ? key.name : String((key as Literal).value);
          // The parts of a BSON timestamp, and the marks of the least and greatest keys, are plain numbers.
          return [name, canonical(value, /^\$(timestamp|minKey|maxKey)$/.test(name) ? Number : number)];
        }),
      );
    case 'CallExpression':
    case 'NewExpression': {
      const key = node.callee.type === 'Identifier' && CONSTRUCTORS.get(node.callee.name);
      const [argument] = node.arguments;
      if (!key || argument?.type !== 'Literal') break;
      return {
        [key]:
          typeof argument.value === 'string'
            ? argument.value
            : key === '$date'
              ? { $numberLong: argument.raw }
              : argument.raw,
      };
    }
  }
  throw new SyntaxError('Only literal values are allowed.');
}

export function parseDocuments({ BSON }: Driver, text: string): unknown {
  const { body } = parse(`(${text}\n)`, { ecmaVersion: 2020 });
  if (body.length !== 1 || body[0].type !== 'ExpressionStatement') throw new SyntaxError('One value is expected.');
  return BSON.EJSON.deserialize({ value: canonical(body[0].expression) }, { relaxed: false }).value;
}
