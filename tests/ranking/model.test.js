// The `model` option: where it can be set, what is refused, and what each coefficient does.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createModel } from '../fixtures/models.js';
import {
  createFeatureGenerator,
  createTopicHistory,
  createTopicSlate,
  range,
  repeatValue,
} from '../fixtures/synthetic.js';
import {
  NOW_MS,
  createTrailWithHistory,
  getIds,
  openTrail,
  sortBySlateIndex,
} from '../fixtures/trails.js';
import { DEFAULT_MODEL } from '../reference/model.js';
import { DAY_MS, MINUTE_MS } from '../reference/time.js';

const HISTORY = createTopicHistory([...'aabaacab']);
const SLATE = createTopicSlate([...'bazc']);
const FAMILIAR_MODEL = createModel({ serverRank: 0.1, interestSimilarity: 5 });
const UNFAMILIAR_MODEL = createModel({ serverRank: 0.1, interestSimilarity: -5 });
const FAMILIAR_ORDER = ['a1', 'b0', 'c3', 'z2'];
const UNFAMILIAR_ORDER = FAMILIAR_ORDER.toReversed();

const wrapCoefficients = (coefficients) => ({ sidetrailModel: 1, coefficients });
const getOrder = (trail, options) => getIds(trail.explain(SLATE, options).items);
const defaultExplanation = (await createTrailWithHistory(HISTORY)).explain(SLATE);

test('the model of createTrail applies until configure replaces it, and null removes it', async () => {
  const trail = await createTrailWithHistory(HISTORY, { model: UNFAMILIAR_MODEL });
  assert.deepEqual(getIds(trail.rerank(SLATE)), UNFAMILIAR_ORDER);
  trail.configure({ ranking: { strength: 2 } });
  assert.deepEqual(getOrder(trail), UNFAMILIAR_ORDER);
  trail.configure({ model: FAMILIAR_MODEL });
  assert.deepEqual(getOrder(trail), FAMILIAR_ORDER);
  trail.configure({ model: null, ranking: { strength: 1 } });
  assert.deepEqual(trail.explain(SLATE), defaultExplanation);
});

test("a call's model replaces the trail's for that call, and null selects the trail's", async () => {
  const trail = await createTrailWithHistory(HISTORY, { model: UNFAMILIAR_MODEL });
  assert.deepEqual(getIds(trail.rerank(SLATE, { model: FAMILIAR_MODEL })), FAMILIAR_ORDER);
  assert.deepEqual(getOrder(trail), UNFAMILIAR_ORDER);
  trail.configure({ ranking: { model: FAMILIAR_MODEL } });
  assert.deepEqual(getOrder(trail), FAMILIAR_ORDER);
  assert.deepEqual(getOrder(trail, { model: null }), UNFAMILIAR_ORDER);
});

test("what a model leaves out is the default model's, not the previous model's", async () => {
  const trail = await createTrailWithHistory(HISTORY);
  for (const model of [
    DEFAULT_MODEL,
    { sidetrailModel: 1 },
    wrapCoefficients({ interestSimilarity: { variance: 7 }, serverRank: {} }),
  ]) {
    trail.configure({ model: UNFAMILIAR_MODEL });
    assert.deepEqual(trail.explain(SLATE, { model }), defaultExplanation);
    trail.configure({ model });
    assert.deepEqual(trail.explain(SLATE), defaultExplanation);
  }
});

/** Each row is [model, the path that the error names, the rest of its message]. */
const INVALID_MODELS = [
  ['model.json', '', /must be an object, got "model.json"/],
  [[], '', /must be an object, got an array/],
  [{ coefficients: {} }, '.sidetrailModel', /must be 1, got none/],
  [{ sidetrailModel: 2, layers: [] }, '.sidetrailModel', /must be 1, got 2/],
  [{ sidetrailModel: '1' }, '.sidetrailModel', /got "1"/],
  [{ sidetrailModel: 1, weights: {} }, '.weights', /is unknown/],
  [wrapCoefficients([0.5]), '.coefficients', /must be an object, got an array/],
  [wrapCoefficients({ loyality: {} }), '.coefficients.loyality', /is unknown.*loyalty/],
  [wrapCoefficients({ loyalty: 0.5 }), '.coefficients.loyalty', /must be an object, got 0.5/],
  [wrapCoefficients({ loyalty: { sd: 1 } }), '.coefficients.loyalty.sd', /is unknown/],
  ...[101, -101, NaN, Infinity].map((mean) => [
    wrapCoefficients({ typicality: { mean } }),
    '.coefficients.typicality.mean',
    new RegExp(`\\[-100, 100\\], got ${mean}`),
  ]),
  ...[-0.1, 101].map((variance) => [
    wrapCoefficients({ positionBias: { variance } }),
    '.coefficients.positionBias.variance',
    new RegExp(`\\[0, 100\\], got ${variance}`),
  ]),
];

test('an invalid model is refused by field name on every route, and changes nothing', async () => {
  const trail = await createTrailWithHistory(HISTORY, { model: UNFAMILIAR_MODEL });
  for (const [model, path, messagePattern] of INVALID_MODELS) {
    const validateError = ({ code, message }) => {
      assert.equal(code, 'invalid-option');
      assert.ok(message.startsWith(`options.model${path} `), message);
      assert.match(message, messagePattern);
      return true;
    };
    await assert.rejects(openTrail({ model }), validateError);
    assert.throws(() => trail.configure({ model }), validateError);
    assert.throws(() => trail.rerank(SLATE, { model }), validateError);
    assert.deepEqual(getOrder(trail), UNFAMILIAR_ORDER);
  }
});

const createItem = (id, topic, ageMs = 0) => ({ id, topics: [topic], time: NOW_MS - ageMs });
const OLD_INTEREST_HISTORY = createTopicHistory([...repeatValue(24, 'old'), 'new', 'new']);
const SESSION_HISTORY = [...HISTORY, createItem('latest', 'c', MINUTE_MS)];
const STAPLE_HISTORY = range(12).map((day) =>
  createItem(day % 4 ? 'a0' : 'a1', 'a', (12 - day) * DAY_MS),
);

/**
 * For each device feature, a history and the topics of a slate. A positive coefficient is expected
 * to favour the first candidate over the second.
 */
const DIRECTION_CASES = {
  unexpectedness: [HISTORY, [...'za']],
  varietySeeking: [createTopicHistory([...'abcdefab']), [...'zac']],
  loyalty: [createTopicHistory(repeatValue(20, 'a')), [...'az']],
  sessionCloseness: [SESSION_HISTORY, [...'caz']],
  sessionDirection: [SESSION_HISTORY, [...'caz']],
  recentCloseness: [createTopicHistory([...'aabbac']), [...'cbaz']],
  interestSimilarity: [OLD_INTEREST_HISTORY, ['old', 'new', 'z']],
  typicality: [HISTORY, [...'yzyya']],
  repeatCount: [STAPLE_HISTORY, [...'aaz']],
  repeatOdds: [STAPLE_HISTORY, [...'azyx']],
};

for (const [name, [history, topics]] of Object.entries(DIRECTION_CASES)) {
  test(`the sign of the ${name} coefficient decides which candidate it favours`, async () => {
    for (const kind of name === 'sessionDirection' ? ['embeddings'] : ['topics', 'embeddings']) {
      const addFeatures = createFeatureGenerator(kind);
      const trail = await createTrailWithHistory(history.map(addFeatures));
      const slate = createTopicSlate(topics).map((item) => ({ ...addFeatures(item), score: 1 }));
      for (const mean of [1, -1]) {
        const model = createModel({ [name]: mean });
        const [first, second] = sortBySlateIndex(trail.explain(slate, { model })).map(
          ({ contributions }) => contributions[name],
        );
        assert.equal(Math.sign(first - second), mean, `${kind}: ${first} and ${second}`);
      }
    }
  });
}

for (const name of ['serverRank', 'serverScore', 'serverLead', 'serverLogit']) {
  test(`a larger ${name} coefficient keeps the server's first candidate ahead of a familiar one`, async () => {
    const trail = await createTrailWithHistory(HISTORY);
    const slate = createTopicSlate(['z', 'a', ...repeatValue(38, 'y')]).map((item, rank) => ({
      ...item,
      score: rank === 0 ? 10 : 1 - rank / 100,
    }));
    const scoreType = name === 'serverLogit' ? 'logit' : 'unknown';
    const getFirstId = (mean) => {
      const model = createModel({ [name]: mean, interestSimilarity: 1 });
      return trail.explain(slate, { model, scoreType }).items[0].id;
    };
    assert.deepEqual([0.1, 50].map(getFirstId), ['a1', 'z0']);
  });
}

test('a variance of 0 fixes a coefficient, and a larger one lets a choice move it further', async () => {
  const trail = await createTrailWithHistory(HISTORY, { model: createModel({ serverRank: 1 }) });
  trail.rerank(SLATE);
  trail.record(SLATE[2]);
  const weights = [0, 0.1, 1].map((variance) => {
    const model = createModel({ serverRank: 1 }, { unexpectedness: variance });
    return trail.explain(createTopicSlate([...'xayb']), { model }).weight;
  });
  assert.ok(weights[0] < weights[1] && weights[1] < weights[2], `${weights}`);
  const { weight } = trail.explain(createTopicSlate([...'xayb']));
  assert.equal(weights[0], weight);
});
