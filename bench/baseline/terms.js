// The weight, the affinity and the floor for variety-seekers, for a slate in the server's order.
import { computeSummaryStats, createColumn } from './column.js';
import { SERVER_FEATURE_COUNT, sumFeatures } from './feature-columns.js';
import { variety } from './history-features.js';

export const [relevance, affinity] = [createColumn(), createColumn()];
const [topUtilities, topVarieties] = [new Float64Array(11), new Float64Array(11)];

/** Returns the sum of `variety` over the `topCount` highest utilities at `weight`. */
function sumTopVariety(count, topCount, weight) {
  topUtilities.fill(-Infinity);
  for (let index = 0; index < count; index++) {
    const utility = relevance[index] + affinity[index] + weight * variety[index];
    let rank = topCount;
    for (; rank > 0 && topUtilities[rank - 1] < utility; rank--) {
      topUtilities[rank] = topUtilities[rank - 1];
      topVarieties[rank] = topVarieties[rank - 1];
    }
    topUtilities[rank] = utility;
    topVarieties[rank] = variety[index];
  }
  let sum = 0;
  for (let rank = 0; rank < topCount; rank++) sum += topVarieties[rank];
  return sum;
}

function findFloor(count, weight, searchRange) {
  const topCount = Math.min(10, count >> 1);
  let minSum = -1e-9;
  for (let index = 0; index < topCount; index++) minSum += variety[index];
  if (sumTopVariety(count, topCount, weight) >= minSum) return weight;
  let [low, high] = [weight, weight + searchRange];
  for (let step = 0; step < 7; step++) {
    const middle = (low + high) / 2;
    if (sumTopVariety(count, topCount, middle) >= minSum) high = middle;
    else low = middle;
  }
  return high;
}

/** Fills `relevance` and `affinity` from the feature columns, and returns the weight. */
export function computeTerms(coefficients, seeker, count, statsCount) {
  sumFeatures(coefficients, 0, SERVER_FEATURE_COUNT, count, relevance);
  sumFeatures(coefficients, SERVER_FEATURE_COUNT, coefficients.length, count, affinity);
  const unit = 2 / (relevance[0] - relevance[count - 1]);
  const centre = (relevance[0] + relevance[count - 1]) / 2;
  const { mean, sd } = computeSummaryStats(variety, statsCount);
  let products = 0;
  for (let index = 0; index < statsCount; index++)
    products += affinity[index] * (variety[index] - mean);
  const slope = sd > 0 ? products / (statsCount * sd * sd) : 0;
  for (let index = 0; index < count; index++) {
    relevance[index] = (relevance[index] - centre) * unit;
    affinity[index] = (affinity[index] - slope * (variety[index] - mean)) * unit;
  }
  const weight = slope * unit;
  if (seeker === 0) return weight;
  const floor = findFloor(statsCount, weight, (2 * unit) / sd);
  return weight + seeker * (floor - weight + (0.07 * unit) / sd);
}
