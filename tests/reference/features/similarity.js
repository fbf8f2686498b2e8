// The cosines s and c between candidates and consumptions (docs/ranking.md, "Features").
import { getVectors } from '../distance.js';
import { dot, mean, normalizeVector, subtractVectors } from '../math.js';
import { isInStatistics } from './server.js';

const CENTRED_NORM_OFFSET = 0.02;

/** Returns |m|², and the functions s and c for any two of `candidates` and `consumptions`. */
export function createSimilarities(candidates, consumptions, space) {
  const items = [...candidates, ...consumptions];
  const vectors = getVectors(items, space).map(normalizeVector);
  const getUnitVector = (item) => vectors[items.indexOf(item)];
  const slateMean = vectors[0].map((_, axis) =>
    space === 'id'
      ? 0
      : mean(candidates.filter(isInStatistics).map((item) => getUnitVector(item)[axis])),
  );
  return {
    squaredMeanNorm: dot(slateMean, slateMean),
    computeCosine: (a, b) => dot(getUnitVector(a), getUnitVector(b)),
    computeCentredCosine(...pair) {
      const [a, b] = pair.map((item) => subtractVectors(getUnitVector(item), slateMean));
      return (
        dot(a, b) / Math.sqrt((dot(a, a) + CENTRED_NORM_OFFSET) * (dot(b, b) + CENTRED_NORM_OFFSET))
      );
    },
  };
}
