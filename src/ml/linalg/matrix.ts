import { range } from './arrays.ts';

/** A matrix of a fitted model: `model.coefficientMatrix.toArray()[0][2]`. */
export class DenseMatrix {
  readonly numRows: number;
  readonly numCols: number;
  /** By column, or by row where `isTransposed`. */
  readonly values: readonly number[];
  readonly isTransposed: boolean;

  constructor(numRows: number, numCols: number, values: ArrayLike<number>, isTransposed = false) {
    this.numRows = numRows;
    this.numCols = numCols;
    this.values = Array.from(values);
    this.isTransposed = isTransposed;
  }

  get(row: number, column: number): number {
    return this.values[this.isTransposed ? row * this.numCols + column : column * this.numRows + row];
  }

  /** The rows. */
  toArray(): number[][] {
    return range(this.numRows).map((row) => range(this.numCols).map((column) => this.get(row, column)));
  }
}
