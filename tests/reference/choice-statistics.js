// What one choice stores (docs/ranking.md, "Choices").
import { computeLift } from './damping.js';
import { clamp, dot, roundHalfToEven, sum } from './math.js';
import { COEFFICIENT_NAMES, FEATURE_NAMES } from './model.js';

const CHOICE_SET_RANKS = 200;
const STEPS_PER_UNIT = 16;
const MAX_FEATURE = 127 / STEPS_PER_UNIT;

const roundToStep = (value) => roundHalfToEven(value * STEPS_PER_UNIT) / STEPS_PER_UNIT;

/** Whether an error of `errorBound` in `value` could change its rounded value. */
const isNearRoundingBoundary = (value, errorBound) =>
  roundToStep(value - errorBound) !== roundToStep(value + errorBound);

/** Returns the docs' g before rounding. `rows` holds each candidate's x. */
function computeGradient(rows, chosenIndex, theta) {
  const logits = rows.map((row) => dot(row, theta));
  const maxLogit = Math.max(...logits);
  const odds = logits.map((logit) => Math.exp(logit - maxLogit));
  const totalOdds = sum(odds);
  return rows[chosenIndex].map(
    (value, column) => value - sum(rows.map((row, index) => row[column] * odds[index])) / totalOdds,
  );
}

/**
 * Returns `{ gradient, target, lift, isDetermined }` for the choice at `chosenRank` of an impression, or
 * undefined if it is outside the choice set. `isDetermined` is false if an error of `errorBound` in
 * a feature could change a stored value.
 */
export function computeChoiceStatistics({ shown, coefficients, errorBound }, chosenRank) {
  const choiceSet = shown.slice(0, CHOICE_SET_RANKS).filter((item) => !item.isFixed);
  const chosenIndex = choiceSet.indexOf(shown[chosenRank]);
  if (chosenIndex < 0) return undefined;
  const theta = COEFFICIENT_NAMES.map((name) => coefficients[name]);
  const createRow = (item, featureError = 0) => [
    ...FEATURE_NAMES.map((name) =>
      clamp(roundToStep(item.features[name] + featureError), -MAX_FEATURE, MAX_FEATURE),
    ),
    -Math.log(1 + shown.indexOf(item)),
  ];
  const rows = choiceSet.map((item) => createRow(item));
  const exactGradient = computeGradient(rows, chosenIndex, theta);
  const gradient = exactGradient.map(roundToStep);
  const exactTarget = 1 + dot(gradient, theta);

  const alternativeGradients = choiceSet.flatMap((item, index) =>
    [-errorBound, errorBound]
      .map((featureError) => createRow(item, featureError))
      .filter((row) => row.some((value, column) => value !== rows[index][column]))
      .map((row) => computeGradient(rows.with(index, row), chosenIndex, theta)),
  );
  const isDetermined =
    ![...exactGradient, exactTarget].some((value) => isNearRoundingBoundary(value, 1e-5)) &&
    alternativeGradients.every((alternative) =>
      alternative.every((value, column) => roundToStep(value) === gradient[column]),
    );
  const lift = computeLift(chosenRank, shown[chosenRank].serverIndex);
  return { gradient, target: roundToStep(exactTarget), lift, isDetermined };
}
