// Preallocated columns with one number per candidate, and operations on them.

export const MAX_CANDIDATES = 10_004;

export const createColumn = () => new Float64Array(MAX_CANDIDATES);

/** The rows of a slate, for functions that take a list of rows. */
export const identity = Int32Array.from({ length: MAX_CANDIDATES }, (_, index) => index);

export const computeStep = (value, from, to) =>
  Math.min(1, Math.max(0, (value - from) / (to - from)));

export function computeSummaryStats(values, count) {
  let [sum, squares, min, max] = [0, 0, Infinity, -Infinity];
  for (let index = 0; index < count; index++) {
    const value = values[index];
    sum += value;
    squares += value * value;
    if (value < min) min = value;
    if (value > max) max = value;
  }
  const mean = sum / count;
  const sd = Math.sqrt(Math.abs(squares / count - mean * mean));
  return { mean, sd, min, max, range: max - min };
}

/** Scales the first `statsCount` of `values` to [-1, 1] and clamps the rest. Returns statistics. */
export function scaleToSignedUnit(values, count, statsCount, out) {
  const stats = computeSummaryStats(values, statsCount);
  const { min, range } = stats;
  for (let index = 0; index < count; index++)
    out[index] = range > 0 ? ((values[index] - min) / range) * 2 - 1 : 0;
  for (let index = statsCount; index < count; index++)
    out[index] = Math.min(1, Math.max(-1, out[index]));
  return stats;
}

const MAX_INSERTION_SORT_COUNT = 48;
const sortKeys = createColumn();

/** Fills `order` with the indices by descending value, without calling a comparator. */
export function sortDescending(values, count, order) {
  if (count > MAX_INSERTION_SORT_COUNT) {
    // Each key packs a fixed-point value above a 14-bit index, for the native numeric sort.
    for (let index = 0; index < count; index++)
      sortKeys[index] = Math.round((64 - values[index]) * 2 ** 32) * 2 ** 14 + index;
    sortKeys.subarray(0, count).sort();
    for (let rank = 0; rank < count; rank++)
      order[rank] = sortKeys[rank] - Math.floor(sortKeys[rank] / 2 ** 14) * 2 ** 14;
    return;
  }
  for (let index = 0; index < count; index++) {
    let rank = index;
    for (; rank > 0 && values[order[rank - 1]] < values[index]; rank--)
      order[rank] = order[rank - 1];
    order[rank] = index;
  }
}
