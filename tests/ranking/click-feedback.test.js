import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createTopicHistory, createTopicSlate, range } from '../fixtures/synthetic.js';
import { openTrail } from '../fixtures/trails.js';
import { MINUTE_MS } from '../reference/time.js';

const HISTORY = createTopicHistory([...'aabacabbadab']);
const SLATE = createTopicSlate([...'abxayabz']);
const CLICKED_ITEM = SLATE[4];
const PROBE_SLATE = createTopicSlate([...'azbyaxbw']).map((item) => ({
  ...item,
  id: `probe-${item.id}`,
}));

/**
 * Calls `showSlates`, records `CLICKED_ITEM` after `delayMs`, and returns the weight for
 * `PROBE_SLATE`.
 */
async function computeWeightAfterClick(showSlates, { delayMs = MINUTE_MS } = {}) {
  const { trail, clock } = await openTrail({}, HISTORY);
  showSlates(trail, clock);
  clock.now += delayMs;
  trail.record(CLICKED_ITEM);
  return trail.explain(PROBE_SLATE, { affinity: 0 }).weight;
}

const showNothing = () => {};
const showOnce = (trail) => trail.rerank(SLATE);

test('clicks on unexpected items raise the weight, and clicks on familiar items lower it', async () => {
  for (const [getTopic, expectedSign] of [
    [(round) => `new-${round}`, 1],
    [() => 'a', -1],
  ]) {
    const weights = [];
    for (const learn of [true, false]) {
      const { trail, clock } = await openTrail({}, HISTORY);
      for (const round of range(4)) {
        const slate = createTopicSlate([...'ab', `new-${round}`, ...'ayabz']).map((item) => ({
          ...item,
          id: `${round}-${item.id}`,
        }));
        const shown = trail.rerank(slate, { learn, strength: 0 });
        trail.record(shown.findLast((item) => item.topics[0] === getTopic(round)));
        clock.now += MINUTE_MS;
      }
      weights.push(trail.explain(PROBE_SLATE, { affinity: 0 }).weight);
    }
    assert.equal(Math.sign(weights[0] - weights[1]), expectedSign, `${weights}`);
  }
});

test('a slate ranked with learn: false or only explained gives no click feedback', async () => {
  const weightWithoutFeedback = await computeWeightAfterClick(showNothing);
  assert.notEqual(await computeWeightAfterClick(showOnce), weightWithoutFeedback);
  assert.equal(
    await computeWeightAfterClick((trail) => trail.rerank(SLATE, { learn: false })),
    weightWithoutFeedback,
  );
  assert.equal(
    await computeWeightAfterClick((trail) => trail.explain(SLATE)),
    weightWithoutFeedback,
  );
});

test('a consumption is attributed to a slate for 30 minutes', async () => {
  const [inTime, late] = [{ delayMs: 30 * MINUTE_MS }, { delayMs: 30 * MINUTE_MS + 1 }];
  assert.notEqual(
    await computeWeightAfterClick(showOnce, inTime),
    await computeWeightAfterClick(showNothing, inTime),
  );
  assert.equal(
    await computeWeightAfterClick(showOnce, late),
    await computeWeightAfterClick(showNothing, late),
  );
});

test('re-rendering a slate adds no impression and evicts no other slate', async () => {
  const otherSlate = createTopicSlate([...'klm']);
  const weightAfterRerenders = await computeWeightAfterClick((trail) => {
    range(3).forEach(() => trail.rerank(structuredClone(SLATE)));
    range(100).forEach(() => trail.rerank(otherSlate.reverse()));
  });
  assert.equal(weightAfterRerenders, await computeWeightAfterClick(showOnce));
});

test('a click is attributed only to the latest slate that contained the item', async () => {
  const earlierSlate = [...createTopicSlate([...'qaa']), CLICKED_ITEM];
  const weightAfterBothSlates = await computeWeightAfterClick((trail) =>
    [earlierSlate, SLATE, PROBE_SLATE].map((slate) => trail.rerank(slate)),
  );
  assert.equal(weightAfterBothSlates, await computeWeightAfterClick(showOnce));
});

test('a click is attributed once, even if the slate is ranked again', async () => {
  const computeWeightAfterTwoClicks = (shouldRankAgain) =>
    computeWeightAfterClick((trail) => {
      trail.rerank(SLATE);
      trail.record(CLICKED_ITEM);
      if (shouldRankAgain) trail.rerank(SLATE);
      else range(40).forEach((id) => trail.rerank([{ id }]));
    });
  assert.equal(await computeWeightAfterTwoClicks(true), await computeWeightAfterTwoClicks(false));
});

test('a slate is evicted after 32 newer slates', async () => {
  const weightAfterEviction = await computeWeightAfterClick((trail) => {
    trail.rerank(SLATE);
    range(32).forEach((id) => trail.rerank([{ id }]));
  });
  assert.equal(weightAfterEviction, await computeWeightAfterClick(showNothing));
});

test('a click on a pinned item gives no feedback', async () => {
  const slate = SLATE.map((item) => ({ ...item, pinned: item === CLICKED_ITEM }));
  assert.equal(
    await computeWeightAfterClick((trail) => trail.rerank(slate)),
    await computeWeightAfterClick(showNothing),
  );
});

test('a click on an unexpected item raises the weight more at a lower rank than at the top', async () => {
  // A lower serverRank coefficient would enlarge the unit of the weight, whatever its sign.
  const model = { sidetrailModel: 1, coefficients: { serverRank: { variance: 0 } } };
  const others = SLATE.filter((item) => item !== CLICKED_ITEM);
  const computeWeightAtRank = (rank) =>
    computeWeightAfterClick((trail) => {
      trail.configure({ model });
      trail.rerank(others.toSpliced(rank, 0, CLICKED_ITEM), { strength: 0 });
    });
  assert.ok((await computeWeightAtRank(7)) > (await computeWeightAtRank(0)));
});
