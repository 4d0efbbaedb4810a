/** How a table's columns lie in its files, and which files a query needs. */
import type { Datum } from '../../core/datum.ts';
import { SparkError } from '../../core/errors.ts';
import { TIME_ZONE } from '../../core/settings.ts';
import { asNullable, childTypes, isNested, sameType } from '../../core/type-traits.ts';
import { ArrayType, type DataType, MapType, StructField, StructType } from '../../core/types.ts';
import type { ConnectorContext } from '../../engine/connector.ts';
import { exactly, mayPass } from '../../engine/pruning.ts';
import type { SourceFilter } from '../../engine/source-filter.ts';
import { FIELD_ID, type ParquetTable, type TableFile } from '../../engine/table-format.ts';
import { type AddFile, damaged, resolvePath } from './actions.ts';
import { deletedRows } from './deletion-vectors.ts';
import { refuseFeatures } from './features.ts';
import { columnMapping } from './properties.ts';
import type { Snapshot } from './snapshot.ts';
import { boundsOf } from './statistics.ts';
import { parseValue } from './values.ts';

/** The type with each field changed, at every depth. */
export function mapFields<T extends DataType>(type: T, change: (field: StructField) => StructField): T;
export function mapFields(type: DataType, change: (field: StructField) => StructField): DataType {
  if (type.kind === 'array') return new ArrayType(mapFields(type.elementType, change), type.containsNull);
  if (type.kind === 'map')
    return new MapType(mapFields(type.keyType, change), mapFields(type.valueType, change), type.valueContainsNull);
  if (type.kind !== 'struct') return type;
  return new StructType(
    type.fields.map(({ name, dataType, nullable, metadata }) =>
      change(new StructField(name, mapFields(dataType, change), nullable, metadata)),
    ),
  );
}

/** The marks that Delta keeps on a column belong to its table, and must not travel with the rows to another. */
export function withoutDeltaMarks({ name, dataType, nullable, metadata = {} }: StructField): StructField {
  const others = Object.entries(metadata).filter(([key]) => !key.startsWith('delta.') && !key.endsWith('_DEFAULT'));
  return new StructField(name, dataType, nullable, Object.fromEntries(others));
}

function isPartOf(type: DataType, whole: DataType | undefined): boolean {
  if (type.kind !== whole?.kind) return false;
  if (type.kind === 'struct' && whole.kind === 'struct') {
    const types = new Map(whole.fields.map(({ name, dataType }) => [name, dataType]));
    return type.fields.every(({ name, dataType }) => isPartOf(dataType, types.get(name)));
  }
  return isNested(type)
    ? childTypes(type).every((child, i) => isPartOf(child, childTypes(whole)[i]))
    : sameType(type, whole);
}

export class Layout {
  readonly root: string;
  readonly schema: StructType;
  readonly storedSchema: StructType;
  readonly partitionColumns: readonly number[];

  constructor({ root, schema, metadata }: Pick<Snapshot, 'root' | 'schema' | 'metadata'>) {
    const mode = columnMapping(metadata);
    if (!['none', 'name', 'id'].includes(mode)) refuseFeatures('READ', root, [`the column mapping mode ${mode}`]);
    this.root = root;
    this.schema = mapFields(asNullable(schema), withoutDeltaMarks);
    this.storedSchema = mapFields(schema, ({ name, dataType, metadata: marks }) => {
      const physical = mode === 'none' ? name : String(marks?.['delta.columnMapping.physicalName'] ?? name);
      const id = mode === 'id' ? { [FIELD_ID]: marks?.['delta.columnMapping.id'] } : undefined;
      return new StructField(physical, dataType, true, id);
    });
    this.partitionColumns = metadata.partitionColumns.map((name) => {
      const column = schema.fields.findIndex((field) => field.name.toLowerCase() === name.toLowerCase());
      if (column < 0) throw damaged(root, `is partitioned by ${name}, which is none of its columns`);
      return column;
    });
  }

  get partitionFields(): StructField[] {
    return this.partitionColumns.map((column) => this.schema.fields[column]);
  }

  /** Whether `other` has the same partitions and at least these columns, stored alike. */
  isPartOf(other: Layout): boolean {
    const partitioning = ({ partitionColumns, storedSchema }: Layout): string =>
      JSON.stringify(partitionColumns.map((column) => storedSchema.fields[column].name));
    return partitioning(this) === partitioning(other) && isPartOf(this.storedSchema, other.storedSchema);
  }

  partitionOf(file: AddFile, { settings }: ConnectorContext): Datum[] {
    return this.partitionColumns.map((column) => {
      const { name, dataType } = this.storedSchema.fields[column];
      const text = file.partitionValues?.[name];
      const value = text ? parseValue(text, dataType, () => settings.read(TIME_ZONE)) : null;
      if (value !== undefined) return value;
      const message = `The value '${text}' of the partition column ${name} is not of type ${dataType}, in ${file.path}.`;
      throw new SparkError('INVALID_PARTITION_VALUE', message);
    });
  }

  /** The file as the engine takes it, or undefined where none of its rows can pass the filters. */
  tableFile(file: AddFile, filters: readonly SourceFilter[], context: ConnectorContext): TableFile | undefined {
    const partition = this.partitionOf(file, context);
    const bounds = (column: number) =>
      this.partitionColumns.includes(column)
        ? exactly(partition[this.partitionColumns.indexOf(column)])
        : boundsOf(file, this.storedSchema.fields[column]);
    if (!filters.every((filter) => mayPass(filter, bounds))) return undefined;
    const { path, size, modificationTime, deletionVector: vector } = file;
    return {
      location: resolvePath(this.root, path),
      size,
      modifiedMs: modificationTime,
      partition,
      deletedRows: vector ? () => deletedRows(this.root, vector, context) : undefined,
    };
  }

  /** The table of just these files. */
  table(files: readonly AddFile[]): ParquetTable {
    const { schema, storedSchema, partitionColumns } = this;
    return {
      schema,
      storedSchema,
      partitionColumns,
      description: `delta ${this.root}`,
      files: async (filters, host) => files.flatMap((file) => this.tableFile(file, filters, host) ?? []),
    };
  }
}
