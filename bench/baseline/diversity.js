// The four greedy diversifiers. Each initialises `scores`, and returns a function that updates them
// after a candidate is selected.
import { MAX_CANDIDATES, computeSummaryStats, createColumn, identity } from './column.js';

const [baseScores, scores, cosines, state] = [
  createColumn(),
  createColumn(),
  createColumn(),
  createColumn(),
];
const isSelected = new Uint8Array(MAX_CANDIDATES);
const selectedIndices = new Int32Array(MAX_CANDIDATES);
const choleskyColumns = [];

function createMmr({ slate }, count, diversity) {
  state.fill(0, 0, count);
  scores.set(baseScores.subarray(0, count));
  return (selectedIndex) => {
    slate.computeRowCosines(selectedIndex, identity, count, cosines);
    for (let index = 0; index < count; index++) {
      if (cosines[index] > state[index]) state[index] = cosines[index];
      scores[index] = baseScores[index] - diversity * state[index];
    }
  };
}

/** An incremental Cholesky factorisation, with `state` as the squared residuals. */
function createResidualUpdater(slate, count, squaredNorm, window, rescore) {
  let selectionCount = 0;
  state.fill(squaredNorm, 0, count);
  rescore();
  return (selectedIndex) => {
    slate.computeRowCosines(selectedIndex, identity, count, cosines);
    for (let earlier = 0; earlier < Math.min(selectionCount, window); earlier++) {
      const other = choleskyColumns[earlier];
      const projection = other[selectedIndex];
      for (let index = 0; index < count; index++) cosines[index] -= projection * other[index];
    }
    const inverseNorm = state[selectedIndex] > 1e-3 ? 1 / Math.sqrt(state[selectedIndex]) : 0;
    const slot = (choleskyColumns[selectionCount % window] ??= createColumn());
    if (selectionCount++ < window) slot.fill(0, 0, count);
    for (let index = 0; index < count; index++) {
      const added = (cosines[index] + squaredNorm - 1) * inverseNorm;
      state[index] += slot[index] * slot[index] - added * added;
      slot[index] = added;
    }
    rescore();
  };
}

function createDpp({ slate }, count) {
  for (let index = 0; index < count; index++) baseScores[index] = Math.exp(2 * baseScores[index]);
  return createResidualUpdater(slate, count, 1, MAX_CANDIDATES, () => {
    for (let index = 0; index < count; index++) scores[index] = baseScores[index] * state[index];
  });
}

function createSsd({ slate }, count, diversity) {
  return createResidualUpdater(slate, count, 2, 10, () => {
    for (let index = 0; index < count; index++)
      scores[index] = baseScores[index] + diversity * Math.sqrt(Math.abs(state[index]));
  });
}

function computeTopicDistribution({ table }, { rows, count, weights }) {
  const distribution = new Float64Array(table.laneMasks.length);
  for (let index = 0; index < count; index++)
    for (let offset = table.starts[rows[index]]; offset < table.starts[rows[index] + 1]; offset++)
      distribution[table.topicIndices[offset]] +=
        weights[index] / table.countRowTopics(rows[index]);
  return distribution;
}

function createCalibration(space, count, diversity) {
  const { starts, topicIndices, topicIndexByName } = space.slate;
  const recent = space.getRecentProfile();
  const targetDistribution = (recent.topicDistribution ??= computeTopicDistribution(space, recent));
  const listDistribution = new Float64Array(topicIndexByName.size);
  let listLength = 1;
  const rescore = () => {
    // A topic's gain depends only on the item's topic count, so cache it in `cosines`.
    cosines.fill(-1, 0, 4 * topicIndexByName.size);
    for (let index = 0; index < count; index++) {
      const topicCount = starts[index + 1] - starts[index];
      let gain = 0;
      for (let offset = starts[index]; offset < starts[index + 1]; offset++) {
        const topic = topicIndices[offset];
        if (targetDistribution[topic] === 0) continue;
        if (cosines[4 * topic + topicCount] < 0) {
          const smoothedCount =
            listDistribution[topic] + (listLength / 99) * targetDistribution[topic];
          cosines[4 * topic + topicCount] =
            targetDistribution[topic] * Math.log(1 + 1 / topicCount / smoothedCount);
        }
        gain += cosines[4 * topic + topicCount];
      }
      scores[index] = baseScores[index] + diversity * listLength * gain;
    }
  };
  rescore();
  return (selectedIndex) => {
    listLength++;
    for (let offset = starts[selectedIndex]; offset < starts[selectedIndex + 1]; offset++)
      listDistribution[topicIndices[offset]] +=
        1 / (starts[selectedIndex + 1] - starts[selectedIndex]);
    rescore();
  };
}

const DIVERSIFIERS = {
  mmr: createMmr,
  dpp: createDpp,
  ssd: createSsd,
  calibration: createCalibration,
};

/** Diversifies `order` in place. On entry it is sorted by descending utility. */
export function diversify(space, utility, order, count, options) {
  const { diversity, diversifier = 'mmr', top = 200 } = options;
  const { mean, sd, min, range } = computeSummaryStats(utility, count);
  const usesZScores = diversifier === 'dpp' || diversifier === 'ssd';
  const origin = usesZScores ? mean : min;
  const factor = (1 - diversity) / (usesZScores ? sd : range);
  for (let index = 0; index < count; index++)
    baseScores[index] = (utility[index] - origin) * factor;
  const updateScores = DIVERSIFIERS[diversifier](space, count, diversity);

  const selectionCount = Math.min(top, count);
  isSelected.fill(0, 0, count);
  for (let step = 0; step < selectionCount; step++) {
    let [bestIndex, bestScore] = [0, -Infinity];
    for (let index = 0; index < count; index++) {
      if (scores[index] > bestScore && isSelected[index] === 0) {
        bestIndex = index;
        bestScore = scores[index];
      }
    }
    isSelected[(selectedIndices[step] = bestIndex)] = 1;
    if (step + 1 < selectionCount) updateScores(bestIndex);
  }
  for (let rank = 0, next = selectionCount; rank < count; rank++)
    if (isSelected[order[rank]] === 0) selectedIndices[next++] = order[rank];
  order.set(selectedIndices.subarray(0, count));
}
