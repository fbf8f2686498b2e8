import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertClose } from '../fixtures/assertions.js';
import { createModel } from '../fixtures/models.js';
import { createTopicHistory, createTopicSlate, repeatValue } from '../fixtures/synthetic.js';
import { createTrailWithHistory, openTrail, sortBySlateIndex } from '../fixtures/trails.js';
import { FEATURE_NAMES, mapNames } from '../reference/model.js';
import { DAY_MS } from '../reference/time.js';

const getFieldValues = (items, name) => items.map((item) => item[name]);

test("explain returns each item's rank change and preserves the type of its id", async () => {
  const trail = await createTrailWithHistory(createTopicHistory(repeatValue(20, 'opera')));
  const slate = [
    { id: 1, topics: ['opera'], score: 1 },
    { id: 'two', topics: ['jazz'], score: 3 },
    { id: 3n, topics: ['rock'], score: 2 },
  ];
  const model = createModel({ serverRank: 1, loyalty: 1 });
  const { items } = trail.explain(slate, { model });
  assert.deepEqual(getFieldValues(items, 'id'), [1, 'two', 3n]);
  assert.deepEqual(getFieldValues(items, 'moved'), [2, -1, -1]);
  const middleRelevance = (2 * Math.log(5 / 4)) / Math.log(5 / 3) - 1;
  assertClose(getFieldValues(items, 'serverRelevance'), [-1, 1, middleRelevance], 1e-6);
  assert.deepEqual(getFieldValues(items, 'unexpectedness'), [-1, 1, 1]);
});

test('explain returns the nearest consumption and topic, or null if no topic is shared', async () => {
  const trail = await createTrailWithHistory(
    createTopicHistory(['jazz', ['jazz', 'soul'], 'jazz', 'opera']),
  );
  const items = sortBySlateIndex(
    trail.explain(createTopicSlate([['soul', 'jazz'], 'opera', 'punk', []])),
  );
  assert.deepEqual(getFieldValues(items, 'nearestId'), ['read-1', 'read-3', null, null]);
  assert.deepEqual(getFieldValues(items, 'nearestTopic'), ['jazz', 'opera', null, null]);
});

test('the nearest consumption is found by embedding, for every unexpectedness method', async () => {
  const trail = await createTrailWithHistory([
    { id: 'east', embedding: [1, 0] },
    { id: 'north', embedding: [0, 1] },
  ]);
  const slate = [
    [5, 1],
    [1, 5],
    [-1, -1],
  ].map((embedding, id) => ({ id, embedding }));
  for (const unexpectedness of ['variety', 'latent', 'feature', 'entropy']) {
    const items = sortBySlateIndex(trail.explain(slate, { unexpectedness }));
    assert.deepEqual(getFieldValues(items, 'nearestId'), ['east', 'north', null], unexpectedness);
  }
});

test("a candidate's distance is the product variety that it would have if it were consumed now", async () => {
  const history = createTopicHistory([...'ab']);
  const [candidate] = createTopicSlate([['a', 'c']]);
  const trail = await createTrailWithHistory(history);
  const [{ distance }] = trail.explain([candidate]).items;
  trail.record(candidate);
  assertClose(trail.metrics().varietySeeking, (Math.SQRT2 + distance) / 2, 1e-6);
});

test('without scores, relevance falls with position from 1 to -1', async () => {
  const relevances = getFieldValues(
    (await createTrailWithHistory([])).explain(createTopicSlate([...'abcde'])).items,
    'relevance',
  );
  assert.deepEqual([relevances[0], relevances[4]], [1, -1]);
  assert.ok(relevances.slice(1).every((value, index) => value < relevances[index]));
});

test('explain does not modify the history', async () => {
  const trail = await createTrailWithHistory(createTopicHistory([...'aabc']));
  const before = await trail.export();
  trail.explain(createTopicSlate([...'xyz']), { key: 'shelf', demoteIgnored: 1 });
  assert.deepEqual(await trail.export(), before);
});

test('contributions are coefficient × feature in the unit of utility', async () => {
  const trail = await createTrailWithHistory(createTopicHistory(repeatValue(5, 'a')));
  const model = createModel({ serverRank: 1, interestSimilarity: 0.6 });
  const items = sortBySlateIndex(trail.explain(createTopicSlate([...'za']), { model }));
  // The z-scores of two values are ±1, the confidence is 5 / (5 + 5), and the span is ln(4 / 3).
  const interestSimilarity = (0.6 * 0.5 * 2) / Math.log(4 / 3);
  const zeros = mapNames([...FEATURE_NAMES, 'withheld'], () => 0);
  assertClose(
    getFieldValues(items, 'contributions'),
    [
      { ...zeros, serverRank: 1, interestSimilarity: -interestSimilarity },
      { ...zeros, serverRank: -1, interestSimilarity },
    ],
    1e-6,
  );
});

const RULE_SLATE = createTopicSlate([...'aabc']).map((item, index) => ({ ...item, score: -index }));
const editCandidate = (index, fields) =>
  RULE_SLATE.with(index, { ...RULE_SLATE[index], ...fields });

/** For each rule, a case that triggers it, and the slate indexes that it is expected to name. */
const PLACEMENT_RULE_CASES = {
  pinned: { slate: editCandidate(2, { pinned: true }), indexes: [2] },
  noScore: { slate: editCandidate(1, { score: undefined }), indexes: [1] },
  noFeatures: { slate: editCandidate(1, { topics: [] }), indexes: [1] },
  keep: { options: { keep: 2 }, indexes: [0, 1] },
  key: { earlierSlate: RULE_SLATE.slice(2), options: { key: 'shelf' }, indexes: [2, 3] },
  after: { options: { after: [RULE_SLATE[1]] }, indexes: [1] },
  demoteConsumed: {
    slate: editCandidate(0, { id: 'read-0' }),
    options: { demoteConsumed: true },
    indexes: [0],
  },
  demoteIgnored: { earlierSlate: [RULE_SLATE[1]], options: { demoteIgnored: 1 }, indexes: [1] },
  maxPerTopic: { options: { maxPerTopic: 1 }, indexes: [1] },
  diversity: { options: { diversity: 0.9 }, indexes: [1, 2, 3] },
};

for (const [rule, ruleCase] of Object.entries(PLACEMENT_RULE_CASES)) {
  test(`placementRule is '${rule}' for the candidates that it placed, and null for the others`, async () => {
    const { slate = RULE_SLATE, earlierSlate = [], options, indexes } = ruleCase;
    const { trail, clock } = await openTrail({ ranking: { strength: 0 } });
    trail.record({ id: 'read-0', topics: ['z'], time: clock.now - DAY_MS });
    trail.rerank(earlierSlate, options);
    assert.deepEqual(
      getFieldValues(sortBySlateIndex(trail.explain(slate, options)), 'placementRule'),
      slate.map((_, index) => (indexes.includes(index) ? rule : null)),
    );
  });
}
