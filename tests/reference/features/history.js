// The eight features that compare a candidate with the history (docs/ranking.md, "Features").
import { isInSpace } from '../distance.js';
import { computeStep, computeSummaryStats, mean, sum, weightedMean } from '../math.js';
import { HISTORY_FEATURES, mapNames } from '../model.js';
import { EXACT_TIE_TOLERANCE } from '../near-ties.js';
import { MINUTE_MS } from '../time.js';
import { computeRawValues, findSharedSpaces } from '../unexpectedness.js';
import { getComparableItems } from '../variety.js';
import { isConsumed } from './repeats.js';
import { isInStatistics } from './server.js';
import { createSimilarities } from './similarity.js';
import { NEUTRAL_FACTORS, computeUserFactors } from './user-factors.js';

const RECENT_COUNT = 32;

const computeCountedStats = (values, candidates) =>
  computeSummaryStats(values.filter((_, index) => isInStatistics(candidates[index])));

function computeZScores(values, { space, candidates }, nearTies, { minSd = 0, ...precision }) {
  const stats = computeCountedStats(values, candidates);
  nearTies.checkColumnRange(stats, space, precision);
  if (stats.max - stats.min <= EXACT_TIE_TOLERANCE) return values.map(() => 0);
  return values.map((value) => (value - stats.mean) / Math.max(stats.sd, minSd));
}

/** Returns the movable candidates of `space`, with their v, and its consumptions, latest first. */
function createGroup(request, space) {
  const { slate, history, variety } = request;
  const candidates = slate.filter((item) => !item.isFixed && isInSpace(item, space));
  if (!candidates.some(isInStatistics)) return undefined;
  const comparableItems = getComparableItems(history, space, variety);
  const consumptions = comparableItems.toReversed().slice(0, RECENT_COUNT);
  const varieties = computeRawValues({ ...request, slate: candidates }, 'variety', space);
  return {
    space,
    candidates,
    consumptions,
    consumptionCount: comparableItems.length,
    varieties,
    varietyStats: computeCountedStats(varieties, candidates),
    ...createSimilarities(candidates, consumptions, space),
  };
}

/** Returns the features of `group.candidates`. */
function computeGroupFeatures(request, group, { leaning, loyalty, sign }) {
  const { history, now, nearTies, variety } = request;
  const { space, candidates, consumptions, consumptionCount, varieties, varietyStats } = group;
  const { computeCosine, computeCentredCosine } = group;
  if (varietyStats.range === 0) return [];
  const sessionWeights = consumptions.map(
    ({ time }, r) => 2 ** -(r / 2 + (now - time) / (5 * MINUTE_MS)),
  );
  const contrast = computeStep(varietyStats.range / varietyStats.max, 0, 0.02);
  const confidence = (contrast * consumptionCount) / (consumptionCount + 5);
  const session = (contrast * sum(sessionWeights)) / (sum(sessionWeights) + 0.3);

  const centredVariance = 1.02 - group.squaredMeanNorm;
  const computeCloseness = (a, b) => Math.max(computeCentredCosine(a, b), 0) ** 2;
  /** Returns `factor` times the z-scores of each candidate's `getValue`. */
  function standardizeColumn(factor, getValue, columnOptions) {
    if (Math.abs(factor) < 1e-7) return candidates.map(() => 0);
    const zScores = computeZScores(candidates.map(getValue), group, nearTies, columnOptions);
    return zScores.map((zScore) => zScore * factor);
  }
  const computeColumn = (factor, compare, weights) =>
    standardizeColumn(
      factor,
      (item) =>
        weightedMean(
          consumptions.map((other) => compare(item, other)),
          weights,
        ),
      // Centring divides a cosine, and so its error, by about this variance.
      { errorGain: compare === computeCosine ? 1 : 1 / centredVariance },
    );
  const computeSessionColumn = (factor, compare) =>
    computeColumn(factor, compare, sessionWeights).map((value, index) =>
      isConsumed(candidates[index], history) ? 0 : value,
    );

  const varietyZScores = computeZScores(varieties, group, nearTies, { distance: variety.distance });
  const columns = {
    unexpectedness: varietyZScores.map((zScore) => zScore * confidence * sign),
    varietySeeking: varietyZScores.map((zScore) => zScore * confidence * Math.tanh(leaning)),
    loyalty: varieties.map(
      (value) => ((2 * (varietyStats.mean - value)) / varietyStats.range) * contrast * loyalty,
    ),
    sessionCloseness: computeSessionColumn(session * sign, computeCloseness),
    sessionDirection: computeSessionColumn(
      space === 'embedding' ? session * sign : 0,
      computeCentredCosine,
    ),
    recentCloseness: computeColumn(
      confidence * sign,
      computeCloseness,
      consumptions.map((_, r) => 1 / (1 + r)),
    ),
    interestSimilarity: computeColumn(
      confidence * sign,
      computeCosine,
      consumptions.map((_, r) => 2 ** (-r / 16)),
    ),
    typicality: standardizeColumn(
      space === 'id' ? 0 : confidence,
      (item) => mean(candidates.filter(isInStatistics).map((other) => computeCosine(item, other))),
      { minSd: 0.03 * centredVariance },
    ),
  };
  return candidates.map((_, index) => mapNames(HISTORY_FEATURES, (name) => columns[name][index]));
}

/** Returns each candidate's history features in input order, and the user's `factors`. */
export function computeHistoryFeatures(request) {
  const groups = findSharedSpaces(request)
    .map((space) => createGroup(request, space))
    .filter(Boolean);
  const factors = groups.length > 0 ? computeUserFactors(request, groups[0]) : NEUTRAL_FACTORS;
  const featuresByItem = new Map();
  // The primary group is last, so that its features replace those of the other.
  for (const group of groups.toReversed()) {
    const rows = computeGroupFeatures(request, group, factors);
    group.candidates.forEach((item, index) => featuresByItem.set(item, rows[index]));
  }
  return {
    factors,
    rows: request.slate.map(
      (item) => featuresByItem.get(item) ?? mapNames(HISTORY_FEATURES, () => 0),
    ),
  };
}
