/** Spark's `ml_attr` column metadata, by which later stages learn that a number stands for a category. */
import { isVectorType, type Metadata, type StructField } from '../../core/types.ts';

interface Attribute {
  readonly type?: string;
  readonly idx?: number;
  readonly vals?: readonly string[];
  readonly num_vals?: number;
  readonly num_attrs?: number;
  readonly attrs?: { readonly nominal?: readonly Attribute[] };
}

/** The position of a categorical feature in a vector, and its number of categories. */
export type Categorical = readonly [index: number, categories: number];

function attributeOf({ metadata }: StructField): Attribute {
  return metadata?.ml_attr ?? {};
}

function countOf({ vals, num_vals }: Attribute): number | undefined {
  return vals?.length ?? num_vals;
}

export function nominalMetadata(categories: readonly string[] | number): Metadata {
  const values = typeof categories === 'number' ? { num_vals: categories } : { vals: categories };
  return { ml_attr: { type: 'nominal', ...values } };
}

export function vectorMetadata(size: number | undefined, categorical: readonly Categorical[] = []): Metadata {
  const nominal = categorical.map(([idx, num_vals]) => ({ idx, num_vals }));
  return {
    ml_attr: { ...(size !== undefined && { num_attrs: size }), ...(nominal.length > 0 && { attrs: { nominal } }) },
  };
}

export function categoryCount(field: StructField): number | undefined {
  return countOf(attributeOf(field));
}

/** How many features the column holds, if that is known. */
export function featureCount(field: StructField): number | undefined {
  return isVectorType(field.dataType) ? attributeOf(field).num_attrs : 1;
}

export function categoricalFeatures(field: StructField): Categorical[] {
  const attribute = attributeOf(field);
  const nominal = isVectorType(field.dataType) ? (attribute.attrs?.nominal ?? []) : [attribute];
  return nominal.flatMap((each) => (countOf(each) ? [[each.idx ?? 0, countOf(each)!] as const] : []));
}
