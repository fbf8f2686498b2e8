// The features of consumed candidates, and the share of their gain that is withheld
// (docs/ranking.md, "Features" and "Constraints").
import { computeStep, getUnique } from '../math.js';
import { MINUTE_MS } from '../time.js';

const MAX_CONSUMPTIONS = 300;
const DOUBLE_CLICK_MS = 10_000;
const JUST_CONSUMED_MS = 30 * MINUTE_MS;

export const isConsumed = (item, history) => history.some(({ id }) => id === item.id);

const mergeDoubleClicks = (consumptions) =>
  consumptions.filter((item, index) => {
    const previous = consumptions[index - 1];
    return previous?.id !== item.id || item.time - previous.time > DOUBLE_CLICK_MS;
  });

/** Returns each candidate's `{ features, getWithheldShare }`. Both lists are in input order. */
export function computeRepeatTerms({ slate, history, now }, isComparable) {
  const consumptions = mergeDoubleClicks(history.slice(-MAX_CONSUMPTIONS));
  const distinctCount = getUnique(consumptions.map(({ id }) => id)).length;
  const repeatCount = consumptions.length - distinctCount;
  const movableItems = slate.filter((item) => !item.isFixed);
  const consumedItems = movableItems.filter((item) => isConsumed(item, history));
  const repeatOdds =
    Math.log((repeatCount + 0.5) / (distinctCount + 0.5)) -
    Math.log((consumedItems.length + 0.5) / (movableItems.length - consumedItems.length + 0.5));
  const usualShare = 1 - computeStep((repeatCount - 1) / (consumptions.length + 10), 0, 1 / 15);

  return slate.map((item) => {
    if (!consumedItems.includes(item) || !isComparable[item.index])
      return { features: { repeatCount: 0, repeatOdds: 0 }, getWithheldShare: () => 0 };
    const timesConsumed = consumptions.filter(({ id }) => id === item.id).length;
    const ageMs = now - history.findLast(({ id }) => id === item.id).time;
    const isJustConsumed = ageMs < JUST_CONSUMED_MS && timesConsumed < 3;
    const isAlwaysWithheld =
      timesConsumed === 0 || (isJustConsumed && history.at(-1).id === item.id);
    return {
      features: { repeatCount: Math.log(1 + timesConsumed), repeatOdds },
      getWithheldShare: (priors) =>
        (isJustConsumed ? 1 : usualShare) *
        (isAlwaysWithheld ? 1 : 1 - computeStep(priors.repeatCount.mean, 1.2, 1.5)),
    };
  });
}
