// The model as Li and Tuzhilin's eq. 3 (docs/ranking.md, "The weight and the affinity").
import { computeDamping, computeDampingFactor, computeRepeatDampingFactor } from './damping.js';
import { computeHistoryFeatures } from './features/history.js';
import { computeRepeatTerms } from './features/repeats.js';
import { MAX_SERVER_LEAD, computeServerFeatures, isInStatistics } from './features/server.js';
import { findFloor } from './floor.js';
import { clamp, computeSummaryStats, mean, norm, sum } from './math.js';
import {
  FEATURE_NAMES,
  HISTORY_FEATURES,
  REPEAT_FEATURES,
  SERVER_FEATURES,
  mapNames,
  resolvePriors,
} from './model.js';
import { NearTieLog, getFeatureErrorBound } from './near-ties.js';
import { computePosterior } from './posterior.js';
import { computeUnexpectedness } from './unexpectedness.js';
import { addUtilities } from './withholding.js';

const AGGREGATIONS = {
  multiply: (weight, unexpectedness) => weight * unexpectedness,
  exponential: (weight, unexpectedness) => Math.expm1(weight) * unexpectedness,
  power: (weight, unexpectedness) => 2 * ((1 + unexpectedness / 2) ** weight - 1),
};

const MIN_SERVER_COEFFICIENTS = {
  serverRank: 0.05,
  serverScore: 0,
  serverLead: 0,
  serverLogit: 0.05,
};
const MAX_WEIGHT = 100;
const MIN_SERVER_SPAN = 0.02;
/** The engine's features have single precision. */
const SERVER_TERM_ERROR_BOUND = 1e-6;

const sumTerms = (names, coefficients, { features }) =>
  sum(names.map((name) => coefficients[name] * features[name]));

/** Adds the features to each candidate. Of the ranking options, only `scoreType` affects them. */
export function computeFeatures(request) {
  const nearTies = new NearTieLog();
  const serverRows = computeServerFeatures(request);
  const { rows: historyRows, factors } = computeHistoryFeatures({ ...request, nearTies });
  const varietyTerms = computeUnexpectedness(request, 'variety').items;
  const isComparable = varietyTerms.map(({ distance }) => distance !== null);
  const repeatTerms = computeRepeatTerms(request, isComparable);
  const items = request.slate.map((item, index) => ({
    ...item,
    isComparable: isComparable[index],
    distance: varietyTerms[index].distance,
    scaledVariety: varietyTerms[index].unexpectedness,
    features: {
      ...serverRows[index],
      ...(serverRows[index].serverLead === MAX_SERVER_LEAD
        ? mapNames(HISTORY_FEATURES, () => 0)
        : historyRows[index]),
      ...repeatTerms[index].features,
    },
    getWithheldShare: repeatTerms[index].getWithheldShare,
  }));
  return { items, factors, nearTies: nearTies.decisions };
}

/** Returns each feature's coefficient once the constraints are applied. */
function constrainCoefficients(priors, { coefficients, trust }, isPersonal) {
  return mapNames(FEATURE_NAMES, (name) => {
    if (HISTORY_FEATURES.includes(name)) return trust * coefficients[name];
    if (REPEAT_FEATURES.includes(name)) return coefficients[name];
    const value = isPersonal ? coefficients[name] : priors[name].mean;
    return Math.max(MIN_SERVER_COEFFICIENTS[name], value);
  });
}

/** Returns the `unit` of all terms, and the `centres` of the server features. */
function computeServerScale(movableItems, coefficients) {
  const terms = movableItems.map((item) => sumTerms(SERVER_FEATURES, coefficients, item));
  const { range } = computeSummaryStats(terms);
  const centres = mapNames(SERVER_FEATURES, (name) => {
    const { min, max } = computeSummaryStats(movableItems.map((item) => item.features[name]));
    return (min + max) / 2;
  });
  return { unit: range > 0 ? 2 / Math.max(range, MIN_SERVER_SPAN) : 1, centres };
}

/** Returns the least-squares slope of the history terms on u. */
function computeSlope(items, coefficients, varietyStats) {
  if (varietyStats.range === 0) return 0;
  const products = items.map(
    (item) =>
      sumTerms(HISTORY_FEATURES, coefficients, item) * (item.scaledVariety - varietyStats.mean),
  );
  return mean(products) / varietyStats.sd ** 2;
}

/** Returns the `weight` at strength 1, and the items with `serverRelevance` and `affinity`. */
function computePersonalTerms(
  request,
  featureSet,
  { priors, coefficients, trust, damping },
  nearTies,
) {
  const { options, variety } = request;
  const hasPersonalTerms = (item) => !item.isFixed && item.isComparable;
  const { seeker } = featureSet.factors;
  const movableItems = featureSet.items.filter((item) => !item.isFixed);
  const comparableItems = movableItems.filter(isInStatistics).filter(hasPersonalTerms);
  const { unit, centres } = computeServerScale(movableItems, coefficients);
  const varietyStats = computeSummaryStats(comparableItems.map((item) => item.scaledVariety));
  const slope = computeSlope(comparableItems, coefficients, varietyStats);

  const items = featureSet.items.map((item) => {
    const repeatFactor = computeRepeatDampingFactor(damping, item.features);
    const residual =
      sumTerms(HISTORY_FEATURES, coefficients, item) +
      repeatFactor * sumTerms(REPEAT_FEATURES, coefficients, item) -
      slope * (item.scaledVariety - varietyStats.mean);
    const serverContributions = mapNames(SERVER_FEATURES, (name) =>
      item.isFixed ? 0 : unit * coefficients[name] * (item.features[name] - centres[name]),
    );
    return {
      ...item,
      repeatFactor,
      withheldShare: item.getWithheldShare(priors),
      serverContributions,
      serverRelevance: sum(Object.values(serverContributions)),
      affinity: hasPersonalTerms(item) ? options.affinity * unit * residual : 0,
    };
  });

  const historyCoefficients = HISTORY_FEATURES.map((name) => coefficients[name]);
  const errorBound =
    getFeatureErrorBound(request) *
    unit *
    Math.max(1, options.affinity) *
    norm(historyCoefficients);

  let weight = unit * slope;
  if (variety.calibration) {
    const omittedMeans = mapNames(HISTORY_FEATURES, (name) =>
      name === 'varietySeeking' ? 0 : trust * priors[name].mean,
    );
    weight -= unit * computeSlope(comparableItems, omittedMeans, varietyStats);
  }
  if (seeker * trust > 0) {
    const logitPerSd = unit / varietyStats.sd;
    const floor = findFloor(
      items.filter(isInStatistics).filter(hasPersonalTerms),
      weight,
      2 * logitPerSd,
      {
        nearTies,
        errorBound,
      },
    );
    weight += seeker * trust * (floor - weight + 0.07 * logitPerSd);
  }
  return { weight, items, unit, errorBound };
}

function computeContributions(item, coefficients, unit, deviceScale) {
  const scale = item.distance === null ? 0 : deviceScale * unit;
  const contributions = mapNames(
    FEATURE_NAMES,
    (name) =>
      item.serverContributions[name] ??
      scale *
        (REPEAT_FEATURES.includes(name) ? item.repeatFactor : 1) *
        coefficients[name] *
        item.features[name],
  );
  contributions.withheld = -item.withheld;
  contributions.unexpectedness += item.utility - sum(Object.values(contributions));
  return contributions;
}

/**
 * Returns the `weight`, each candidate's terms in input order, the user's `coefficients`, an
 * `errorBound` for the engine's utilities, and the `nearTies` that the terms depend on.
 * `featureSet` is from `computeFeatures`, and `unexpectedness` from `computeUnexpectedness`.
 */
export function computeUtilities(request, featureSet, unexpectedness) {
  const { options, history } = request;
  const nearTies = new NearTieLog();
  const priors = resolvePriors(options.model ?? request.model);
  const posterior = computePosterior(
    priors,
    history.flatMap((item) => item.choice ?? []),
  );
  const hasFixedWeight = options.weight !== undefined && options.strength > 0;
  const strength = hasFixedWeight ? 0 : options.strength;
  const { varietySpread, dampingExemption } = featureSet.factors;
  const damping = computeDamping(history, posterior.coefficients.positionBias, varietySpread);
  const trust = posterior.trust * computeDampingFactor(damping, dampingExemption);
  const coefficients = constrainCoefficients(priors, { ...posterior, trust }, strength > 0);
  const personal = computePersonalTerms(
    request,
    featureSet,
    { priors, coefficients, trust, damping },
    nearTies,
  );

  const personalWeight = clamp(strength * personal.weight, -MAX_WEIGHT, MAX_WEIGHT);
  const weight = (hasFixedWeight ? options.weight : personalWeight) + options.explore;
  const terms = personal.items.map((item, index) => {
    const affinity = unexpectedness.items[index].distance === null ? 0 : strength * item.affinity;
    return { ...item, ...unexpectedness.items[index], affinity };
  });
  const aggregate = AGGREGATIONS[options.aggregation];
  const items = addUtilities(
    terms,
    (item) => item.affinity + aggregate(weight, item.unexpectedness),
  );
  for (const item of items) {
    item.relevance = item.serverRelevance + item.affinity - item.withheld;
    const deviceScale = strength * options.affinity;
    item.contributions = computeContributions(item, coefficients, personal.unit, deviceScale);
  }
  const aggregationSlope = Math.abs(aggregate(weight, 1) - aggregate(weight, -1));
  return {
    weight,
    items,
    coefficients: posterior.coefficients,
    errorBound:
      SERVER_TERM_ERROR_BOUND +
      strength * personal.errorBound +
      aggregationSlope * unexpectedness.errorBound,
    nearTies: [
      ...unexpectedness.nearTies,
      ...(strength > 0 ? [...featureSet.nearTies, ...nearTies.decisions] : []),
    ],
  };
}
