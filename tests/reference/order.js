// Turns utilities into an order: stable orders, demotions, diversity, topic caps and pins.
import { getVectors, isInSpace, shouldPreferEmbeddings, usesEmbeddings } from './distance.js';
import { DIVERSIFIERS } from './diversity.js';
import { isInStatistics } from './features/server.js';
import { computeSummaryStats, normalizeVector, sum } from './math.js';
import { EXACT_TIE_TOLERANCE, NearTieLog } from './near-ties.js';
import { computeDecayFactor, getComparableItems } from './variety.js';

/** Covers a later candidate's required lead, 0.02% of its bonus, and the error of a cosine. */
const GREEDY_PICK_TOLERANCE = 4e-4;

/** Applies `reorder` to the items that satisfy `isInSubset`. The others keep their indices. */
function reorderSubset(items, isInSubset, reorder) {
  const reordered = reorder(items.filter(isInSubset));
  return items.map((item) => (isInSubset(item) ? reordered.shift() : item));
}

function computeTopicDistribution({ history, now, variety }) {
  const comparableItems = getComparableItems(history, 'topics', variety);
  const weights = comparableItems.map((item) => computeDecayFactor(now - item.time, variety));
  const distribution = new Map();
  comparableItems.forEach(({ topics }, index) => {
    const share = weights[index] / sum(weights) / topics.length;
    for (const topic of topics) distribution.set(topic, (distribution.get(topic) ?? 0) + share);
  });
  return distribution;
}

function selectSimilaritySpace({ slate, options, variety }) {
  const countInSpace = (space) => slate.filter((item) => isInSpace(item, space)).length;
  const canUseEmbeddings = options.diversifier !== 'calibration' && usesEmbeddings(variety);
  return canUseEmbeddings &&
    shouldPreferEmbeddings(countInSpace('embedding'), countInSpace('topics'))
    ? 'embedding'
    : 'topics';
}

/** Returns the first item with the highest score, from a list of `{ item, score }`. */
function selectBest(scored, nearTies, errorBound) {
  const bestScore = Math.max(...scored.map(({ score }) => score));
  const tolerance = (GREEDY_PICK_TOLERANCE + errorBound) * Math.max(1, bestScore);
  for (const { score } of scored)
    nearTies.checkNonZeroMargin('greedy pick', bestScore - score, tolerance);
  return scored.find(({ score }) => score >= bestScore - EXACT_TIE_TOLERANCE).item;
}

function diversify(request, list, isReorderable, { nearTies, errorBound }) {
  const { options } = request;
  const space = selectSimilaritySpace(request);
  const itemsInSpace = [...options.after, ...list].filter((item) => isInSpace(item, space));
  const countedItems = list.filter((item) => isInSpace(item, space) && isInStatistics(item));
  const { min, range, mean, sd } = computeSummaryStats(countedItems.map((item) => item.utility));
  const [origin, scale] = ['dpp', 'ssd'].includes(options.diversifier) ? [mean, sd] : [min, range];
  const entries = getVectors(itemsInSpace, space).map((vector, index) => {
    const item = itemsInSpace[index];
    const normalizedUtility = range > 0 ? (item.utility - origin) / scale : 0;
    return {
      item,
      vector: normalizeVector(vector),
      topics: item.topics,
      normalizedUtility,
      withheldShare: item.withheldShare,
    };
  });

  const diversifier = DIVERSIFIERS[options.diversifier](options, computeTopicDistribution(request));
  const firstReorderableIndex = itemsInSpace.findIndex(isReorderable);
  const remaining = entries.filter(
    ({ item }, index) => index < firstReorderableIndex || isReorderable(item),
  );
  const selected = [];
  for (let entry of entries) {
    if (isReorderable(entry.item)) {
      const scored = remaining.map((candidate) => ({
        item: candidate.item,
        score: diversifier.score(candidate),
      }));
      selected.push(
        selected.length < options.top
          ? selectBest(scored, nearTies, range > 0 ? errorBound / scale : 0)
          : remaining[0].item,
      );
      entry = remaining.find(({ item }) => item === selected.at(-1));
    }
    if (remaining.includes(entry)) remaining.splice(remaining.indexOf(entry), 1);
    diversifier.select(entry, remaining);
  }
  const isInSubset = (item) => isReorderable(item) && isInSpace(item, space);
  return reorderSubset(list, isInSubset, () => selected);
}

function applyTopicCap(list, isReorderable, maxPerTopic) {
  const [pending, excessItems, cappedList] = [list.filter(isReorderable), [], []];
  let placedExcessCount = 0;
  const isAtCap = (topic) =>
    cappedList.filter((item) => item.topics.includes(topic)).length >= maxPerTopic;
  for (const item of list) {
    while (isReorderable(item) && pending[0]?.topics.some(isAtCap))
      excessItems.push(pending.shift());
    cappedList.push(
      isReorderable(item) ? (pending.shift() ?? excessItems[placedExcessCount++]) : item,
    );
  }
  return { cappedList, excessItems };
}

/** Sorts `items`, which are in the server's order, by descending utility. */
function sortByUtility(items, { nearTies, errorBound }) {
  const sortedItems = items.toSorted((a, b) =>
    Math.abs(b.utility - a.utility) > EXACT_TIE_TOLERANCE ? b.utility - a.utility : 0,
  );
  sortedItems.slice(1).forEach((item, rank) => {
    nearTies.checkNonZeroMargin('sort', sortedItems[rank].utility - item.utility, errorBound);
  });
  return sortedItems;
}

/**
 * Orders `items` by their `utility`, which the engine has to within `errorBound`.
 * `stableOrderIds` is the order saved under the `key` option.
 * `countImpressions(id)` counts the earlier slates with `id` in their top ranks. Returns the
 * `items` with their `placementRule`, and the `nearTies` that the order depends on.
 */
export function computeOrder(request, items, { stableOrderIds, countImpressions, errorBound }) {
  const precision = { nearTies: new NearTieLog(), errorBound };
  const { options, history } = request;
  const isMovable = (item) => !item.isFixed && item.index >= options.keep;
  const containsId = (others, item) => others.some(({ id }) => id === item.id);
  function findDemotionRule(item) {
    if (containsId(options.after, item)) return 'after';
    if (containsId(history, item)) return options.demoteConsumed ? 'demoteConsumed' : null;
    return countImpressions(item.id) >= options.demoteIgnored ? 'demoteIgnored' : null;
  }
  const isInStableOrder = (item) => stableOrderIds.includes(item.id);
  const reorderable = new Set(
    items.filter((item) => isMovable(item) && !isInStableOrder(item) && !findDemotionRule(item)),
  );
  const isReorderable = (item) => reorderable.has(item);

  const sortedList = reorderSubset(items, isMovable, (movable) => {
    const ranked = reorderSubset(
      movable.toSorted((a, b) => a.serverIndex - b.serverIndex),
      (item) => item.distance !== null,
      (comparableItems) => sortByUtility(comparableItems, precision),
    );
    return [
      ...ranked
        .filter(isInStableOrder)
        .sort((a, b) => stableOrderIds.indexOf(a.id) - stableOrderIds.indexOf(b.id)),
      ...ranked.filter(isReorderable),
      ...ranked.filter((item) => !isInStableOrder(item) && !isReorderable(item)),
    ];
  });
  const diversifiedList =
    options.diversity > 0 ? diversify(request, sortedList, isReorderable, precision) : sortedList;
  const { cappedList, excessItems } = applyTopicCap(
    diversifiedList,
    isReorderable,
    options.maxPerTopic ?? Infinity,
  );

  const hasComparableItems = items.some((item) => item.isComparable);
  function findPlacementRule(item) {
    if (item.isFixed) return item.pinned ? 'pinned' : 'noScore';
    if (item.index < options.keep) return 'keep';
    if (isInStableOrder(item)) return 'key';
    if (!isReorderable(item)) return findDemotionRule(item);
    if (excessItems.includes(item)) return 'maxPerTopic';
    if (diversifiedList.indexOf(item) !== sortedList.indexOf(item)) return 'diversity';
    return item.distance === null && hasComparableItems ? 'noFeatures' : null;
  }
  return {
    items: cappedList.map((item) => ({ ...item, placementRule: findPlacementRule(item) })),
    nearTies: precision.nearTies.decisions,
  };
}
