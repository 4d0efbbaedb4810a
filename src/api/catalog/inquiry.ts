/** Asks an engine about its catalog in SQL, which both engines answer alike. */
import { datumsOf } from '../../core/batch/read.ts';
import { SparkError } from '../../core/errors.ts';
import { quoteName } from '../../core/types.ts';
import type { Runtime } from '../session/runtime.ts';
import type { CatalogColumn, CatalogDatabase, CatalogTable } from './entries.ts';

type Name = readonly string[];

export function sqlName(name: Name): string {
  return name.map(quoteName).join('.');
}

export function sqlText(text: string): string {
  return `'${text.replace(/['\\]/g, '\\$&')}'`;
}

export function like(pattern: string | undefined): string {
  return pattern === undefined ? '' : ` LIKE ${sqlText(pattern)}`;
}

/** False where the work fails because what it looks for does not exist. */
export function exists(work: Promise<unknown>): Promise<boolean> {
  return work.then(
    () => true,
    (error) => {
      if (
        error instanceof SparkError &&
        /^(TABLE_OR_VIEW_NOT_FOUND|SCHEMA_NOT_FOUND|UNRESOLVED_ROUTINE)/.test(error.condition)
      )
        return false;
      throw error;
    },
  );
}

/** The rows of DESCRIBE from a heading up to the next blank one. */
function section(rows: readonly string[][], heading: string): string[][] {
  const start = rows.findIndex(([label, type]) => label === heading && type === '');
  const rest = start < 0 ? [] : rows.slice(start + 1);
  const end = rest.findIndex(([label]) => label === '');
  return end < 0 ? rest : rest.slice(0, end);
}

/** The statements of one call of `spark.catalog`, which no other command comes between. */
export class Inquiry {
  readonly #runtime: Runtime;
  readonly #signal: AbortSignal;

  constructor(runtime: Runtime, signal: AbortSignal) {
    this.#runtime = runtime;
    this.#signal = signal;
  }

  /** Runs a statement. Its values come as text, but for nulls. */
  async rows(text: string): Promise<string[][]> {
    const plan = await this.#runtime.perform({ kind: 'sql', text }, this.#signal);
    const rows: string[][] = [];
    for await (const batch of plan ? (await this.#runtime.execute(plan, this.#signal)).batches : []) {
      for (const row of datumsOf(batch)) rows.push(row.map((value) => value?.toString() ?? null) as string[]);
    }
    return rows;
  }

  async names(text: string): Promise<string[]> {
    return (await this.rows(text)).map(([name]) => name);
  }

  async database(name: Name): Promise<CatalogDatabase> {
    const facts = new Map((await this.rows(`DESCRIBE DATABASE ${sqlName(name)}`)) as [string, string][]);
    return {
      name: name.at(-1)!.toLowerCase(),
      catalog: facts.get('Catalog Name')!,
      description: facts.get('Comment') ?? null,
      locationUri: facts.get('Location')!,
    };
  }

  async table(name: Name): Promise<CatalogTable> {
    const rows = section(await this.rows(`DESCRIBE TABLE EXTENDED ${sqlName(name)}`), '# Detailed Table Information');
    const facts = new Map(rows as [string, string][]);
    const isTemporary = facts.size === 0;
    return {
      name: facts.get('Table') ?? name.at(-1)!,
      catalog: facts.get('Catalog') ?? null,
      namespace: facts.has('Database') ? [facts.get('Database')!] : name.slice(0, -1),
      description: facts.get('Comment') ?? null,
      tableType: isTemporary ? 'TEMPORARY' : (facts.get('Type') as CatalogTable['tableType']),
      isTemporary,
    };
  }

  async columns(name: Name): Promise<CatalogColumn[]> {
    const rows = await this.rows(`DESCRIBE TABLE ${sqlName(name)}`);
    const partitions = section(rows, '# Partition Information').map(([column]) => column);
    const { fields } = await this.#runtime.analyze({ kind: 'table', name }, this.#signal);
    return fields.map((field, index) => ({
      name: field.name,
      description: rows[index][2],
      dataType: field.dataType.simpleString(),
      nullable: field.nullable,
      isPartition: partitions.includes(field.name),
    }));
  }

  /** Drops a temporary view, and never a stored table or view of its name. */
  async dropTemporary(name: Name): Promise<boolean> {
    const table = this.table(name);
    if (!(await exists(table)) || !(await table).isTemporary) return false;
    await this.rows(`DROP VIEW ${sqlName(name)}`);
    return true;
  }
}
