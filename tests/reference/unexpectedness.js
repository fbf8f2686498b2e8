// Unexpectedness methods (Li and Tuzhilin, table 5). Each returns a function from a candidate to
// its raw value, or to null if there is no history to compare it with.
import {
  computeJaccardDistance,
  getFallbackSpace,
  getVectors,
  isInSpace,
  shouldPreferEmbeddings,
  usesEmbeddings,
} from './distance.js';
import { isInStatistics } from './features/server.js';
import { findInterests } from './interests.js';
import {
  clamp,
  computeSummaryStats,
  mean,
  norm,
  normalizeVector,
  subtractVectors,
  sum,
} from './math.js';
import { NearTieLog } from './near-ties.js';
import { computeProductVariety, getComparableItems } from './variety.js';
import { computeEntropyGain, filterWindow } from './window-metrics.js';

/** Returns the feature spaces in which both the slate and the history have items, primary first. */
export function findSharedSpaces({ slate, history, variety }) {
  const countPairs = (space) =>
    slate.filter((item) => isInSpace(item, space)).length *
    getComparableItems(history, space, variety).length;
  const fallbackSpace = getFallbackSpace(variety);
  const spaces = usesEmbeddings(variety) ? ['embedding', fallbackSpace] : [fallbackSpace];
  if (!shouldPreferEmbeddings(countPairs('embedding'), countPairs(fallbackSpace))) spaces.reverse();
  return spaces.filter((space) => countPairs(space) > 0);
}

const METHODS = {
  variety:
    ({ history, now, variety }, space) =>
    (item) =>
      computeProductVariety(item, now, history, space, variety),

  latent({ slate, history, variety, options }, space) {
    const comparableItems = getComparableItems(history, space, variety).toReversed();
    const candidates = slate.filter((item) => isInSpace(item, space));
    const rawVectors = getVectors([...candidates, ...comparableItems], space);
    const vectors =
      variety.normalize && space !== 'id' ? rawVectors.map(normalizeVector) : rawVectors;
    const interests = findInterests(vectors.slice(candidates.length), options.bandwidth);
    return (item) => {
      const vector = vectors[candidates.indexOf(item)];
      const distance = sum(
        interests.map(({ centre, share }) => share * norm(subtractVectors(vector, centre))),
      );
      return options.unimodal ? distance * Math.exp(-distance) : distance;
    };
  },

  feature({ history, variety, options }) {
    const expectedSet = getComparableItems(history, 'topics', variety);
    const computeMeanDistance = (item) =>
      mean(expectedSet.map((other) => computeJaccardDistance(item, other)));
    return (item) =>
      expectedSet.length > 0
        ? 1 - Math.abs(computeMeanDistance(item) - options.preferredDistance)
        : null;
  },

  entropy({ history, now, metrics }) {
    const window = filterWindow(history, now, metrics).filter((item) => isInSpace(item, 'topics'));
    return (item) => (window.length > 0 ? computeEntropyGain(window, item) : null);
  },
};

export function computeRawValues(request, method, space) {
  const computeValue = METHODS[method](request, space);
  return request.slate.map((item) => (isInSpace(item, space) ? computeValue(item) : null));
}

const computeSlateStats = (values, { slate }) =>
  computeSummaryStats(
    values.filter((value, index) => value !== null && isInStatistics(slate[index])),
  );

/**
 * Returns `items` with each candidate's `{ distance, unexpectedness }`, an `errorBound` for the
 * engine's `unexpectedness`, and the `nearTies` that it depends on. A candidate outside the primary
 * space is scaled within the secondary space, then shifted so that
 * the means of the two spaces coincide.
 */
export function computeUnexpectedness(request, method) {
  const nearTies = new NearTieLog();
  const usesTopicsOnly = method === 'feature' || method === 'entropy';
  const columns = (usesTopicsOnly ? ['topics'] : findSharedSpaces(request)).map((space) => {
    const values = computeRawValues(request, method, space);
    const stats = computeSlateStats(values, request);
    nearTies.checkColumnRange(stats, space, request.variety);
    const valueErrorBound = (space === 'embedding' ? 2e-5 : 1e-6) * Math.max(1, stats.max);
    const errorBound = stats.range > 0 ? (2 * valueErrorBound) / stats.range : 0;
    return { values, errorBound, scale: stats.scale, centre: stats.scale(stats.mean) };
  });
  const items = request.slate.map((_, index) => {
    const column = columns.find(({ values }) => values[index] !== null);
    if (!column) return { distance: null, unexpectedness: 0 };
    const shifted = column.scale(column.values[index]) - column.centre + columns[0].centre;
    return { distance: column.values[index], unexpectedness: clamp(shifted, -1, 1) };
  });
  const errorBound = Math.max(0, ...columns.map((column) => column.errorBound));
  return { items, errorBound, nearTies: nearTies.decisions };
}
