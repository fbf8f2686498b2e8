// No feedback loop (docs/ranking.md, "Constraints").
import { computeStep, roundHalfToEven, sum } from './math.js';

const LIFT_STEPS = 60;
const LIFT_DEPTH = 64;

/** Returns how much more exposure a chosen item had than the server's order would have given it. */
export function computeLift(displayedRank, serverRank) {
  const lift = LIFT_STEPS / (1 + displayedRank) - LIFT_STEPS / (1 + serverRank);
  return roundHalfToEven(lift) / LIFT_STEPS;
}

/** `varietySpread` is the docs' 1 − (lowest v / mean v)². */
export function computeDamping(history, positionBias, varietySpread) {
  const lifts = history.slice(-LIFT_DEPTH).map((item) => item.choice?.lift ?? 0);
  const meanLift = sum(lifts) / (lifts.length + 8);
  const loopGain = 10 * Math.max(0, meanLift) * Math.max(0, positionBias) * (1 + 9 * varietySpread);
  return 1 / (1 + loopGain ** 4);
}

/** Returns the factor on a term, of which the share `exemption`, the docs' e, is not damped. */
export const computeDampingFactor = (damping, exemption) => damping + (1 - damping) * exemption;

export const computeRepeatDampingFactor = (damping, { repeatCount }) =>
  computeDampingFactor(damping, computeStep(repeatCount, 1.4, 2.2));
