// The server's features, for distinct scores in descending order.
import { computeSummaryStats } from './column.js';
import { getFeatureColumn } from './feature-columns.js';

export const MAX_SERVER_LEAD = 8;

const [serverRank, serverScore] = ['serverRank', 'serverScore'].map(getFeatureColumn);
export const serverLead = getFeatureColumn('serverLead');
for (let rank = 0; rank < serverRank.length; rank++) serverRank[rank] = -Math.log(3 + rank);

/** Returns the number of candidates before the first filler. */
function countNonFillers(scores, count) {
  for (let rank = Math.max(5, Math.floor(0.75 * count)); rank < count; rank++)
    if (scores[0] - scores[rank] > 1.5 * (scores[0] - scores[rank - 1])) return rank;
  return count;
}

/** Fills the server's columns. Returns the number of leading candidates that statistics count. */
export function computeServerFeatures(scores, count) {
  const statsCount = countNonFillers(scores, count);
  const { mean, sd, range } = computeSummaryStats(scores, statsCount);
  const inverseSd = 1 / sd;
  for (let rank = 0; rank < count; rank++) {
    const zScore = (scores[rank] - mean) * inverseSd;
    serverScore[rank] = zScore > 3 ? 3 : zScore < -3 ? -3 : zScore;
    serverLead[rank] = zScore > 3 ? Math.min(zScore - 3, 8) ** 2 / 8 : 0;
  }
  if (statsCount >= 10 && scores[0] - scores[1] > 0.75 * range) serverLead[0] = MAX_SERVER_LEAD;
  return statsCount;
}
