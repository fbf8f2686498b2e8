// The floor for variety-seekers (docs/ranking.md, "Constraints").
import { sum } from './math.js';
import { EXACT_TIE_TOLERANCE } from './near-ties.js';
import { addUtilities } from './withholding.js';

const BISECTION_STEPS = 7;

/**
 * Returns the lowest weight in [weight, weight + searchRange] at which the top of the list has as
 * much `scaledVariety`, the docs' u, as the top of the server's.
 */
export function findFloor(items, weight, searchRange, { nearTies, errorBound }) {
  const serverOrder = items.toSorted((a, b) => a.serverIndex - b.serverIndex);
  const topCount = Math.min(10, Math.floor(items.length / 2));
  const sumTopVariety = (order) => sum(order.slice(0, topCount).map((item) => item.scaledVariety));

  function isSufficient(trialWeight) {
    const order = addUtilities(
      serverOrder,
      (item) => item.affinity + trialWeight * item.scaledVariety,
    ).sort((a, b) => b.utility - a.utility);
    const surplus = sumTopVariety(order) - sumTopVariety(serverOrder);
    nearTies.checkNonZeroMargin('floor sum', surplus, errorBound);
    if (topCount > 0) {
      const gap = order[topCount - 1].utility - order[topCount].utility;
      nearTies.checkNonZeroMargin('floor bisection', gap, errorBound);
    }
    return surplus >= -EXACT_TIE_TOLERANCE;
  }

  if (isSufficient(weight)) return weight;
  let [low, high] = [weight, weight + searchRange];
  for (let step = 0; step < BISECTION_STEPS; step++) {
    const middle = (low + high) / 2;
    if (isSufficient(middle)) high = middle;
    else low = middle;
  }
  return high;
}
