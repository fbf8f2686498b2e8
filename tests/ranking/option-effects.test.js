// Each option has an effect, in the documented direction.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertClose } from '../fixtures/assertions.js';
import {
  AGGREGATIONS,
  CATALOGUE_KINDS,
  UNEXPECTEDNESS_METHODS,
  VARIETY_OPTION_VALUES,
  createTopicHistory,
  createTopicSlate,
  generateCatalogue,
  generateHistory,
  generateScoredSlate,
  getCombinations,
  range,
  repeatValue,
} from '../fixtures/synthetic.js';
import { createTrailWithHistory, getIds, sortBySlateIndex } from '../fixtures/trails.js';
import { getUnique, mean } from '../reference/math.js';
import { createSeededRandom } from '../support/random.js';

const users = await Promise.all(
  range(20).map(async (seed) => {
    const random = createSeededRandom(seed);
    const items = generateCatalogue(random, { size: 200 });
    const trail = await createTrailWithHistory(
      generateHistory(random, items.slice(0, 100), 30, 0.6),
    );
    return { trail, slate: generateScoredSlate(random, items.slice(100), 40) };
  }),
);

/** Returns the mean over `users` of `computeValue(explainedItems)`. */
const averageOverUsers = (options, computeValue) =>
  mean(users.map(({ trail, slate }) => computeValue(trail.explain(slate, options).items)));

const getTopTenUnexpectedness = (items) =>
  mean(items.slice(0, 10).map((item) => item.unexpectedness));
const getMeanRankChange = (items) => mean(items.map((item) => Math.abs(item.moved)));

function assertStrictlyIncreasing(values) {
  assert.ok(
    values.length > 1 && values.slice(1).every((value, index) => value > values[index]),
    `${values}`,
  );
}

test('more strength moves items further, and 0 moves none', () => {
  const rankChanges = [0, 0.3, 1, 3, 10].map((strength) =>
    averageOverUsers({ strength }, getMeanRankChange),
  );
  assert.equal(rankChanges[0], 0);
  assertStrictlyIncreasing(rankChanges);
});

test('strength scales the weight, and explore adds to it', () => {
  for (const { trail, slate } of users) {
    const { weight } = trail.explain(slate);
    assertClose(trail.explain(slate, { strength: 0.5, explore: 0.25 }).weight, weight / 2 + 0.25);
  }
});

test('more affinity moves items further, and 0 leaves only the weight', () => {
  const getMeanAbsoluteAffinity = (items) => mean(items.map((item) => Math.abs(item.affinity)));
  const affinityMagnitudes = [0, 1, 3].map((affinity) =>
    averageOverUsers({ affinity }, getMeanAbsoluteAffinity),
  );
  assert.equal(affinityMagnitudes[0], 0);
  assertStrictlyIncreasing(affinityMagnitudes);
  assertStrictlyIncreasing(
    [1, 3, 10].map((affinity) => averageOverUsers({ affinity }, getMeanRankChange)),
  );
});

test('more explore puts more unexpected items first, even at strength 0', () => {
  for (const strength of [0, 1]) {
    assertStrictlyIncreasing(
      [-1, -0.3, 0, 0.3, 1].map((explore) =>
        averageOverUsers({ explore, strength }, getTopTenUnexpectedness),
      ),
    );
  }
});

test('a fixed weight replaces the personal weight and the affinity', () => {
  for (const { trail, slate } of users) {
    const { weight, items } = trail.explain(slate, { weight: 0.25, strength: 7 });
    assert.equal(weight, 0.25);
    assert.equal(items.length, slate.length);
    for (const item of items)
      assertClose(item.utility, item.serverRelevance + item.unexpectedness / 4);
  }
});

test("at strength 0 a fixed weight leaves the server's order, wherever each is set", async () => {
  for (const { kind, weight } of getCombinations({
    kind: CATALOGUE_KINDS,
    weight: [-2, 0.5, 100],
  })) {
    const random = createSeededRandom(1);
    const items = generateCatalogue(random, { kind });
    const history = generateHistory(random, items, 30, 0.6);
    const slate = generateScoredSlate(random, items, 25);
    const serverOrder = slate.toSorted((a, b) => b.score - a.score);
    for (const [ranking, options] of [
      [{ strength: 0 }, { weight }],
      [{ weight }, { strength: 0 }],
      [{ weight, strength: 0 }, {}],
    ]) {
      const trail = await createTrailWithHistory(history, { ranking });
      assert.deepEqual(trail.rerank(slate, options), serverOrder);
      assert.equal(trail.explain(slate, options).weight, 0);
      assert.notDeepEqual(trail.rerank(slate, { weight, strength: 1 }), serverOrder);
    }
  }
});

for (const unexpectedness of UNEXPECTEDNESS_METHODS) {
  test(`${unexpectedness} rates a new topic as more unexpected than the dominant one`, async () => {
    const trail = await createTrailWithHistory(createTopicHistory([...'aaabaaab']));
    const slate = createTopicSlate([...'baz']);
    assert.deepEqual(getIds(trail.rerank(slate, { unexpectedness, weight: 50 })), [
      'z2',
      'b0',
      'a1',
    ]);
    assert.deepEqual(getIds(trail.rerank(slate, { unexpectedness, weight: -50 })), [
      'a1',
      'b0',
      'z2',
    ]);
  });

  test(`every aggregation of ${unexpectedness} increases with the weight and has no effect at 0`, () => {
    for (const aggregation of AGGREGATIONS) {
      const createOptions = (weight) => ({ unexpectedness, aggregation, weight });
      assertStrictlyIncreasing(
        [-2, -0.5, 0, 0.5, 2].map((weight) =>
          averageOverUsers(createOptions(weight), getTopTenUnexpectedness),
        ),
      );
      assert.equal(averageOverUsers(createOptions(0), getMeanRankChange), 0);
    }
  });
}

test('each aggregation has its documented form', async () => {
  const trail = await createTrailWithHistory(createTopicHistory(['a']));
  const slate = createTopicSlate([...'az']).map((item) => ({ ...item, score: 1 }));
  const expectedByAggregation = {
    multiply: [-2, 2],
    exponential: [1 - Math.E ** 2, Math.E ** 2 - 1],
    power: [-1.5, 2.5],
  };
  for (const [aggregation, expected] of Object.entries(expectedByAggregation)) {
    const items = sortBySlateIndex(trail.explain(slate, { aggregation, weight: 2 }));
    assertClose(
      items.map((item) => item.utility),
      expected,
    );
  }
});

const getDistances = (trail, slate, options) =>
  sortBySlateIndex(trail.explain(slate, options)).map((item) => item.distance);

test('latent is the distance to the centres of the interests, weighted by their sizes', async () => {
  const history = [10, 10, 12, 12, 12, 10, 50, 50].map((x, id) => ({ id, embedding: [x] }));
  const trail = await createTrailWithHistory(history, { variety: { normalize: false } });
  const slate = [11, 31].map((x) => ({ id: `at-${x}`, embedding: [x] }));
  const getLatentDistances = (bandwidth) =>
    getDistances(trail, slate, { unexpectedness: 'latent', bandwidth });
  assertClose(getLatentDistances(undefined), [39 / 4, (3 * 20 + 19) / 4], 1e-3);
  assertClose(getLatentDistances(1), [(3 * 1 + 39) / 4, (3 * 20 + 19) / 4], 1e-3);
  assertClose(getLatentDistances(100), [20.75 - 11, 31 - 20.75], 1e-3);
});

test('unimodal ranks a moderately distant candidate above a very distant one', async () => {
  const trail = await createTrailWithHistory([{ id: 'read', embedding: [1, 0] }]);
  const slate = [
    [1, 0.1],
    [1, 1.7],
    [-1, 0],
  ].map((embedding, id) => ({ id, embedding }));
  const getOrder = (unimodal) =>
    getIds(trail.rerank(slate, { unexpectedness: 'latent', unimodal, weight: 50 }));
  assert.deepEqual(
    [getOrder(false), getOrder(true)],
    [
      [2, 1, 0],
      [1, 2, 0],
    ],
  );
});

test('preferredDistance selects which distance from the expected set ranks first', async () => {
  const trail = await createTrailWithHistory(createTopicHistory([['a', 'b']]));
  const slate = createTopicSlate([['a', 'b'], 'a', 'z']);
  const getTopIndex = (preferredDistance) =>
    slate.indexOf(
      trail.rerank(slate, { unexpectedness: 'feature', preferredDistance, weight: 50 })[0],
    );
  assert.deepEqual([0, 0.5, 1].map(getTopIndex), [0, 1, 2]);
});

test('entropy unexpectedness is the change in the entropy metric from consuming the candidate', async () => {
  const history = createTopicHistory([...'aab']);
  const slate = createTopicSlate(['a', 'z', ['b', 'y']]);
  const trail = await createTrailWithHistory(history);
  const gains = [];
  for (const item of slate) {
    gains.push(
      (await createTrailWithHistory([...history, item])).metrics().entropy -
        trail.metrics().entropy,
    );
  }
  assertClose(getDistances(trail, slate, { unexpectedness: 'entropy' }), gains);
});

test('faster decay or a smaller depth increases the distance to an old interest', async () => {
  const trail = await createTrailWithHistory(
    createTopicHistory([...repeatValue(100, 'old'), ...repeatValue(100, 'new')]),
  );
  const settings = [
    { decay: 'none' },
    { decay: 'hyperbolic', halfLifeDays: 1 },
    { decay: 'exponential', halfLifeDays: 1 },
    { halfLifeDays: 0.5 },
    { depth: 100 },
  ];
  assertStrictlyIncreasing(
    settings.map((variety) => {
      trail.configure({ variety });
      return getDistances(trail, createTopicSlate(['old']))[0];
    }),
  );
});

test('every value of every variety option gives a different variety-seeking', () => {
  const [{ trail }] = users;
  for (const [name, values] of Object.entries(VARIETY_OPTION_VALUES)) {
    const varietySeekingValues = values.toReversed().map((value) => {
      trail.configure({ variety: { [name]: value } });
      return trail.metrics().varietySeeking.toFixed(5);
    });
    assert.equal(
      getUnique(varietySeekingValues).length,
      values.length,
      `${name}: ${varietySeekingValues}`,
    );
  }
});

test("a call's options override the trail's defaults, and only for that call", async () => {
  const trail = await createTrailWithHistory([], {
    ranking: { weight: 0.5, explore: 0.25 },
  });
  const getWeight = (options) => trail.explain(createTopicSlate([...'az']), options).weight;
  assert.deepEqual(
    [getWeight({ explore: 0 }), getWeight({ weight: null }), getWeight()],
    [0.5, 0.25, 0.75],
  );
});
