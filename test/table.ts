import assert from 'node:assert/strict';
import type { DataFrame } from 'faisca';
import { assertDataFrameEqual } from 'faisca/testing';

/** Checks a frame's column names, and its rows in any order. */
export async function assertTable(frame: DataFrame, names: string[], ...rows: unknown[][]) {
  assert.deepEqual(await frame.columns(), names);
  await assertDataFrameEqual(frame, rows);
}

/** The values of a frame's first column, in order. */
export async function valuesOf(frame: DataFrame) {
  return (await frame.collect()).map((row) => Object.values(row)[0]);
}
