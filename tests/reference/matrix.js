// Dense matrices as arrays of rows.
import { addVectors, dot, scaleVector, subtractVectors } from './math.js';

export const createDiagonalMatrix = (diagonal) =>
  diagonal.map((value, row) => diagonal.map((_, column) => (row === column ? value : 0)));

export const computeOuterProduct = (a, b) => a.map((value) => scaleVector(b, value));
export const addMatrices = (a, b) => a.map((row, index) => addVectors(row, b[index]));
export const multiplyMatrixByVector = (matrix, vector) => matrix.map((row) => dot(row, vector));

/** Solves `matrix · x = rightSide` by Gauss-Jordan elimination. `matrix` is positive definite. */
export function solveLinearSystem(matrix, rightSide) {
  let rows = matrix.map((row, index) => [...row, rightSide[index]]);
  for (const pivot of matrix.keys()) {
    const pivotRow = scaleVector(rows[pivot], 1 / rows[pivot][pivot]);
    rows = rows.map((row, index) =>
      index === pivot ? pivotRow : subtractVectors(row, scaleVector(pivotRow, row[pivot])),
    );
  }
  return rows.map((row) => row.at(-1));
}
