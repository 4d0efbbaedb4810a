import { existsSync, readFileSync } from 'node:fs';
import { SourceMap } from 'node:module';
import { isAbsolute } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Location, Script } from './inspector.ts';
import { authorOf } from './libraries.ts';
import { fileOf } from './modules.ts';
import type { FunctionSyntax } from './syntax.ts';

/** A place in the file that the user wrote, counted from zero. */
export interface Position {
  readonly file: string;
  readonly line: number;
  readonly column: number;
}

const sourceMaps = new WeakMap<Script, { readonly map: SourceMap; readonly base: URL } | undefined>();

function readSourceMap(script: Script): ReturnType<typeof sourceMaps.get> {
  const file = fileOf(script.url);
  if (!script.sourceMapUrl || !isAbsolute(file) || authorOf(script) !== 'user') return undefined;
  const scriptUrl = pathToFileURL(file);
  const inline = /^data:[^,]*;base64,(.*)$/.exec(script.sourceMapUrl)?.[1];
  if (inline) return { map: new SourceMap(JSON.parse(Buffer.from(inline, 'base64').toString())), base: scriptUrl };
  const base = new URL(script.sourceMapUrl, scriptUrl);
  if (base.protocol !== 'file:' || !existsSync(base)) return undefined;
  return { map: new SourceMap(JSON.parse(readFileSync(base, 'utf8'))), base };
}

function originalPosition(script: Script, line: number, column: number): Position {
  if (!sourceMaps.has(script)) sourceMaps.set(script, readSourceMap(script));
  const source = sourceMaps.get(script);
  const entry = source?.map.findEntry(line, column);
  if (!source || !entry || !('originalSource' in entry) || !entry.originalSource) {
    return { file: fileOf(script.url) || '<anonymous>', line, column };
  }
  const name = entry.originalSource;
  const file = isAbsolute(name) ? name : fileOf(new URL(name, source.base).href);
  return { file, line: entry.originalLine, column: entry.originalColumn };
}

/** Gives the position of an offset in the function's text, through the script's source map if it has one. */
export function positionsOf(syntax: FunctionSyntax, script: Script, at: Location): (offset: number) => Position {
  const lineStarts = [0, ...Array.from(syntax.text.matchAll(/\n/g), (match) => match.index + 1)];
  const lineOf = (offset: number): number => lineStarts.findLastIndex((start) => start <= offset);
  const anchorLine = lineOf(syntax.anchor);
  return (offset) => {
    const line = lineOf(offset);
    const column = line === anchorLine ? at.columnNumber + offset - syntax.anchor : offset - lineStarts[line];
    return originalPosition(script, at.lineNumber + line - anchorLine, Math.max(column, 0));
  };
}
