// The update of the user's coefficients from choices, and the storage of what it learns.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { assertClose } from '../fixtures/assertions.js';
import { createModel } from '../fixtures/models.js';
import {
  createTopicHistory,
  generateCatalogue,
  generateHistory,
  generateScoredSlate,
  range,
  shuffleArray,
} from '../fixtures/synthetic.js';
import { NOW_MS, createTrailWithHistory, openTrail } from '../fixtures/trails.js';
import { mean } from '../reference/math.js';
import { COEFFICIENT_NAMES, mapNames } from '../reference/model.js';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../reference/time.js';
import { MapStore } from '../storage/support/map-store.js';
import { createSeededRandom } from '../support/random.js';

const FAMILIAR_TOPICS = [...'abc'];
const isFamiliar = (item) => FAMILIAR_TOPICS.includes(item.topics[0]);

/**
 * Shows 40 slates in which half of the topics are familiar, and records `selectItem(shown)`.
 * Returns the learned `interestSimilarity` coefficient, whose prior mean is 0.
 */
async function learnSimilarityCoefficient({ selectItem, orderSlate, positionBias = 0.3 }) {
  const model = createModel({ positionBias }, { interestSimilarity: 0.05 });
  const { trail, clock } = await openTrail(
    { model },
    createTopicHistory([...'abcabcabcabc']).map((item) => ({ ...item, time: item.time - DAY_MS })),
  );
  const random = createSeededRandom(1);
  const createSlate = (round) =>
    [...FAMILIAR_TOPICS, ...range(3).map((index) => `new-${round}-${index}`)].map((topic) => ({
      id: `${round}-${topic}`,
      topics: [topic],
      score: 1,
    }));
  for (const round of range(40)) {
    const slate = shuffleArray(random, createSlate(round));
    trail.record(selectItem(trail.rerank(orderSlate?.(slate) ?? slate, { strength: 0 })));
    clock.now += HOUR_MS;
  }
  // With tied scores the unit is 1. The z-scores of two values are ±1, and n is 52.
  const probeSlate = [
    { id: 'familiar', topics: [...FAMILIAR_TOPICS, 'new-39-0', 'new-39-1', 'new-39-2'], score: 1 },
    { id: 'unfamiliar', topics: ['z'], score: 1 },
  ];
  const { contributions } = trail.explain(probeSlate).items.find(({ id }) => id === 'familiar');
  return contributions.interestSimilarity / (52 / 57);
}

test('choices move a coefficient towards the chosen items', async () => {
  const [familiarCoefficient, unfamiliarCoefficient] = await Promise.all([
    learnSimilarityCoefficient({ selectItem: (shown) => shown.find(isFamiliar) }),
    learnSimilarityCoefficient({ selectItem: (shown) => shown.find((item) => !isFamiliar(item)) }),
  ]);
  assert.ok(familiarCoefficient > 0.3, `${familiarCoefficient}`);
  assert.ok(unfamiliarCoefficient < -0.3, `${unfamiliarCoefficient}`);
});

test('a larger positionBias attributes less of a top-ranked choice to its features', async () => {
  const coefficients = await Promise.all(
    [0, 1, 4].map((positionBias) =>
      learnSimilarityCoefficient({
        positionBias,
        orderSlate: (slate) => slate.toSorted((a, b) => isFamiliar(b) - isFamiliar(a)),
        selectItem: (shown) => shown[0],
      }),
    ),
  );
  assert.ok(
    coefficients[0] > coefficients[1] && coefficients[1] > coefficients[2],
    `${coefficients}`,
  );
  assert.ok(Math.abs(coefficients[2]) < coefficients[0] / 4, `${coefficients}`);
});

const removeChoices = (exported) => ({
  ...exported,
  events: exported.events.map((event) => ({ ...event, choice: null })),
});

async function importHistory(exported, now, options) {
  const { trail, clock } = await openTrail(options);
  clock.now = now;
  await trail.import(exported);
  return trail;
}

test('a user who always takes the first item teaches little about their preferences', async () => {
  /** Returns the factor by which 30 choices multiply the `interestSimilarity` coefficient. */
  async function computeGrowth(seed, selectItem) {
    const random = createSeededRandom(seed);
    const { trail, clock } = await openTrail({}, createTopicHistory([...'abacabaaba']));
    const createSlate = (round) =>
      shuffleArray(random, [...'abcdefghijklmnopqrst']).map((topic) => ({
        id: `${round}-${topic}`,
        topics: [topic],
      }));
    for (const round of range(30)) {
      trail.record(selectItem(trail.rerank(createSlate(round), { strength: 0 })));
      clock.now += HOUR_MS;
    }
    const priorTrail = await importHistory(removeChoices(await trail.export()), clock.now);
    const probeSlate = createSlate('probe').map((item) => ({ ...item, score: 1 }));
    const [learned, prior] = [trail, priorTrail].map((each) =>
      mean(
        each
          .explain(probeSlate)
          .items.map((item) => Math.abs(item.contributions.interestSimilarity)),
      ),
    );
    return learned / prior;
  }
  const computeMeanGrowth = async (selectItem) =>
    mean(await Promise.all(range(8).map((seed) => computeGrowth(seed, selectItem))));
  const firstItemGrowth = await computeMeanGrowth((shown) => shown[0]);
  const preferenceGrowth = await computeMeanGrowth((shown) =>
    shown.findLast((item) => 'ab'.includes(item.topics[0])),
  );
  assert.ok(
    firstItemGrowth < 1.1 && preferenceGrowth > 1.3,
    `${firstItemGrowth}, ${preferenceGrowth}`,
  );
});

const random = createSeededRandom(7);
const ITEMS = generateCatalogue(random, { size: 400 });
const HISTORY = generateHistory(random, ITEMS.slice(0, 40), 25, 0.6);
const PROBE_SLATE = generateScoredSlate(random, ITEMS.slice(20, 80), 30);
const SLATES = range(16).map((index) =>
  generateScoredSlate(random, ITEMS.slice(80 + 20 * index, 100 + 20 * index), 20),
);
const END_TIME = NOW_MS + 20 * MINUTE_MS;

/** Makes one choice from each of `slateIndexes`, a minute apart, and returns the chosen items. */
function recordChoices({ trail, clock }, slateIndexes) {
  const chosenItems = slateIndexes.map((index) => {
    clock.now = NOW_MS + (index + 1) * MINUTE_MS;
    const chosenItem = trail.rerank(SLATES[index])[(7 * index) % 20];
    trail.record(chosenItem);
    return chosenItem;
  });
  clock.now = END_TIME;
  return chosenItems;
}

const countChoices = ({ events }) => events.filter((event) => event.choice).length;

async function reopenStore(storage) {
  const { trail } = await openTrail({ storage, clock: () => END_TIME });
  return trail;
}

test('choices teach the same after a reload, and after an export and import', async () => {
  const storage = new MapStore();
  const fixture = await openTrail({ storage }, HISTORY);
  recordChoices(fixture, range(16));
  const expected = fixture.trail.explain(PROBE_SLATE);
  const exported = JSON.parse(JSON.stringify(await fixture.trail.export()));
  assert.equal(countChoices(exported), 16);

  await fixture.trail.flush();
  assert.deepEqual((await reopenStore(storage.clone())).explain(PROBE_SLATE), expected);
  await fixture.trail.close();
  assert.deepEqual((await reopenStore(storage)).explain(PROBE_SLATE), expected);
  const importedTrail = await importHistory(exported, END_TIME);
  assert.deepEqual(importedTrail.explain(PROBE_SLATE), expected);
  await importedTrail.import(exported);
  assert.deepEqual(importedTrail.explain(PROBE_SLATE), expected);
  const priorTrail = await importHistory(removeChoices(exported), END_TIME);
  assert.notEqual(priorTrail.explain(PROBE_SLATE).weight, expected.weight);
});

test('the choices of two tabs merge to the same coefficients in either order', async () => {
  const sharedStore = new MapStore();
  await (await createTrailWithHistory(HISTORY, { storage: sharedStore })).close();
  const tabs = [];
  for (const parity of [0, 1]) {
    const storage = sharedStore.clone();
    const fixture = await openTrail({ storage });
    recordChoices(
      fixture,
      range(16).filter((index) => index % 2 === parity),
    );
    await fixture.trail.flush();
    tabs.push({ storage, exported: await fixture.trail.export() });
  }
  const explanations = [];
  for (const [first, second] of [tabs, tabs.toReversed()]) {
    const loadedTrail = await reopenStore(
      new MapStore([...first.storage.records, ...second.storage.records]),
    );
    const importedTrail = await importHistory(first.exported, END_TIME);
    const singleTabWeight = importedTrail.explain(PROBE_SLATE).weight;
    await importedTrail.import(second.exported);
    for (const trail of [loadedTrail, importedTrail]) {
      assert.equal(countChoices(await trail.export()), 16);
      explanations.push(trail.explain(PROBE_SLATE));
      assert.notEqual(explanations.at(-1).weight, singleTabWeight);
    }
  }
  for (const explanation of explanations) assert.deepEqual(explanation, explanations[0]);
});

test("forget removes a choice's influence exactly, wherever it is in the history", async () => {
  for (const forgottenIndex of [0, 7, 15]) {
    const storage = new MapStore();
    const fixture = await openTrail({ storage }, HISTORY);
    const { id } = recordChoices(fixture, range(16))[forgottenIndex];
    const exported = await fixture.trail.export();
    const events = exported.events.filter((event) => event.id !== id);
    const expected = (await importHistory({ ...exported, events }, END_TIME)).explain(PROBE_SLATE);
    assert.notEqual(fixture.trail.explain(PROBE_SLATE).weight, expected.weight);

    await fixture.trail.forget({ id });
    assert.deepEqual(fixture.trail.explain(PROBE_SLATE), expected);
    await fixture.trail.close();
    assert.deepEqual((await reopenStore(storage)).explain(PROBE_SLATE), expected);
  }
});

test('a choice that leaves the retention period leaves the coefficients', async () => {
  const fixture = await openTrail({ retention: { days: 10 } }, HISTORY);
  recordChoices(fixture, range(16));
  fixture.trail.explain(PROBE_SLATE);
  const laterHistory = HISTORY.map((item, index) => ({
    ...item,
    time: NOW_MS + 9 * DAY_MS + index,
  }));
  const freshFixture = await openTrail();
  for (const { trail, clock } of [fixture, freshFixture]) {
    clock.now = NOW_MS + 9.5 * DAY_MS;
    laterHistory.forEach(trail.record);
    clock.now = NOW_MS + 11 * DAY_MS;
  }
  assertClose(fixture.trail.explain(PROBE_SLATE), freshFixture.trail.explain(PROBE_SLATE), 1e-4);
});

const EXPORTED_HISTORY = await (await createTrailWithHistory(HISTORY)).export();

/** Returns `EXPORTED_HISTORY` with `choices` assigned to its events in a cycle. */
const assignChoices = (choices) => ({
  ...EXPORTED_HISTORY,
  events: EXPORTED_HISTORY.events.map((event, index) => ({
    ...event,
    choice: choices[index % choices.length],
  })),
});

test("version 0.1.0's choices of four integers round-trip, and are not learnt from", async () => {
  const exported = assignChoices([
    [1605, 197, 455, -390],
    null,
    [-32_768, 32_767, 0, 1],
    [0, 0, 0, 0],
  ]);
  const storage = new MapStore();
  const trail = await importHistory(exported, END_TIME, { storage });
  const expected = (await importHistory(EXPORTED_HISTORY, END_TIME)).explain(PROBE_SLATE);
  assert.deepEqual(await trail.export(), exported);
  assert.deepEqual(trail.explain(PROBE_SLATE), expected);
  await trail.close();
  const reopenedTrail = await reopenStore(storage);
  assert.deepEqual(await reopenedTrail.export(), exported);
  assert.deepEqual(reopenedTrail.explain(PROBE_SLATE), expected);
});

test('any imported choice values leave every term finite and bounded', async () => {
  const arbitraryValue = fc.oneof(
    fc.constantFrom(-32_768, 32_767, 0, 1),
    fc.integer({ min: -32_768, max: 32_767 }),
  );
  const arbitraryChoice = fc.oneof(
    fc.array(arbitraryValue, { minLength: 17, maxLength: 17 }),
    fc.array(arbitraryValue, { maxLength: 20, size: 'max' }),
  );
  const wideModel = createModel(
    mapNames(COEFFICIENT_NAMES, () => 0.5),
    mapNames(COEFFICIENT_NAMES, () => 100),
  );
  // A coefficient is within 3 of its mean, a feature of 30 candidates is below 6, and the server's
  // span is at least 0.05 × ln(32 / 3). So 10 features are within 10 × 4 × 6 × 17 ≈ 4,000 of 0.
  const maxMagnitude = 4000;
  const property = fc.asyncProperty(
    fc.array(arbitraryChoice, { minLength: 1, maxLength: 25 }),
    fc.constantFrom(null, wideModel),
    async (choices, model) => {
      const trail = await importHistory(assignChoices(choices), END_TIME, { model });
      trail.record(trail.rerank(SLATES[0])[9]);
      const { weight, items } = trail.explain(PROBE_SLATE);
      assert.equal(items.length, PROBE_SLATE.length);
      for (const { serverRelevance, affinity, withheld, utility, contributions } of items) {
        assert.ok(Math.abs(serverRelevance) <= 1, `serverRelevance ${serverRelevance}`);
        for (const term of [weight, affinity, withheld, utility, ...Object.values(contributions)])
          assert.ok(typeof term === 'number' && Math.abs(term) < maxMagnitude, `term ${term}`);
      }
      assert.equal(trail.status.engine, 'simd');
      await trail.close();
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 300 });
});
