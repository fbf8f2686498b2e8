// The four greedy diversifiers, on explicit coordinates. Each scores a candidate against all
// entries selected so far. An entry is
// { vector, topics, normalizedUtility, withheldShare }.
import { dot, mean, norm, scaleVector, subtractVectors, sum } from './math.js';

/** A squared residual norm up to this value is treated as rounding error. */
const MIN_SQUARED_RESIDUAL = 1e-3;

/** An entry with none of the user's topics: the baseline for the calibration gain. */
const OFF_TARGET_ENTRY = { topics: [null] };

const computeResidual = (vector, basis) =>
  basis.reduce(
    (residual, basisVector) =>
      subtractVectors(residual, scaleVector(basisVector, dot(residual, basisVector))),
    vector,
  );

function computeResidualNorm(vector, basis) {
  const length = norm(computeResidual(vector, basis));
  return length ** 2 > MIN_SQUARED_RESIDUAL ? length : 0;
}

/** One Gram-Schmidt step. Appends a zero vector if `basis` already spans `vector`. */
function extendBasis(basis, vector) {
  const length = computeResidualNorm(vector, basis);
  return [...basis, scaleVector(computeResidual(vector, basis), length > 0 ? 1 / length : 0)];
}

/**
 * Each factory takes the ranking options and the user's topic distribution. It returns `select`,
 * which appends an entry to the list, and `score`, which evaluates an entry as the next selection.
 */
export const DIVERSIFIERS = {
  // Carbonell and Goldstein.
  mmr({ diversity }) {
    const selected = [];
    const getMaxSimilarity = (entry) =>
      Math.max(0, ...selected.map(({ vector }) => dot(vector, entry.vector)));
    return {
      select: (entry) => selected.push(entry),
      score: (entry) =>
        (1 - diversity) * entry.normalizedUtility - diversity * getMaxSimilarity(entry),
    };
  },

  // Chen, Zhang and Zhou: the factor by which the list's volume grows.
  dpp({ diversity }) {
    let basis = [];
    return {
      select(entry, remaining) {
        basis = extendBasis(basis, entry.vector);
        const isSpanExhausted = remaining.every(
          ({ vector }) => computeResidualNorm(vector, basis) === 0,
        );
        if (isSpanExhausted) basis = extendBasis([], entry.vector);
      },
      score: (entry) =>
        Math.exp((1 - diversity) * entry.normalizedUtility) *
        computeResidualNorm(entry.vector, basis),
    };
  },

  // Huang et al., eq. 12, with their extra coordinate of 1.
  ssd({ diversity, diversityWindow }) {
    let basis = [];
    return {
      select: (entry) => (basis = extendBasis(basis, [...entry.vector, 1]).slice(-diversityWindow)),
      score: (entry) =>
        (1 - diversity) * entry.normalizedUtility +
        diversity * computeResidualNorm([...entry.vector, 1], basis),
    };
  },

  // Steck, with his smoothing of 0.01.
  calibration({ diversity }, targetDistribution) {
    const selected = [];
    function computeKlDivergence(entries) {
      const terms = [...targetDistribution].map(([topic, targetShare]) => {
        const listShare = mean(entries.map(({ topics }) => topics.includes(topic) / topics.length));
        return targetShare * Math.log(targetShare / (0.99 * listShare + 0.01 * targetShare));
      });
      return sum(terms);
    }
    return {
      select: (entry) => selected.push(entry),
      score(entry) {
        const gain =
          computeKlDivergence([...selected, OFF_TARGET_ENTRY]) -
          computeKlDivergence([...selected, entry]);
        const retainedFraction = 1 - entry.withheldShare;
        return (
          (1 - diversity) * entry.normalizedUtility +
          diversity * (selected.length + 1) * retainedFraction * gain
        );
      },
    };
  },
};
