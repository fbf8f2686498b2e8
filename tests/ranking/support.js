// Helpers for comparing the engine's rankings with the reference implementation.
import assert from 'node:assert/strict';
import { assertClose } from '../fixtures/assertions.js';
import { pickRandom, shuffleArray } from '../fixtures/synthetic.js';
import { sortBySlateIndex } from '../fixtures/trails.js';
import { countOccurrences } from '../reference/math.js';
import { mapNames } from '../reference/model.js';

/** These terms depend on no discrete decision. */
const CONTINUOUS_TERMS = ['serverRelevance', 'distance'];
const PERSONAL_TERMS = [
  'unexpectedness',
  'affinity',
  'withheld',
  'relevance',
  'utility',
  'contributions',
];
const ORDER_FIELDS = ['index', 'moved', 'placementRule'];

/** The engine quantises candidates to 16 bits, and standardising them amplifies that error. */
const TERM_TOLERANCE = 0.005;

const selectFields = (items, names) => items.map((item) => mapNames(names, (name) => item[name]));

/** Compares explanations with the reference's, and counts the cases that near ties cut short. */
export class ReferenceComparison {
  #caseCount = 0;
  /** The first near tie of each case that had one. */
  #nearTies = [];

  /**
   * Asserts that `actual` equals `expected` in everything that no near tie of the reference
   * affects. Returns whether that was the whole result.
   */
  assertMatches(actual, expected, context) {
    const assertFields = (getItems, names, tolerance) =>
      assertClose(
        selectFields(getItems(actual), names),
        selectFields(getItems(expected), names),
        tolerance,
        context,
      );
    assertFields(sortBySlateIndex, CONTINUOUS_TERMS, TERM_TOLERANCE);
    if (expected.nearTies.terms.length === 0) {
      assertClose({ weight: actual.weight }, { weight: expected.weight }, TERM_TOLERANCE, context);
      assertFields(sortBySlateIndex, PERSONAL_TERMS, TERM_TOLERANCE);
    }
    const [nearTie] = [...expected.nearTies.terms, ...expected.nearTies.order];
    if (nearTie) this.#nearTies.push(nearTie);
    else assertFields(({ items }) => items, ORDER_FIELDS, 0);
    this.#caseCount++;
    return !nearTie;
  }

  /** Asserts that at least `minFraction` of the cases were compared in full. */
  assertCoverage(testContext, minFraction) {
    const fullCount = this.#caseCount - this.#nearTies.length;
    const nearTieCounts = JSON.stringify(Object.fromEntries(countOccurrences(this.#nearTies)));
    const summary = `${fullCount} of ${this.#caseCount} cases compared in full; near ties: ${nearTieCounts}`;
    testContext.diagnostic(summary);
    assert.ok(fullCount / this.#caseCount >= minFraction, summary);
  }
}

/** Generates ranking options, each present with probability 0.25. */
export function generateFeedOptions(random, items) {
  const generateOption = (name, values) =>
    random() < 0.25 && { [name]: pickRandom(random, values) };
  return {
    ...generateOption('strength', [0, 0.5, 2]),
    ...generateOption('explore', [-1, -0.3, 0.3, 1]),
    ...generateOption('weight', [-1.5, 0, 0.25]),
    ...generateOption('diversityWindow', [1, 3]),
    ...generateOption('top', [0, 1, 4]),
    ...generateOption('keep', [1, 3]),
    ...generateOption('maxPerTopic', [1, 2]),
    ...generateOption('demoteConsumed', [true]),
    ...(random() < 0.25 && { after: shuffleArray(random, items).slice(0, 3) }),
  };
}

/** Pins random candidates, and removes the score from none, some or all of them. */
export function addPinsAndMissingScores(random, slate) {
  const missingScoreProbability = pickRandom(random, [0, 0, 0.1, 1]);
  return slate.map((item) => ({
    ...item,
    pinned: random() < 0.08,
    score: random() < missingScoreProbability ? undefined : item.score,
  }));
}
