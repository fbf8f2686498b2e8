// The user's coefficients after their choices (docs/ranking.md, "Choices").
import { addVectors, clamp, computeStep, dot, scaleVector } from './math.js';
import {
  addMatrices,
  computeOuterProduct,
  createDiagonalMatrix,
  multiplyMatrixByVector,
  solveLinearSystem,
} from './matrix.js';
import { COEFFICIENT_NAMES, HISTORY_FEATURES, mapNames } from './model.js';

const SCALE_VARIANCE = 0.7 ** 2;
const MAX_DEVIATION = 3;

/**
 * Returns the posterior mean `coefficients` by name, and `trust`. Each choice is a linear
 * observation `{ gradient, target }`, the docs' g and t, with unit noise.
 *
 * The docs invert Σ₀, which is singular if a variance is 0. This is the equivalent form of
 * Gaussian process regression, with one equation per choice:
 * θ = μ + Σ₀ Gᵀ (G Σ₀ Gᵀ + I)⁻¹ (t − G μ).
 */
export function computePosterior(priors, choices) {
  if (choices.length === 0)
    return { coefficients: mapNames(COEFFICIENT_NAMES, (name) => priors[name].mean), trust: 1 };
  const means = COEFFICIENT_NAMES.map((name) => priors[name].mean);
  const scaleDirection = COEFFICIENT_NAMES.map((name) =>
    HISTORY_FEATURES.includes(name) ? priors[name].mean : 0,
  );
  const covariance = addMatrices(
    createDiagonalMatrix(COEFFICIENT_NAMES.map((name) => priors[name].variance)),
    computeOuterProduct(scaleVector(scaleDirection, SCALE_VARIANCE), scaleDirection),
  );
  const gradients = choices.map(({ gradient }) => gradient);
  const kernel = gradients.map((gradient) =>
    multiplyMatrixByVector(gradients, multiplyMatrixByVector(covariance, gradient)),
  );
  const dualWeights = solveLinearSystem(
    addMatrices(kernel, createDiagonalMatrix(choices.map(() => 1))),
    choices.map(({ gradient, target }) => target - dot(gradient, means)),
  );
  const weightedGradient = gradients.reduce(
    (total, gradient, index) => addVectors(total, scaleVector(gradient, dualWeights[index])),
    means.map(() => 0),
  );
  const deviations = multiplyMatrixByVector(covariance, weightedGradient);
  const scale = 1 + SCALE_VARIANCE * dot(scaleDirection, weightedGradient);
  return {
    coefficients: mapNames(
      COEFFICIENT_NAMES,
      (_, index) => means[index] + clamp(deviations[index], -MAX_DEVIATION, MAX_DEVIATION),
    ),
    trust: computeStep(scale, 0.1, 0.7) + computeStep(-scale, 0.4, 1),
  };
}
