export const sum = (values) => values.reduce((total, value) => total + value, 0);
export const mean = (values) => (values.length > 0 ? sum(values) / values.length : null);
export const clamp = (value, low, high) => Math.min(high, Math.max(low, value));
export const getUnique = (values) => [...new Set(values)];

/** The docs' step(x, a, b): linear from 0 at `from` to 1 at `to`, clamped to [0, 1]. */
export const computeStep = (value, from, to) => clamp((value - from) / (to - from), 0, 1);

export const roundHalfToEven = (value) =>
  Math.abs(value % 1) === 0.5 ? 2 * Math.round(value / 2) : Math.round(value);

export const weightedMean = (values, weights) => dot(values, weights) / sum(weights);

export function dot(a, b) {
  let total = 0;
  for (let index = 0; index < a.length; index++) total += a[index] * b[index];
  return total;
}

export const norm = (vector) => Math.sqrt(dot(vector, vector));
export const addVectors = (a, b) => a.map((value, index) => value + b[index]);
export const subtractVectors = (a, b) => a.map((value, index) => value - b[index]);
export const scaleVector = (vector, factor) => vector.map((value) => value * factor);
export const normalizeVector = (vector) => scaleVector(vector, 1 / norm(vector));

export function countOccurrences(values) {
  const counts = new Map();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return counts;
}

/** Summarises `values`. `scale` maps [min, max] onto [-1, 1], or to 0 if all values are equal. */
export function computeSummaryStats(values) {
  const [min, max, average] = [Math.min(...values), Math.max(...values), mean(values) ?? 0];
  const range = max - min > 1e-9 * Math.abs(max) ? max - min : 0;
  return {
    count: values.length,
    min,
    max,
    range,
    mean: average,
    sd: Math.sqrt(mean(values.map((value) => (value - average) ** 2))),
    scale: (value) => (range > 0 ? clamp(((value - min) / range) * 2 - 1, -1, 1) : 0),
  };
}
