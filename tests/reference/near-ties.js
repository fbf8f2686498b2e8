// The engine computes with quantised vectors, so a discrete decision whose margin is below that
// error may go either way. The reference lists such decisions, and tests skip what depends on them.

/** A difference up to this value is double-precision error: the exact values are equal. */
export const EXACT_TIE_TOLERANCE = 1e-10;

export class NearTieLog {
  /** The names of the decisions whose margin was within tolerance. */
  decisions = [];

  /** Lists `decision` if `margin` is within `tolerance` of 0. */
  checkMargin(decision, margin, tolerance) {
    if (Math.abs(margin) <= tolerance) this.decisions.push(decision);
  }

  /** Like `checkMargin`, for a decision that has a documented rule for exact ties. */
  checkNonZeroMargin(decision, margin, tolerance) {
    if (Math.abs(margin) > EXACT_TIE_TOLERANCE) this.checkMargin(decision, margin, tolerance);
  }

  /** Lists a column of distances or cosines whose range may count as rounding error. */
  checkColumnRange({ min, max }, space, { distance, errorGain = 1 }) {
    // A Manhattan distance adds up the errors of all axes.
    const embeddingTolerance = Math.max(distance === 'manhattan' ? 0.05 : 0.015, 0.015 * max);
    const tolerance = space === 'embedding' ? embeddingTolerance : 1e-4;
    this.checkNonZeroMargin('rounding range', max - min, errorGain * tolerance);
  }

  /** Returns `value > threshold`, and lists `decision` if they are within `tolerance`. */
  isGreater(decision, value, threshold, tolerance) {
    this.checkMargin(decision, value - threshold, tolerance);
    return value > threshold;
  }
}

/** A bound on the engine's error in a feature, from 16-bit or single precision. */
export const getFeatureErrorBound = ({ slate }) =>
  slate.some((item) => item.embedding.length > 0) ? 1.5e-4 : 2e-5;
