import { quoteName } from '../core/types.ts';
import type { SparkSession } from '../index.ts';
import { tokenize } from '../parser/lexer.ts';
import { reportFailure } from './failures.ts';
import type { Completions, Language } from './prompt.ts';

const KEYWORDS =
  `SELECT DISTINCT FROM WHERE GROUP HAVING ORDER LIMIT JOIN LEFT RIGHT INNER OUTER UNION WITH CASE WHEN THEN
  ELSE BETWEEN PARTITION CREATE REPLACE TEMPORARY VIEW TABLE TABLES USING OPTIONS INSERT INTO OVERWRITE VALUES DROP
  DESCRIBE EXPLAIN SHOW CACHE DATABASE FUNCTIONS`.split(/\s+/);

const AFTER_TABLE_WORD = /\b(from|join|into|table|view|describe|desc)\s+$/i;

/** Whether the text ends in a semicolon that is in no string or comment. */
function isComplete(text: string): boolean {
  try {
    return tokenize(text).at(-2)?.key === ';';
  } catch {
    return false;
  }
}

/** Tables after FROM and its kin. Elsewhere, the columns of the tables that the statement names, or else of all. */
async function complete(spark: SparkSession, line: string, earlier: string): Promise<Completions> {
  const [prefix] = /[\p{L}\w]*$/u.exec(line)!;
  const before = earlier + line.slice(0, line.length - prefix.length);
  const matching = (words: readonly string[]): string[] =>
    [...new Set(words)].filter((word) => word.toLowerCase().startsWith(prefix.toLowerCase()));
  const tables = (await spark.sql('SHOW TABLES').collect()).map((row) => String(row.tableName));
  if (AFTER_TABLE_WORD.test(before)) return [matching(tables), prefix];
  const words = new Set(before.toLowerCase().split(/[^\p{L}\w]+/u));
  const named = tables.filter((table) => words.has(table.toLowerCase()));
  const lookUps = (named.length > 0 ? named : tables).map((table) =>
    spark
      .table(quoteName(table))
      .columns()
      .catch(() => []),
  );
  const columns = matching((await Promise.all(lookUps)).flat());
  if (columns.length > 0 && before.trim()) return [columns, prefix];
  return [matching(KEYWORDS).map((word) => (/[a-z]/.test(prefix) ? word.toLowerCase() : word)), prefix];
}

export function sqlLanguage(spark: SparkSession, runScript: (statements: string) => Promise<void>): Language {
  return {
    name: 'sql',
    greeting: 'End a statement with a semicolon. Tab completes, Ctrl-C cancels, and Ctrl-D leaves.',
    isComplete,
    complete: (line, earlier) => complete(spark, line, earlier),
    run: (text, signal) => {
      signal.addEventListener('abort', () => spark.interruptAll());
      return runScript(text);
    },
    report: reportFailure,
  };
}
