// Property-based tests: invariants of every ranking, for any options.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { assertClose, assertPermutation } from '../fixtures/assertions.js';
import { generateModel } from '../fixtures/models.js';
import {
  AGGREGATIONS,
  CATALOGUE_KINDS,
  DIVERSIFIERS,
  UNEXPECTEDNESS_METHODS,
  VARIETY_OPTION_VALUES,
  generateCatalogue,
  generateHistory,
  generateScoredSlate,
  shuffleArray,
} from '../fixtures/synthetic.js';
import { getIds, openTrail, recordEvents } from '../fixtures/trails.js';
import { sum } from '../reference/math.js';
import { FEATURE_NAMES } from '../reference/model.js';
import { createSeededRandom } from '../support/random.js';

const arbitraryOneOf = (values) => fc.constantFrom(...values);
const arbitraryInRange = (min, max) =>
  fc.integer({ min: min * 20, max: max * 20 }).map((step) => step / 20);
const arbitraryPartial = (fields) => fc.record(fields, { requiredKeys: [] });

const utilityOptionFields = {
  strength: arbitraryInRange(0, 10),
  explore: arbitraryInRange(-1, 1),
  affinity: arbitraryInRange(0, 10),
  weight: fc.oneof(fc.constant(undefined), arbitraryInRange(-2, 2), arbitraryOneOf([-100, 100])),
  unexpectedness: arbitraryOneOf(UNEXPECTEDNESS_METHODS),
  bandwidth: arbitraryInRange(0, 2),
  unimodal: fc.boolean(),
  preferredDistance: arbitraryInRange(0, 1),
  aggregation: arbitraryOneOf(AGGREGATIONS),
  keep: fc.nat(5),
  model: fc.nat().map((seed) => generateModel(createSeededRandom(seed))),
};
const diversityOptionFields = {
  ...utilityOptionFields,
  diversity: arbitraryInRange(0, 1),
  diversifier: arbitraryOneOf(DIVERSIFIERS),
  diversityWindow: fc.integer({ min: 1, max: 12 }),
  top: fc.nat(50),
};
const anyOptions = arbitraryPartial({
  ...diversityOptionFields,
  key: fc.constant('shelf'),
  maxPerTopic: fc.integer({ min: 1, max: 4 }),
  demoteConsumed: fc.boolean(),
  demoteIgnored: fc.integer({ min: 1, max: 3 }),
});

const varietyOptions = arbitraryPartial({
  ...Object.fromEntries(
    Object.entries(VARIETY_OPTION_VALUES).map(([name, values]) => [name, arbitraryOneOf(values)]),
  ),
  halfLifeDays: arbitraryOneOf([0.001, 1, 36_500]),
  depth: arbitraryOneOf([1, 7]),
  calibration: fc.record({ mean: arbitraryInRange(0, 2), sd: arbitraryInRange(0.05, 1) }),
});

const scenarioParameters = fc.record({
  seed: fc.nat(),
  kind: arbitraryOneOf(CATALOGUE_KINDS),
  dimensions: arbitraryOneOf([1, 2, 7, 8, 33]),
  consumptionCount: fc.nat(50),
  favouriteProbability: arbitraryInRange(0, 1),
  candidateCount: fc.nat(40),
  scoreKind: arbitraryOneOf(['distinct', 'tied', 'none']),
  pinnedIndices: fc.array(fc.nat(40), { maxLength: 4 }),
  variety: varietyOptions,
});

function buildScenario({
  seed,
  consumptionCount,
  favouriteProbability,
  candidateCount,
  scoreKind,
  pinnedIndices,
  ...parameters
}) {
  const random = createSeededRandom(seed);
  const items = generateCatalogue(random, parameters);
  const history = generateHistory(random, items, consumptionCount, favouriteProbability);
  const slate = generateScoredSlate(random, items, candidateCount).map((item, index) => ({
    ...item,
    score: { distinct: Math.round(item.score * 2 ** 20), tied: Math.round(item.score) }[scoreKind],
    pinned: pinnedIndices.includes(index),
  }));
  return { random, items, history, slate, settings: { variety: parameters.variety } };
}

/**
 * Declares a test that calls `property(scenario, ...values)` for random scenarios (a trail with a
 * history, and a slate) and one value from each of `arbitraries`.
 */
function testInvariant(testName, arbitraries, property) {
  const asyncProperty = fc.asyncProperty(
    scenarioParameters,
    ...arbitraries,
    async (parameters, ...generatedValues) => {
      const scenario = buildScenario(parameters);
      const { trail } = await openTrail(scenario.settings, scenario.history);
      await property({ trail, ...scenario }, ...generatedValues);
      await trail.close();
    },
  );
  test(testName, () => fc.assert(asyncProperty, { seed: 1, numRuns: 600 }));
}

testInvariant(
  'the result is a permutation, and the input is not modified',
  [anyOptions],
  (scenario, options) => {
    const { trail, slate } = scenario;
    const before = structuredClone([slate, options]);
    assertPermutation(trail.rerank(slate, options), slate);
    assert.deepEqual(structuredClone([slate, options]), before);
  },
);

const anyValue = fc.oneof(
  fc.anything({ withTypedArray: true, withBigInt: true, withDate: true }),
  fc.double(),
);
const corruptions = fc.array(
  fc.tuple(fc.nat(40), arbitraryOneOf(['id', 'topics', 'embedding', 'score', '']), anyValue),
);

testInvariant(
  'a slate with corrupt candidates still gives a permutation',
  [anyOptions, corruptions],
  (scenario, options, edits) => {
    const { trail, slate } = scenario;
    for (const [index, field, value] of edits) {
      if (index < slate.length) slate[index] = field ? { ...slate[index], [field]: value } : value;
    }
    assertPermutation(trail.rerank(slate, options), slate);
    assert.equal(trail.status.engine, 'simd');
  },
);

testInvariant(
  'pinned and kept candidates keep their index',
  [anyOptions],
  ({ trail, slate }, options) => {
    const ranked = trail.rerank(slate, options);
    slate.forEach((item, index) => {
      if (item.pinned || index < options.keep) assert.equal(ranked[index], item);
    });
  },
);

const scaleAndOffset = [
  arbitraryOneOf([1e-300, 1e-9, 0.02, 1, 3.7, 1e290]),
  arbitraryOneOf([0, 0.3, -1e7, 1e9]),
];

testInvariant(
  'a positive affine transformation of the scores does not change the order',
  [anyOptions, ...scaleAndOffset],
  (scenario, options, scale, offset) => {
    const { trail, slate } = scenario;
    const rescaled = slate.map((item) => ({
      ...item,
      score: item.score === undefined ? undefined : scale * (item.score + offset),
    }));
    assert.deepEqual(
      getIds(trail.explain(rescaled, options).items),
      getIds(trail.explain(slate, options).items),
    );
  },
);

testInvariant(
  'a candidate without topics or an embedding keeps its server rank',
  [arbitraryPartial(diversityOptionFields)],
  (scenario, options) => {
    const { trail, slate, settings } = scenario;
    // Binary distance compares ids, so every candidate would be comparable.
    if (settings.variety.distance === 'binary')
      trail.configure({ variety: { distance: 'feature' } });
    slate.splice(slate.length >> 1, 0, { id: 'unknown', score: slate[0]?.score });
    const findUnknownRank = (overrides) =>
      getIds(trail.explain(slate, overrides).items).indexOf('unknown');
    const serverRank = findUnknownRank({ strength: 0, keep: options.keep });
    assert.notEqual(serverRank, -1);
    assert.equal(findUnknownRank(options), serverRank);
  },
);

testInvariant('strength 0 gives a stable sort by descending score', [], ({ trail, slate }) => {
  const movable = slate.filter((item) => !item.pinned).sort((a, b) => b.score - a.score || 0);
  const expected = slate.map((item) => (item.pinned ? item : movable.shift()));
  assert.deepEqual(getIds(trail.rerank(slate, { strength: 0 })), getIds(expected));
});

testInvariant(
  'the order depends on the history and slate, not on the order of recording and configuring',
  [anyOptions],
  async (scenario, options) => {
    const { trail, slate, history, items, random, settings } = scenario;
    const { trail: otherTrail } = await openTrail();
    const times = [...new Set(history.map(({ time }) => time))];
    for (const eventTime of shuffleArray(random, times)) {
      recordEvents(
        otherTrail,
        history.filter(({ time }) => time === eventTime),
      );
      otherTrail.rerank(generateScoredSlate(random, items, 9), {
        ...options,
        key: undefined,
        learn: false,
      });
      if (random() < 0.2) otherTrail.configure(settings);
    }
    otherTrail.configure(settings);
    for (const clickedItem of [...slate.slice(0, 3), items[0]]) {
      assert.deepEqual(
        getIds(otherTrail.rerank(slate, options)),
        getIds(trail.rerank(slate, options)),
      );
      trail.record(clickedItem);
      otherTrail.record(clickedItem);
    }
    await otherTrail.close();
  },
);

testInvariant(
  'explain, rerank and a repeated rerank give the same order',
  [anyOptions],
  (scenario, options) => {
    const { trail, slate } = scenario;
    const explained = getIds(trail.explain(slate, options).items);
    for (const render of [1, 2])
      assert.deepEqual(getIds(trail.rerank(slate, options)), explained, `render ${render}`);
  },
);

testInvariant(
  'every term is finite, and the scaled terms are in [-1, 1]',
  [anyOptions],
  (scenario, options) => {
    const { weight, items } = scenario.trail.explain(scenario.slate, options);
    assert.equal(items.length, scenario.slate.length);
    for (const { relevance, serverRelevance, unexpectedness, utility, distance } of items) {
      assert.ok([weight, relevance, utility, distance ?? 0].every(Number.isFinite));
      assert.ok(Math.abs(serverRelevance) <= 1 && Math.abs(unexpectedness) <= 1);
    }
  },
);

testInvariant(
  'utility is relevance + weight × unexpectedness, and determines the order',
  [arbitraryPartial(utilityOptionFields)],
  (scenario, overrides) => {
    const { trail, slate } = scenario;
    const { weight, items } = trail.explain(slate, {
      ...overrides,
      aggregation: 'multiply',
      keep: 0,
    });
    assert.equal(items.length, slate.length);
    for (const item of items)
      assertClose(item.utility, item.relevance + weight * item.unexpectedness, 1e-9);
    const movable = items.filter((item) => item.distance !== null && !slate[item.index].pinned);
    movable
      .slice(1)
      .forEach((item, rank) => assert.ok(item.utility <= movable[rank].utility + 1e-9));
  },
);

testInvariant(
  'contributions name every feature and sum to utility, also after choices',
  [anyOptions, arbitraryOneOf(['unknown', 'logit']), fc.nat(3)],
  ({ trail, slate }, overrides, scoreType, choiceCount) => {
    const options = { ...overrides, scoreType };
    trail.rerank(slate, options).slice(0, choiceCount).forEach(trail.record);
    const { items } = trail.explain(slate, options);
    assert.equal(items.length, slate.length);
    for (const { contributions, utility, withheld } of items) {
      const values = Object.values(contributions);
      assert.deepEqual(Object.keys(contributions), [...FEATURE_NAMES, 'withheld']);
      // With an extreme weight, terms near 1e43 cancel.
      const magnitude = Math.max(1, ...values.map(Math.abs));
      assertClose(sum(values) / magnitude, utility / magnitude, 1e-9);
      assertClose(contributions.withheld, -withheld);
    }
  },
);
