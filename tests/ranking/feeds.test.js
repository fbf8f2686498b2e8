import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertPermutation } from '../fixtures/assertions.js';
import {
  DIVERSIFIERS,
  createTopicHistory,
  createTopicSlate,
  generateCatalogue,
  generateHistory,
  generateScoredSlate,
  getCombinations,
  range,
  repeatValue,
} from '../fixtures/synthetic.js';
import { createTrailWithHistory, getIds, openTrail, recordEvents } from '../fixtures/trails.js';
import { DAY_MS, MINUTE_MS } from '../reference/time.js';
import { createSeededRandom } from '../support/random.js';

const SLATE = createTopicSlate(['jazz', 'rock', 'folk', 'opera']);
const OPERA_HISTORY = createTopicHistory(repeatValue(20, 'opera'));

/** Ranks `SLATE` under the key 'top', then records a history that would put opera first. */
async function openTrailWithStableOrder() {
  const fixture = await openTrail();
  fixture.trail.rerank(SLATE, { key: 'top' });
  recordEvents(fixture.trail, OPERA_HISTORY);
  return fixture;
}

test('a keyed slate keeps its order during the session, despite new consumptions and scores', async () => {
  const { trail } = await openTrailWithStableOrder();
  const rescored = SLATE.map((item, score) => ({ ...item, score })).reverse();
  assert.deepEqual(getIds(trail.rerank(rescored, { key: 'top', diversity: 1 })), getIds(SLATE));
  assert.deepEqual(getIds(trail.explain(SLATE, { key: 'top' }).items), getIds(SLATE));
});

test('each key has its own stable order', async () => {
  const { trail } = await openTrailWithStableOrder();
  assert.equal(trail.rerank(SLATE, { key: 'other' })[0].id, 'opera3');
  assert.equal(trail.rerank(SLATE)[0].id, 'opera3');
  assert.deepEqual(trail.rerank(SLATE, { key: 'top' }), SLATE);
});

test('new items are ranked after the stable order, and a removed item returns to its rank', async () => {
  const { trail } = await openTrailWithStableOrder();
  const newItems = createTopicSlate(['punk', 'opera']);
  const orderWithoutFirst = trail.rerank([...newItems, ...SLATE.slice(1)], { key: 'top' });
  assert.deepEqual(orderWithoutFirst, [...SLATE.slice(1), ...newItems.toReversed()]);
  assert.deepEqual(trail.rerank([...newItems, ...SLATE], { key: 'top' }), [
    SLATE[0],
    ...orderWithoutFirst,
  ]);
});

test('a stable order expires when the session ends', async () => {
  const { trail, clock } = await openTrailWithStableOrder();
  for (const page of range(4)) {
    clock.now += 25 * MINUTE_MS;
    trail.visit(page);
  }
  assert.deepEqual(trail.rerank(SLATE, { key: 'top' }), SLATE);
  clock.now += 31 * MINUTE_MS;
  trail.visit('home');
  assert.equal(trail.rerank(SLATE, { key: 'top' })[0].id, 'opera3');
});

test('explain does not save a stable order', async () => {
  const { trail } = await openTrail();
  trail.explain(SLATE, { key: 'top' });
  recordEvents(trail, OPERA_HISTORY);
  assert.equal(trail.rerank(SLATE, { key: 'top' })[0].id, 'opera3');
});

test('keep fixes the first n candidates, and may exceed the slate length', async () => {
  const trail = await createTrailWithHistory(OPERA_HISTORY);
  assert.deepEqual(getIds(trail.rerank(SLATE, { keep: 2 })), ['jazz0', 'rock1', 'opera3', 'folk2']);
  assert.deepEqual(trail.rerank(SLATE, { keep: 99 }), SLATE);
});

test('the pages of an infinite scroll add up to a permutation, while the history grows', async () => {
  for (const diversifier of DIVERSIFIERS) {
    const random = createSeededRandom(2);
    const items = generateCatalogue(random, { size: 100 });
    const trail = await createTrailWithHistory(generateHistory(random, items, 20));
    const allCandidates = generateScoredSlate(random, items, 100);
    const options = { diversifier, diversity: 0.5, maxPerTopic: 8 };
    let [keepFeed, keyFeed] = [[], []];
    for (let end = 20; end <= 100; end += 20) {
      const nextKeepFeed = trail.rerank([...keepFeed, ...allCandidates.slice(end - 20, end)], {
        ...options,
        keep: keepFeed.length,
      });
      assert.deepEqual(nextKeepFeed.slice(0, keepFeed.length), keepFeed);
      const nextKeyFeed = trail.rerank(allCandidates.slice(0, end), { ...options, key: 'feed' });
      assert.deepEqual(nextKeyFeed.slice(0, keyFeed.length), keyFeed);
      [keepFeed, keyFeed] = [nextKeepFeed, nextKeyFeed];
      trail.record(keepFeed.at(-3));
    }
    for (const feed of [keepFeed, keyFeed]) assertPermutation(feed, allCandidates);
  }
});

test('candidates listed in after move to the end', async () => {
  const ranked = (await createTrailWithHistory([])).rerank(SLATE, {
    after: [{ id: 'jazz0' }, { id: 'other' }],
  });
  assert.deepEqual(ranked, [...SLATE.slice(1), SLATE[0]]);
});

test("the slate's embedding length takes precedence over that of after", async () => {
  const createItems = (axes, dimensions, prefix) =>
    axes.map((axis, index) => ({
      id: `${prefix}-${index}`,
      embedding: range(dimensions).map((otherAxis) => +(otherAxis === axis)),
    }));
  const cases = getCombinations({
    diversifier: ['mmr', 'dpp', 'ssd'],
    dimensions: [2, 64],
    afterDimensions: [3, 384],
    afterCount: [1, 4, 150],
  });
  for (const { diversifier, dimensions, afterDimensions, afterCount } of cases) {
    const { trail, errors } = await openTrail();
    const slate = createItems([0, 0, 1], dimensions, 'candidate');
    const after = createItems(repeatValue(afterCount, 1), afterDimensions, 'shown');
    const ranked = trail.rerank(slate, { diversifier, diversity: 0.95, after });
    assert.deepEqual(ranked, [slate[0], slate[2], slate[1]]);
    assert.deepEqual(errors, []);
  }
});

test('maxPerTopic demotes the excess candidates in order, and drops none', async () => {
  const trail = await createTrailWithHistory([]);
  const slate = createTopicSlate(['a', 'a', ['b', 'a'], 'a', [], 'b', 'b', 'b']);
  const getOrder = (maxPerTopic) =>
    trail.rerank(slate, { maxPerTopic, strength: 0 }).map((item) => slate.indexOf(item));
  assert.deepEqual(getOrder(1), [0, 4, 5, 1, 2, 3, 6, 7]);
  assert.deepEqual(getOrder(2), [0, 1, 4, 5, 6, 2, 3, 7]);
  assert.deepEqual(getOrder(4), range(8));
});

test('pinned and kept items count towards maxPerTopic, and are never moved by it', async () => {
  const trail = await createTrailWithHistory([]);
  const slate = createTopicSlate([...'aaab']);
  assert.deepEqual(getIds(trail.rerank(slate, { maxPerTopic: 1, keep: 2 })), [
    'a0',
    'a1',
    'b3',
    'a2',
  ]);
  slate[0].pinned = slate[2].pinned = true;
  assert.deepEqual(getIds(trail.rerank(slate, { maxPerTopic: 1 })), ['a0', 'b3', 'a2', 'a1']);
});

test('demoteConsumed moves consumed items to the end, matching by id', async () => {
  const trail = await createTrailWithHistory([{ id: 7 }]);
  const slate = [{ id: '7' }, { id: 8 }, { id: 9 }];
  assert.deepEqual(getIds(trail.rerank(slate)), ['7', 8, 9]);
  assert.deepEqual(getIds(trail.rerank(slate, { demoteConsumed: true })), [8, 9, '7']);
});

test('demoteIgnored moves items to the end that were shown repeatedly and never clicked', async () => {
  const { trail, clock } = await openTrail({ ranking: { demoteIgnored: 3, strength: 0 } });
  const createPage = (pageIndex) => [{ id: 'ignored' }, { id: 'chosen' }, { id: pageIndex }];
  for (const pageIndex of range(3)) {
    for (const render of range(5))
      assert.deepEqual(
        getIds(trail.rerank(createPage(pageIndex))),
        getIds(createPage(pageIndex)),
        `render ${render}`,
      );
    clock.now += DAY_MS;
  }
  trail.record({ id: 'chosen' });
  assert.deepEqual(getIds(trail.rerank(createPage(3))), ['chosen', 3, 'ignored']);
  clock.now += 14 * DAY_MS;
  assert.deepEqual(getIds(trail.rerank(createPage(4))), getIds(createPage(4)));
});

test('demoteIgnored does not count items below the top 10 ranks', async () => {
  const { trail, clock } = await openTrail({ ranking: { demoteIgnored: 1 } });
  const slate = range(12).map((id) => ({ id }));
  trail.rerank(slate);
  clock.now += DAY_MS;
  assert.deepEqual(getIds(trail.rerank(slate)), [10, 11, ...range(10)]);
});
