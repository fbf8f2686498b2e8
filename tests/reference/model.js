// The coefficients' names and priors (docs/ranking.md, "The model").
import { readFileSync } from 'node:fs';

export const SERVER_FEATURES = ['serverRank', 'serverScore', 'serverLead', 'serverLogit'];
export const HISTORY_FEATURES = [
  'unexpectedness',
  'varietySeeking',
  'loyalty',
  'sessionCloseness',
  'sessionDirection',
  'recentCloseness',
  'interestSimilarity',
  'typicality',
];
export const REPEAT_FEATURES = ['repeatCount', 'repeatOdds'];
export const FEATURE_NAMES = [...SERVER_FEATURES, ...HISTORY_FEATURES, ...REPEAT_FEATURES];
export const COEFFICIENT_NAMES = [...FEATURE_NAMES, 'positionBias'];

/** Returns an object with `getValue(name, index)` for each of `names`. */
export function mapNames(names, getValue) {
  const values = {};
  names.forEach((name, index) => (values[name] = getValue(name, index)));
  return values;
}

/** The default model is generated data, so it is parsed from the generated file. */
function readDefaultModel() {
  const url = new URL('../../src/ranking/model/default_model.rs', import.meta.url);
  const source = readFileSync(url, 'utf8').replaceAll(/\/\/.*/g, '');
  const [means, variances] = ['means', 'variances'].map((field) => {
    const [, list] = source.match(new RegExp(`${field}: \\[([^\\]]*)\\]`));
    const values = list.match(/[^,\s]+/g).map(Number);
    if (values.length !== COEFFICIENT_NAMES.length || !values.every(Number.isFinite))
      throw new Error(`${field} must be ${COEFFICIENT_NAMES.length} numbers, got ${list}`);
    return values;
  });
  const coefficients = mapNames(COEFFICIENT_NAMES, (_, index) => ({
    mean: means[index],
    variance: variances[index],
  }));
  return { sidetrailModel: 1, coefficients };
}

export const DEFAULT_MODEL = readDefaultModel();

/** Returns `{ mean, variance }` by name. What `model` leaves out is the default model's. */
export const resolvePriors = (model) =>
  mapNames(COEFFICIENT_NAMES, (name) => ({
    ...DEFAULT_MODEL.coefficients[name],
    ...model?.coefficients?.[name],
  }));
