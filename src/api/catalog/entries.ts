/** What `spark.catalog` tells of the things in the catalog, with PySpark's field names. */

/** A catalog. The embedded engine has one, `spark_catalog`. */
export interface CatalogMetadata {
  readonly name: string;
  readonly description: string | null;
}

/** A database. */
export interface CatalogDatabase {
  readonly name: string;
  readonly catalog: string;
  readonly description: string | null;
  readonly locationUri: string;
}

/** A table or a view. A temporary view is in no catalog, and a local one in no namespace. */
export interface CatalogTable {
  readonly name: string;
  readonly catalog: string | null;
  readonly namespace: readonly string[];
  readonly description: string | null;
  readonly tableType: 'MANAGED' | 'EXTERNAL' | 'VIEW' | 'TEMPORARY';
  readonly isTemporary: boolean;
}

/** A column of a table or a view. */
export interface CatalogColumn {
  readonly name: string;
  readonly description: string | null;
  readonly dataType: string;
  readonly nullable: boolean;
  readonly isPartition: boolean;
}

/** A built-in or registered function. */
export interface CatalogFunction {
  readonly name: string;
}
