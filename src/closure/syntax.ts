import { createRequire } from 'node:module';
import type { AnyNode, ClassExpression, MemberExpression, Options, Token } from 'acorn';
import { noUsage, type Usage } from './usage.ts';

/** Replaces the tokens from its key in `edits` up to `end`. */
export interface Edit {
  readonly end: number;
  readonly text: string;
}

export interface FreeVariable {
  readonly usage: Usage;
  readonly occurrences: { readonly start: number; readonly end: number; readonly shorthand: boolean }[];
  /** `lazily` is the idiom `cache ??= …`, by which nothing is meant to reach the driver. */
  assigned?: 'lazily' | 'freely';
}

/** What a function's text says. Offsets count in `text`, where the function spans `start` to `end`. */
export interface FunctionSyntax {
  readonly form: 'function' | 'arrow' | 'method' | 'class';
  readonly isGenerator: boolean;
  readonly isStrict: boolean;
  readonly text: string;
  readonly start: number;
  readonly end: number;
  /** The offset that V8 reports as the function's location. */
  readonly anchor: number;
  readonly tokens: readonly Token[];
  readonly insertedSemicolons: ReadonlySet<number>;
  readonly edits: Map<number, Edit>;
  readonly variables: Map<string, FreeVariable>;
  /** What a function that is not an arrow does with its `this`. */
  readonly receiver: Usage;
  readonly privateNames: Set<string>;
  /** The literal arguments of `import()` and `require()`. */
  readonly specifiers: string[];
  usesSuper: boolean;
  /** Why it cannot be rebuilt elsewhere. */
  obstacle?: string;
}

/** The variables that stand in for an arrow's `this`, for `import.meta` and for `import()`. */
export const THIS = '$ths';
export const IMPORT_META = '$importMeta';
export const IMPORT = '$imprt';
export const privateVariable = (name: string): string => `$private_${name}`;

/** Code that has been revived can be captured again, with its private names renamed already. */
function privateNameOf(node: AnyNode): string | undefined {
  return node.type === 'Identifier' ? /^\$private_(.+)/.exec(node.name)?.[1] : undefined;
}

const require = createRequire(import.meta.url);
const CACHED_SYNTAXES = 2000;
const syntaxes = new Map<string, FunctionSyntax | undefined>();

const WRAPPERS = [
  ['(', ')'],
  ['({', '})'],
  ['(class{', '})'],
] as const;

function parse(source: string): { syntax: FunctionSyntax; program: AnyNode; root: AnyNode } | undefined {
  const acorn: typeof import('acorn') = require('acorn');
  for (const sourceType of ['module', 'script'] as const) {
    for (const [before, after] of WRAPPERS) {
      const [text, tokens, insertedSemicolons] = [before + source + after, [] as Token[], new Set<number>()];
      const options: Options = {
        ecmaVersion: 'latest',
        sourceType,
        ranges: true,
        checkPrivateFields: false,
        allowSuperOutsideMethod: true,
        onToken: tokens,
        onInsertedSemicolon: (offset) => insertedSemicolons.add(offset),
      };
      let program: ReturnType<typeof acorn.parse>;
      try {
        program = acorn.parse(text, options);
      } catch {
        continue;
      }
      const { expression } = program.body[0] as AnyNode & { type: 'ExpressionStatement' };
      const [start, end] = [before.length, before.length + source.length];
      let fn: AnyNode = expression;
      if (before !== '(') while (fn.type !== 'FunctionExpression') fn = childrenOf(fn).at(-1)!;
      const syntax: FunctionSyntax = {
        ...{ text, start, end, insertedSemicolons, isStrict: sourceType === 'module', usesSuper: false },
        ...{ edits: new Map(), variables: new Map(), receiver: noUsage(), privateNames: new Set(), specifiers: [] },
        form: before === '(' ? FORMS[fn.type as keyof typeof FORMS] : 'method',
        isGenerator: 'generator' in fn && fn.generator,
        anchor: anchorOf(fn, tokens),
        tokens: tokens.filter((token) => token.start >= start && token.end <= end),
      };
      return syntax.form && { syntax, program, root: fn };
    }
  }
  return undefined;
}

const FORMS = { FunctionExpression: 'function', ArrowFunctionExpression: 'arrow', ClassExpression: 'class' } as const;

function anchorOf(fn: AnyNode, tokens: Token[]): number {
  if (fn.type === 'FunctionExpression') {
    return tokens.find((token) => token.start >= fn.start && token.type.label === '(')!.start;
  }
  const members = fn.type === 'ClassExpression' ? fn.body.body : [];
  const explicit = members.find((member) => member.type === 'MethodDefinition' && member.kind === 'constructor');
  return (explicit?.type === 'MethodDefinition' ? explicit.value : fn).start;
}

function childrenOf(node: AnyNode): AnyNode[] {
  return Object.values(node)
    .flat()
    .filter((child): child is AnyNode => typeof child?.type === 'string')
    .sort((a, b) => a.start - b.start);
}

class Analysis {
  readonly #syntax: FunctionSyntax;
  readonly #parents = new Map<AnyNode, AnyNode>();
  readonly #skipped = new Set<AnyNode>();

  constructor(syntax: FunctionSyntax) {
    this.#syntax = syntax;
  }

  run(program: AnyNode, root: AnyNode): void {
    const syntax = this.#syntax;
    if (root.type === 'ClassExpression') this.#stripClass(root);
    if (root.type === 'FunctionExpression' && syntax.form === 'method') {
      const text = `${root.async ? 'async ' : ''}${root.generator ? '*' : ''}method`;
      syntax.edits.set(syntax.start, { end: root.start, text });
    }
    for (const child of childrenOf(root)) this.#visit(child, root, syntax.form !== 'class');
    const { analyze }: typeof import('eslint-scope') = require('eslint-scope');
    const scopes = analyze(program as never, { ecmaVersion: 2022, ignoreEval: true, fallback: 'iteration' });
    for (const reference of scopes.globalScope!.through) {
      const identifier = reference.identifier as unknown as AnyNode & { type: 'Identifier' };
      if (!this.#parents.has(identifier) || privateNameOf(identifier)) continue;
      const { name } = identifier;
      if (name === 'eval' || name === 'arguments') syntax.obstacle = `uses the \`${name}\` of the code around it`;
      const variable = this.#use(name, identifier);
      if (!reference.isWrite() || variable.assigned === 'freely') continue;
      variable.assigned = this.#isLazyAssignment(identifier, name) ? 'lazily' : 'freely';
    }
  }

  /** Methods, statics and the parent are copied from the live class, so that defining it again runs no code. */
  #stripClass({ superClass, body }: ClassExpression): void {
    const replace = (node: AnyNode, text: string): void => {
      this.#skipped.add(node);
      this.#syntax.edits.set(node.start, { end: node.end, text });
    };
    if (superClass) replace(superClass, 'globalThis.Object');
    for (const member of body.body) {
      if (member.type === 'MethodDefinition') {
        if (member.kind !== 'constructor' && member.key.type !== 'PrivateIdentifier') replace(member, ';');
      } else if (member.type === 'StaticBlock' || member.static) replace(member, ';');
      else if (member.computed && !privateNameOf(member.key))
        this.#syntax.obstacle = 'has a field with a computed name';
    }
  }

  /** `atTop` holds where `this` and `super` are those of the captured function. */
  #visit(node: AnyNode, parent: AnyNode, atTop: boolean): void {
    if (this.#skipped.has(node)) return;
    this.#parents.set(node, parent);
    this.#note(node, parent, atTop);
    const bindsThis = /^(Function(Expression|Declaration)|StaticBlock)$/.test(node.type);
    for (const child of childrenOf(node)) {
      const isFieldValue = node.type === 'PropertyDefinition' && child === node.value;
      this.#visit(child, node, atTop && !bindsThis && !isFieldValue);
    }
  }

  #note(node: AnyNode, parent: AnyNode, atTop: boolean): void {
    const syntax = this.#syntax;
    const standIn = (name: string, end = node.end): void => {
      syntax.edits.set(node.start, { end, text: name });
      this.#use(name, node);
    };
    if (node.type === 'ThisExpression' && atTop) {
      if (syntax.form === 'arrow') standIn(THIS);
      else this.#follow(node, syntax.receiver);
    } else if (node.type === 'Super' && atTop) {
      if (syntax.form === 'arrow') syntax.obstacle = 'is an arrow function that uses `super`';
      syntax.usesSuper = syntax.receiver.whole = true;
    } else if (node.type === 'MetaProperty' && node.meta.name === 'import') {
      standIn(IMPORT_META);
    } else if (node.type === 'ImportExpression') {
      standIn(IMPORT, node.start + 'import'.length);
      this.#noteSpecifier(node.source);
    } else if (node.type === 'CallExpression' && node.callee.type === 'Identifier') {
      if (/^(_*require|__vite_ssr_dynamic_import__)$/.test(node.callee.name)) this.#noteSpecifier(node.arguments[0]);
    } else if (node.type === 'PrivateIdentifier') {
      this.#renamePrivate(node, parent);
    } else if (privateNameOf(node)) {
      syntax.privateNames.add(privateNameOf(node)!);
    }
  }

  #noteSpecifier(argument: AnyNode | undefined): void {
    if (argument?.type === 'Literal' && typeof argument.value === 'string')
      this.#syntax.specifiers.push(argument.value);
  }

  #renamePrivate(node: AnyNode & { type: 'PrivateIdentifier' }, parent: AnyNode): void {
    const { edits, privateNames, text } = this.#syntax;
    const variable = privateVariable(node.name);
    privateNames.add(node.name);
    const isDotted = parent.type === 'MemberExpression' && !parent.optional;
    const start = isDotted ? text.lastIndexOf('.', node.start) : node.start;
    edits.set(start, { end: node.end, text: parent.type === 'BinaryExpression' ? variable : `[${variable}]` });
  }

  #use(name: string, node: AnyNode): FreeVariable {
    const variable = this.#syntax.variables.get(name) ?? { usage: noUsage(), occurrences: [] };
    this.#syntax.variables.set(name, variable);
    const parent = this.#parents.get(node)!;
    const holder = parent.type === 'AssignmentPattern' && parent.left === node ? this.#parents.get(parent) : parent;
    const shorthand = holder?.type === 'Property' && holder.shorthand;
    variable.occurrences.push({ start: node.start, end: node.end, shorthand });
    this.#follow(node, variable.usage);
    return variable;
  }

  /** Follows `node.a.b` outwards for as long as named members are only read. */
  #follow(node: AnyNode, usage: Usage): void {
    const parent = this.#parents.get(node);
    if (parent?.type === 'ChainExpression') {
      this.#follow(parent, usage);
    } else if (parent?.type === 'MemberExpression' && !parent.computed && !this.#isTarget(parent)) {
      const key = this.#syntax.text.slice(parent.property.start, parent.property.end);
      const name = 'name' in parent.property && !key.startsWith('#') ? parent.property.name : key;
      const member = usage.members.get(name) ?? noUsage();
      usage.members.set(name, member);
      this.#follow(parent, member);
    } else {
      usage.whole = true;
      if (parent?.type === 'CallExpression' && parent.callee === node) usage.called = true;
      if (parent?.type === 'TaggedTemplateExpression' && parent.tag === node) usage.called = true;
    }
  }

  #isTarget(node: MemberExpression): boolean {
    const outer = this.#parents.get(node)!;
    const parent = outer.type === 'ChainExpression' ? this.#parents.get(outer)! : outer;
    if (parent.type === 'Property') return this.#parents.get(parent)?.type === 'ObjectPattern';
    if (parent.type === 'UnaryExpression') return parent.operator === 'delete';
    if (/^(Assignment|For(In|Of))/.test(parent.type)) return 'left' in parent && parent.left === node;
    return /^(UpdateExpression|ArrayPattern|RestElement)$/.test(parent.type);
  }

  /** `name ??= …`, `name || (name = …)`, or an assignment under `if (!name)` or `if (name === undefined)`. */
  #isLazyAssignment(identifier: AnyNode, name: string): boolean {
    const assignment = this.#parents.get(identifier)!;
    if (assignment.type !== 'AssignmentExpression') return false;
    if (assignment.operator !== '=') return assignment.operator === '??=';
    const isUnset = [`!${name}`, ...['undefined', 'void0', 'null'].flatMap((x) => [`${name}==${x}`, `${name}===${x}`])];
    const textOf = (node: AnyNode): string => this.#syntax.text.slice(node.start, node.end).replace(/\s/g, '');
    // A flag, as in `if (!found) found = true`, is meant for the driver. A cache is built by a call or a literal.
    if (!/^(Call|New|Await|Object|Array)Expression$/.test(assignment.right.type)) return false;
    for (let node = this.#parents.get(assignment); node; node = this.#parents.get(node)) {
      if (node.type === 'IfStatement' && isUnset.includes(textOf(node.test))) return true;
      if (node.type === 'LogicalExpression' && node.operator !== '&&' && textOf(node.left) === name) return true;
    }
    return false;
  }
}

/** Undefined for native code. */
export function syntaxOf(source: string): FunctionSyntax | undefined {
  if (syntaxes.has(source)) return syntaxes.get(source);
  const parsed = parse(source);
  if (parsed) new Analysis(parsed.syntax).run(parsed.program, parsed.root);
  if (syntaxes.size >= CACHED_SYNTAXES) syntaxes.clear();
  syntaxes.set(source, parsed?.syntax);
  return parsed?.syntax;
}
