/**
 * Turns TypeScript typed at the prompt into the body of an async function. What it declares at the top becomes a
 * global, which later input can use or declare again, and which closures take along like any other variable.
 */
import {
  type ImportDeclaration,
  type ModuleDeclaration,
  type Pattern,
  parse,
  type Statement,
  type VariableDeclaration,
} from 'acorn';
import { type TransformFailure, transform } from 'esbuild';

export interface Compiled {
  /** Returns the value of the last expression, in an array so that a promise is left as it is. */
  readonly body: string;
  readonly declared: readonly string[];
}

const OPTIONS = { loader: 'ts', tsconfigRaw: { compilerOptions: { verbatimModuleSyntax: true } } } as const;

async function withoutTypes(text: string): Promise<string> {
  // At a prompt, `{ a: 1 }` is an object rather than a block.
  const asObject = /^\s*\{.*\}\s*$/s.test(text) && (await transform(`(${text})`, OPTIONS).catch(() => undefined));
  return (asObject || (await transform(text, OPTIONS))).code;
}

/** Input goes on while it fails only at its very end, or while a pasted chain of calls does. */
export async function isComplete(text: string, next: string | undefined): Promise<boolean> {
  if (/^\s*\??\.(?!exit\b)[a-z_$]/i.test(next ?? '')) return false;
  try {
    await withoutTypes(text);
    return true;
  } catch (error) {
    return (error as TransformFailure).errors?.[0]?.location?.line !== text.split('\n').length;
  }
}

function namesIn(pattern: Pattern | null): string[] {
  switch (pattern?.type) {
    case 'Identifier':
      return [pattern.name];
    case 'ObjectPattern':
      return pattern.properties.flatMap((each) => namesIn(each.type === 'Property' ? each.value : each));
    case 'ArrayPattern':
      return pattern.elements.flatMap(namesIn);
    case 'RestElement':
      return namesIn(pattern.argument);
    case 'AssignmentPattern':
      return namesIn(pattern.left);
    default:
      return [];
  }
}

class Rewriter {
  readonly declared: string[] = [];
  readonly hoisted: string[] = [];
  readonly #code: string;

  constructor(code: string) {
    this.#code = code;
  }

  statement(node: Statement | ModuleDeclaration, isLast: boolean): string {
    switch (node.type) {
      case 'VariableDeclaration':
        return this.#variables(node);
      case 'ImportDeclaration':
        return this.#import(node);
      case 'ExportNamedDeclaration':
        return node.declaration ? this.statement(node.declaration, isLast) : '';
      case 'ClassDeclaration':
        this.declared.push(node.id.name);
        return `${node.id.name} = ${this.#text(node)};`;
      case 'FunctionDeclaration':
        this.declared.push(node.id.name);
        this.hoisted.push(`globalThis.${node.id.name} = ${node.id.name};`);
        return this.#text(node);
      case 'ExpressionStatement':
        return isLast ? `return [(${this.#text(node.expression)})];` : this.#text(node);
      default:
        return this.#text(node);
    }
  }

  #variables(node: VariableDeclaration): string {
    if (node.kind.includes('using'))
      throw new SyntaxError('At the prompt nothing goes out of scope: declare it with const.');
    this.declared.push(...node.declarations.flatMap(({ id }) => namesIn(id)));
    return node.declarations
      .map(({ id, init }) => `(${this.#text(id)} = ${init ? `(${this.#text(init)})` : 'undefined'});`)
      .join(' ');
  }

  #import({ specifiers, source, attributes }: ImportDeclaration): string {
    const options = attributes.length > 0 ? `, { with: { ${attributes.map((each) => this.#text(each))} } }` : '';
    const module = `await import(${source.raw}${options})`;
    this.declared.push(...specifiers.map(({ local }) => local.name));
    const bindings = specifiers.map((each) => {
      if (each.type === 'ImportNamespaceSpecifier') return `${each.local.name} = ${module};`;
      return `({ ${each.type === 'ImportSpecifier' ? this.#text(each.imported) : 'default'}: ${each.local.name} } = ${module});`;
    });
    return bindings.join(' ') || `${module};`;
  }

  #text({ start, end }: { start: number; end: number }): string {
    return this.#code.slice(start, end);
  }
}

export async function compile(text: string): Promise<Compiled> {
  const code = await withoutTypes(text).catch((error: TransformFailure) => {
    const [first] = error.errors ?? [];
    throw first
      ? new SyntaxError(`${first.text} (line ${first.location?.line}, column ${first.location!.column + 1})`)
      : error;
  });
  const { body: nodes } = parse(code, { ecmaVersion: 'latest', sourceType: 'module' });
  const rewriter = new Rewriter(code);
  const statements = nodes.map((node) => rewriter.statement(node, node === nodes.at(-1)));
  return { body: rewriter.hoisted.join(' ') + statements.join('\n'), declared: rewriter.declared };
}
