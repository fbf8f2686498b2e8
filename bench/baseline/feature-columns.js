// One column for each feature that can be non-zero without `scoreType` or consumed candidates.
import { createColumn } from './column.js';

export const FEATURE_NAMES = [
  'serverRank',
  'serverScore',
  'serverLead',
  'unexpectedness',
  'varietySeeking',
  'loyalty',
  'sessionCloseness',
  'sessionDirection',
  'recentCloseness',
  'interestSimilarity',
  'typicality',
];
export const SERVER_FEATURE_COUNT = 3;

export const features = FEATURE_NAMES.map(createColumn);
export const getFeatureColumn = (name) => features[FEATURE_NAMES.indexOf(name)];

/** Writes the sum of coefficient × feature over the features from `start` to `end` to `out`. */
export function sumFeatures(coefficients, start, end, count, out) {
  out.fill(0, 0, count);
  for (let feature = start; feature < end; feature++) {
    const column = features[feature];
    const coefficient = coefficients[feature];
    for (let index = 0; index < count; index++) out[index] += coefficient * column[index];
  }
}

/** Writes the features of the first `count` candidates of `order` to `out`, in 16ths. */
export function quantizeFeatures(order, count, out) {
  for (let feature = 0, offset = 0; feature < features.length; feature++) {
    const column = features[feature];
    for (let rank = 0; rank < count; rank++) {
      // The offset makes truncation round to the nearest, which is faster than Math.round.
      const value = ((column[order[rank]] * 16 + 4096.5) | 0) - 4096;
      out[offset++] = value > 127 ? 127 : value < -127 ? -127 : value;
    }
  }
}
