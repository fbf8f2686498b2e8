// The factors that describe a user relative to a slate (docs/ranking.md, "Features" and "Constraints").
import { isInSpace } from '../distance.js';
import { computeStep } from '../math.js';
import { computeVarietySeeking, computeVarietySeries } from '../variety.js';
import { isConsumed } from './repeats.js';
import { isInStatistics } from './server.js';

const TOPIC_REPEAT_DEPTH = 16;
const THRESHOLD_TOLERANCE = 1e-4;

export const NEUTRAL_FACTORS = {
  leaning: 0,
  loyalty: 0,
  sign: 1,
  seeker: 0,
  varietySpread: 0,
  dampingExemption: 0,
};

function neverRepeatsTopic({ history, nearTies }, { candidates, consumptions, computeCosine }) {
  const latestItems = consumptions.slice(0, TOPIC_REPEAT_DEPTH);
  const maxCandidateCosine = Math.max(
    ...candidates
      .filter((item) => isInStatistics(item) && !isConsumed(item, history))
      .flatMap((item) => latestItems.map((other) => computeCosine(item, other))),
  );
  const maxHistoryCosine = Math.max(
    ...latestItems.flatMap((item, index) =>
      latestItems.slice(0, index).map((other) => computeCosine(item, other)),
    ),
  );
  const margin = Math.min(maxCandidateCosine - 0.5, 0.6 * maxCandidateCosine - maxHistoryCosine);
  return nearTies.isGreater('sign', margin, 0, THRESHOLD_TOLERANCE);
}

/** `group` holds the candidates of one feature space, and the statistics of their v. */
export function computeUserFactors(request, group) {
  const { history, variety, nearTies } = request;
  const { space, varietyStats } = group;
  const pairCount = history.filter((item) => isInSpace(item, space)).length - 1;
  const series = computeVarietySeries(history, space, variety);
  const seeking = computeVarietySeeking(series, variety);

  if (seeking === null || varietyStats.range === 0) return NEUTRAL_FACTORS;
  const { mean, sd } = variety.calibration ?? varietyStats;
  const leaning = (seeking - mean) / sd;
  const varietySpread = 1 - (varietyStats.min / varietyStats.mean) ** 2;
  if (variety.calibration) return { ...NEUTRAL_FACTORS, leaning, varietySpread };

  const familiarity = (mean - seeking) / (mean - varietyStats.min);
  const loyalty = computeStep(familiarity, 0.5, 0.8) * computeStep(pairCount, 4, 14);
  const reversal = computeStep(pairCount, 4, 7);
  const isReversed =
    reversal > 0 &&
    nearTies.isGreater('sign', leaning, -1, THRESHOLD_TOLERANCE) &&
    neverRepeatsTopic(request, group);
  const seekingRatio = seeking / varietyStats.max + (space === 'embedding' ? 0.05 : 0);
  const highestVariety = Math.max(...series.slice(-64).map(({ value }) => value));
  const closeness = computeStep(
    (varietyStats.max - highestVariety) / varietyStats.range,
    0.15,
    0.3,
  );
  const exclusivity = closeness + (1 - closeness) * computeStep(familiarity, 0.85, 0.95);
  return {
    leaning,
    loyalty,
    sign: isReversed ? 1 - 2 * reversal : 1,
    seeker: computeStep(seekingRatio, 0.8, 0.85) * computeStep(leaning, -1.2, -0.7) * (1 - loyalty),
    varietySpread,
    dampingExemption:
      exclusivity * computeStep(familiarity, 0.55, 0.75) * computeStep(pairCount, 4, 10),
  };
}
