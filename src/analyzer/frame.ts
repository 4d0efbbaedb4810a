import { StructField, StructType } from '../core/types.ts';
import { type Attribute, attribute } from '../functions/typed.ts';
import type { Logical, Selection } from './logical.ts';
import type { Aggregation } from './operators/aggregation.ts';

/** A column as a query sees it: an attribute under a name (its label) and a qualifier. */
export interface Column {
  readonly attribute: Attribute;
  readonly qualifier: readonly string[];
  /** The name in lower case. */
  readonly key: string;
}

/** A resolved plan with the columns that it shows. */
export interface Frame {
  readonly plan: Logical;
  readonly columns: readonly Column[];
  /** Columns that only a qualified name finds: each side's own key of a USING join. */
  readonly hidden?: readonly Column[];
  /** Columns that were projected away, which a filter or a sort may still use. */
  readonly beneath?: Frame;
  /** Set where a filter or sort directly above may use further aggregates. */
  readonly aggregation?: Aggregation;
  /** The aggregation whose `grouping()` a filter or sort above may ask for, which stays possible past a window. */
  readonly grouped?: Aggregation;
}

export function columnOf(of: Attribute, qualifier: readonly string[] = []): Column {
  return { attribute: of, qualifier, key: of.label.toLowerCase() };
}

export function frameOf(plan: Logical, output: readonly Attribute[], qualifier?: readonly string[]): Frame {
  return { plan, columns: output.map((one) => columnOf(one, qualifier)) };
}

/** The same columns over a plan that only drops or reorders rows. */
export function withRows(frame: Frame, plan: Logical): Frame {
  return { plan, columns: frame.columns, hidden: frame.hidden, beneath: frame.beneath, grouped: frame.grouped };
}

export function outputOf(frame: Frame): Attribute[] {
  return frame.columns.map((column) => column.attribute);
}

export function selectionOf(frame: Frame): Selection {
  return { plan: frame.plan, output: outputOf(frame) };
}

export function named(of: Attribute, label: string): Attribute {
  return { ...of, label, text: label };
}

/** A new column like this one. */
export function copyOf({ label, type, nullable, metadata, repeated }: Attribute): Attribute {
  return { ...attribute(label, type, nullable, metadata), repeated };
}

/** Whether the column at this position stands earlier in the list too. */
export function isRepeat(output: readonly Attribute[], position: number): boolean {
  return output.findIndex(({ id }) => id === output[position].id) < position;
}

export function attributesOf(fields: readonly StructField[]): Attribute[] {
  return fields.map((field) => attribute(field.name, field.dataType, field.nullable, field.metadata));
}

export function schemaOf(output: readonly Attribute[]): StructType {
  return new StructType(output.map((one) => new StructField(one.label, one.type, one.nullable, one.metadata)));
}

/** The frame and those beneath it, nearest first. */
export function* layersOf(frame: Frame): Generator<Frame> {
  for (let layer: Frame | undefined = frame; layer; layer = layer.beneath) yield layer;
}
