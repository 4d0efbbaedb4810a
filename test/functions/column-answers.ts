/** Checks expressions over a column of inputs, so that they run row by row and are not folded. */
import assert from 'node:assert/strict';

const rowsOf = (inputs) => `VALUES ${inputs.map((input, i) => `(${i}, ${input})`).join(', ')} AS inputs(position, x)`;

/** `answers` has, for each expression over `x`, its value as text for each of the `inputs`, which are SQL. */
export async function assertAnswers(spark, inputs: string[], answers: Record<string, (string | null)[]>) {
  const expressions = Object.keys(answers);
  const columns = expressions.map((expression, i) => `CAST(${expression} AS STRING) AS c${i}`);
  const rows = await spark.sql(`SELECT ${columns.join(', ')} FROM ${rowsOf(inputs)} ORDER BY position`).collect();
  const found = expressions.map((expression, i) => [expression, rows.map((row) => row[`c${i}`])]);
  assert.deepEqual(Object.fromEntries(found), answers);
}

/** `conditions` has, for each expression, the condition that it fails with, less any sub-class. */
export async function assertConditions(spark, conditions: Record<string, string>) {
  for (const [expression, condition] of Object.entries(conditions)) {
    const failing = spark.sql(`SELECT ${expression}`).collect();
    await assert.rejects(failing, { condition: new RegExp(`^${condition}\\b`) }, expression);
  }
}

/** `totals` has, for each aggregate over `x` and `position`, its value as text. */
export async function assertTotals(spark, inputs: string[], totals: Record<string, string | null>) {
  const expressions = Object.keys(totals);
  const columns = expressions.map((expression, i) => `CAST(${expression} AS STRING) AS c${i}`);
  const [row] = await spark.sql(`SELECT ${columns.join(', ')} FROM ${rowsOf(inputs)}`).collect();
  assert.deepEqual(Object.fromEntries(expressions.map((expression, i) => [expression, row[`c${i}`]])), totals);
}
