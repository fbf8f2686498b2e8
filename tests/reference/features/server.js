// The features from the server's order and scores (docs/ranking.md, "Features").
import { clamp, computeSummaryStats, mean } from '../math.js';
import { SERVER_FEATURES, mapNames } from '../model.js';

const FILLER_RATIO = 1.5 * (1 + 1e-6);
const LEAD_RATIO = 0.75 * (1 + 1e-6);
export const MAX_SERVER_LEAD = 8;
const MIN_LOGIT = -100;
const PROBABILITY_OFFSET = 1e-12;

/** Whether a candidate counts in the statistics of the slate. */
export const isInStatistics = (item) => !item.isFixed && !item.isFiller;

/** `scores` is in descending order. Returns its length if there is no filler. */
function findFirstFillerRank(scores) {
  const minRank = Math.max(5, Math.floor(0.75 * scores.length));
  const fillerRank = scores.findIndex(
    (score, rank) =>
      rank >= minRank && scores[0] - score > FILLER_RATIO * (scores[0] - scores[rank - 1]),
  );
  return fillerRank < 0 ? scores.length : fillerRank;
}

/** Copies the candidates, adding `index`, `isFixed`, `isFiller` and `serverIndex`. */
export function addServerOrder(slate) {
  const isScored = (item) => Number.isFinite(item.score);
  const hasScores = slate.some((item) => isScored(item) && !item.pinned);
  const items = slate.map((item, index) => {
    const isFixed = Boolean(item.pinned) || (hasScores && !isScored(item));
    return { ...item, index, isFixed, isFiller: false, serverIndex: index };
  });
  const movableItems = items.filter((item) => !item.isFixed);
  const rankedItems = hasScores ? movableItems.toSorted((a, b) => b.score - a.score) : movableItems;
  const fillerRank = findFirstFillerRank(rankedItems.map((item) => item.score));
  rankedItems.forEach((item, rank) => {
    item.serverIndex = movableItems[rank].index;
    item.isFiller = rank >= fillerRank;
  });
  return items;
}

const computeRankFeature = (rank) => -Math.log(3 + rank);

/** `scores` is in descending order. */
function computeUncalibratedFeatures(scores) {
  const countedScores = scores.slice(0, findFirstFillerRank(scores));
  const stats = computeSummaryStats(countedScores);
  const hasIsolatedLead =
    countedScores.length >= 10 && scores[0] - scores[1] > LEAD_RATIO * stats.range;
  return scores.map((score, rank) => {
    const tiedRanks = [...scores.keys()].filter((otherRank) => scores[otherRank] === score);
    const zScore = stats.range > 0 ? (score - stats.mean) / stats.sd : 0;
    return {
      serverRank: mean(tiedRanks.map(computeRankFeature)),
      serverScore: clamp(zScore, -3, 3),
      serverLead:
        rank === 0 && hasIsolatedLead ? MAX_SERVER_LEAD : clamp(zScore - 3, 0, 8) ** 2 / 8,
    };
  });
}

function computeRankedFeatures(scores, scoreType) {
  if (!scores.every(Number.isFinite))
    return scores.map((_, rank) => ({ serverRank: computeRankFeature(rank) }));
  const isProbability = scoreType === 'probability' && scores.every((p) => p >= 0 && p <= 1);
  if (!isProbability && scoreType !== 'logit') return computeUncalibratedFeatures(scores);
  const logits = isProbability
    ? scores.map((p) => Math.log((p + PROBABILITY_OFFSET) / (1 - p + PROBABILITY_OFFSET)))
    : scores;
  return logits.map((logit) => ({ serverLogit: Math.max(MIN_LOGIT, logit - logits[0]) }));
}

/** Returns each candidate's server features, in input order. */
export function computeServerFeatures({ slate, options }) {
  const rankedItems = slate
    .filter((item) => !item.isFixed)
    .sort((a, b) => a.serverIndex - b.serverIndex);
  const rows = computeRankedFeatures(
    rankedItems.map((item) => item.score),
    options.scoreType,
  );
  return slate.map((item) =>
    mapNames(SERVER_FEATURES, (name) => rows[rankedItems.indexOf(item)]?.[name] ?? 0),
  );
}
