// The history features. One pass over the cosines gives the product variety and the similarities.
import {
  computeStep,
  computeSummaryStats,
  createColumn,
  identity,
  scaleToSignedUnit,
} from './column.js';
import { SERVER_FEATURE_COUNT, features } from './feature-columns.js';
import { LATEST_COUNT, SESSION_HALF_LIFE_MS, STRIDE } from './feature-space.js';
import { MAX_SERVER_LEAD, serverLead } from './server-features.js';

const CENTRED_NORM_OFFSET = 0.02;

const historyFeatures = features.slice(SERVER_FEATURE_COUNT);
const [
  unexpectedness,
  varietySeeking,
  loyaltyFeature,
  sessionCloseness,
  sessionDirection,
  recentCloseness,
  interestSimilarity,
  typicality,
] = historyFeatures;
const productVarieties = createColumn();
/** The product varieties scaled to [-1, 1]. */
export const variety = createColumn();
/** For each of the latest rows b and the slate's mean m: b · m − m · m, and 1 / |b − m|. */
const [rowOffsets, rowInverseNorms] = [0, 1].map(() => new Float64Array(LATEST_COUNT + 4));

/** Fills `typicality` with a · m, and the columns of the latest rows. Returns m · m. */
function centreOnSlate({ slate, table }, { rows, latestCount }, count, statsCount) {
  const slateMean = slate.computeMean(statsCount);
  slate.computeDotProducts(slateMean, identity, count, typicality);
  table.computeDotProducts(slateMean, rows, latestCount, rowOffsets);
  const squaredMeanNorm = computeSummaryStats(typicality, statsCount).mean;
  for (let row = 0; row < latestCount; row++) {
    rowInverseNorms[row] =
      1 / Math.sqrt(1 - 2 * rowOffsets[row] + squaredMeanNorm + CENTRED_NORM_OFFSET);
    rowOffsets[row] -= squaredMeanNorm;
  }
  return squaredMeanNorm;
}

function sumDistances(values, offset, { weights, count }, hasDistances) {
  let sum = 0;
  if (hasDistances)
    for (let row = 0; row < count; row++) sum += weights[row] * values[offset + row];
  else {
    for (let row = 0; row < count; row++)
      sum += weights[row] * Math.sqrt(Math.abs(2 - 2 * values[offset + row]));
  }
  return sum;
}

/**
 * Writes the weighted sums of one candidate's similarities. Constant factors are omitted, because
 * the z-score cancels them. Returns the highest cosine that `sign` considers.
 */
function sumSimilarities(cosines, offset, profile, index, squaredMeanNorm) {
  const { latestCount, signCount, sessionWeights, recencyWeights, interestWeights } = profile;
  const meanDot = typicality[index];
  // prettier-ignore
  let sessionSum = 0, directionSum = 0, recentSum = 0, interestSum = 0, maxCosine = -1;
  for (let row = 0; row < latestCount; row++) {
    const cosine = cosines[offset + row];
    const centred = (cosine - meanDot - rowOffsets[row]) * rowInverseNorms[row];
    // Twice the square of the positive part, without a branch to mispredict.
    const closeness = centred * (centred + Math.abs(centred));
    sessionSum += sessionWeights[row] * closeness;
    directionSum += sessionWeights[row] * centred;
    recentSum += recencyWeights[row] * closeness;
    interestSum += interestWeights[row] * cosine;
  }
  if (profile.maxPairCosine <= 0.6) {
    for (let row = 0; row < signCount; row++)
      if (cosines[offset + row] > maxCosine) maxCosine = cosines[offset + row];
  }
  const inverseSquaredNorm = 1 / (1 - 2 * meanDot + squaredMeanNorm + CENTRED_NORM_OFFSET);
  sessionCloseness[index] = sessionSum * inverseSquaredNorm;
  sessionDirection[index] = directionSum * Math.sqrt(inverseSquaredNorm);
  recentCloseness[index] = recentSum * inverseSquaredNorm;
  interestSimilarity[index] = interestSum;
  return maxCosine;
}

/** Fills the columns with unscaled values. Returns the highest cosine that `sign` considers. */
function compareWithHistory(space, profile, count, statsCount, squaredMeanNorm) {
  const { distances: values, slate, table } = space;

  let maxCosine = -1;
  for (let first = 0; first < count; first += 3) {
    const lanes = Math.min(3, count - first);
    const hasDistances = space.computeBlockDistances(
      slate,
      first,
      lanes,
      profile.rows,
      profile.count,
    );
    for (let lane = 0; lane < lanes; lane++)
      productVarieties[first + lane] = sumDistances(values, lane * STRIDE, profile, hasDistances);
    if (space.distance === 'cosine') {
      // 1 − x is its own inverse.
      for (let lane = 0; lane < lanes; lane++)
        space.convertCosines(lane * STRIDE, profile.latestCount);
    } else if (hasDistances)
      table.computeBlockCosines(slate, first, profile.rows, profile.latestCount, values);
    for (let lane = 0; lane < lanes; lane++) {
      const cosine = sumSimilarities(values, lane * STRIDE, profile, first + lane, squaredMeanNorm);
      if (cosine > maxCosine && first + lane < statsCount) maxCosine = cosine;
    }
  }
  return maxCosine;
}

/** Replaces `column` with its z-scores times `factor`. */
function standardizeColumn(column, count, statsCount, factor, minSd = 0) {
  const { mean, sd, range } = computeSummaryStats(column, statsCount);
  const scale = range > 1e-9 ? factor / Math.max(sd, minSd) : 0;
  for (let index = 0; index < count; index++) column[index] = (column[index] - mean) * scale;
}

/** Fills `variety` and the history features. Returns the `seeker` factor of the floor. */
export function computeHistoryFeatures(space, count, statsCount, now) {
  const pairCount = space.rows.length - space.firstRetained - 1;
  if (pairCount < 1) {
    for (const column of [variety, ...historyFeatures]) column.fill(0, 0, count);
    return 0;
  }
  const profile = space.getRecentProfile();
  const squaredMeanNorm = centreOnSlate(space, profile, count, statsCount);
  const maxCosine = compareWithHistory(space, profile, count, statsCount, squaredMeanNorm);
  const { mean, sd, min, max, range } = scaleToSignedUnit(
    productVarieties,
    count,
    statsCount,
    variety,
  );

  const seeking = space.getVarietySeeking();
  const leaning = (seeking - mean) / sd;
  const loyalty =
    computeStep((mean - seeking) / (mean - min), 0.5, 0.8) * computeStep(pairCount, 4, 14);
  const neverRepeats = leaning > -1 && maxCosine > 0.5 && profile.maxPairCosine <= 0.6 * maxCosine;
  const sign = neverRepeats ? 1 - 2 * computeStep(pairCount, 4, 7) : 1;
  const contrast = computeStep(range / max, 0, 0.02);
  const confidence = (contrast * profile.consumptions) / (profile.consumptions + 5);
  const sessionWeight =
    profile.totalSessionWeight * 2 ** ((space.times.at(-1) - now) / SESSION_HALF_LIFE_MS);
  const session = (contrast * sessionWeight) / (sessionWeight + 0.3);

  const seekingFactor = Math.tanh(leaning);
  const loyaltyScale = (-2 * contrast * loyalty) / range;
  const varietyScale = confidence / sd;
  for (let index = 0; index < count; index++) {
    const scaledZScore = (productVarieties[index] - mean) * varietyScale;
    unexpectedness[index] = scaledZScore * sign;
    varietySeeking[index] = scaledZScore * seekingFactor;
    loyaltyFeature[index] = (productVarieties[index] - mean) * loyaltyScale;
  }
  standardizeColumn(sessionCloseness, count, statsCount, session * sign);
  if (space.isEmbedded) standardizeColumn(sessionDirection, count, statsCount, session * sign);
  else sessionDirection.fill(0, 0, count);
  standardizeColumn(recentCloseness, count, statsCount, confidence * sign);
  standardizeColumn(interestSimilarity, count, statsCount, confidence * sign);
  standardizeColumn(typicality, count, statsCount, confidence, 0.03 * (1.02 - squaredMeanNorm));

  for (let index = 0; serverLead[index] === MAX_SERVER_LEAD; index++)
    for (const column of historyFeatures) column[index] = 0;

  const seekingRatio = seeking / max + (space.isEmbedded ? 0.05 : 0);
  return computeStep(seekingRatio, 0.8, 0.85) * computeStep(leaning, -1.2, -0.7) * (1 - loyalty);
}
