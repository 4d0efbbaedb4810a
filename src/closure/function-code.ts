import type { Token } from 'acorn';
import { type FunctionCode, privateSymbolKey } from './graph.ts';
import type { Position } from './source-positions.ts';
import { type Edit, type FunctionSyntax, privateVariable } from './syntax.ts';

/** Minified code has columns that are not worth the padding. */
const WIDEST_PADDING = 300;
const BREAKS_AFTER = /^([;{},([:?=]|_=|=>|&&|\|\||\?\?|\+\/-)$/;
const isTemplateText = (token: Token | undefined): boolean => /emplate$/.test(token?.type.label ?? '');

/** Writes the tokens at their original lines and columns, as far as that keeps their meaning. */
function layOut(syntax: FunctionSyntax, edits: Map<number, Edit>, positionOf: (offset: number) => Position): string {
  const first = positionOf(syntax.start);
  let [output, line, column, written] = ['', first.line, 0, syntax.start];
  let previous: Token | undefined;
  const write = (text: string): void => {
    const lines = text.split('\n');
    output += text;
    line += lines.length - 1;
    column = (lines.length > 1 ? 0 : column) + lines.at(-1)!.length;
  };
  for (const token of syntax.tokens) {
    if (token.start < written) continue;
    if (!isTemplateText(token) && !isTemplateText(previous)) {
      const gap = syntax.text.slice(written, token.start);
      const target = positionOf(token.start);
      const mayBreak = gap.includes('\n') || token.type.label === '.' || BREAKS_AFTER.test(previous?.type.label ?? '');
      if (mayBreak && target.file === first.file && target.line > line) write('\n'.repeat(target.line - line));
      const padding = target.line === line && target.column < WIDEST_PADDING ? target.column - column : 0;
      write(' '.repeat(Math.max(padding, gap && column > 0 ? 1 : 0)));
    }
    const edit = edits.get(token.start);
    written = edit?.end ?? token.end;
    write(edit?.text ?? syntax.text.slice(token.start, token.end));
    if (syntax.insertedSemicolons.has(written) && !isTemplateText(token)) write(';');
    previous = token;
  }
  return output;
}

export interface CodeOptions {
  /** The free variables that the executor sets, in order. The rest are globals. */
  readonly variables: readonly string[];
  /** Those that live in a cell, `{ value }`, because functions share them and one assigns. */
  readonly cells: readonly string[];
  readonly isStrict: boolean;
}

/** The text of a `FunctionFactory`. Free variables are plain variables of it, so the function runs at full speed. */
export function functionCode(
  syntax: FunctionSyntax,
  positionOf: (offset: number) => Position,
  { variables, cells, isStrict }: CodeOptions,
): FunctionCode {
  const edits = new Map(syntax.edits);
  for (const name of cells) {
    for (const { start, end, shorthand } of syntax.variables.get(name)!.occurrences) {
      edits.set(start, { end, text: `${shorthand ? `${name}: ` : ''}${name}.value` });
    }
  }
  const declarations = [
    isStrict ? "'use strict';" : '',
    ...variables.map((name) => `var ${name};`),
    ...[...syntax.privateNames].map(
      (name) => `const ${privateVariable(name)} = globalThis.Symbol.for('${privateSymbolKey(`#${name}`)}');`,
    ),
  ].join('');
  const setter = `($values) => { [${variables.join(', ')}] = $values; }`;
  const body = layOut(syntax, edits, positionOf);
  const result =
    syntax.form === 'method'
      ? `const $home = {\n${body}}; return [$home.method, ${setter}, $home];`
      : `return [\n${body}, ${setter}];`;
  const { file, line } = positionOf(syntax.start);
  return { text: `(function () {${declarations}${result}})`, file, lineOffset: line - 1 };
}
