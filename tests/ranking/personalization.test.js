// The default ranking, for users with unambiguous preferences.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import {
  DIVERSIFIERS,
  createFeatureGenerator,
  createTopicHistory,
  createTopicSlate,
  generateCatalogue,
  generateHistory,
  generateScoredSlate,
  getCombinations,
  range,
  repeatValue,
  shuffleArray,
} from '../fixtures/synthetic.js';
import { NOW_MS, createTrailWithHistory, getIds, sortBySlateIndex } from '../fixtures/trails.js';
import { mean } from '../reference/math.js';
import { MINUTE_MS } from '../reference/time.js';
import { createSeededRandom, randomIntegerBelow } from '../support/random.js';

const GENRES = ['jazz', 'rock', 'folk', 'soul', 'punk', 'funk', 'blues', 'dub', 'ska', 'opera'];
const formatGenre = (index) => `genre-${index}`;

const addScores = (slate) => slate.map((item, index) => ({ ...item, score: 0.9 - index / 100 }));

for (const [kind, dimensions] of [
  ['topics'],
  ['embeddings', 48],
  ['embeddings', 4096],
  ['both', 48],
]) {
  const label = dimensions ? `${kind}, ${dimensions} dimensions` : kind;

  test(`a user who consumes only opera gets opera first: ${label}`, async () => {
    const addFeatures = createFeatureGenerator(kind, dimensions);
    for (const consumptionCount of [10, 20, 200]) {
      const trail = await createTrailWithHistory(
        createTopicHistory(repeatValue(consumptionCount, 'opera')).map(addFeatures),
      );
      for (const topics of [GENRES, ['jazz', 'opera'], [...repeatValue(49, 'rock'), 'opera']]) {
        const slate = createTopicSlate(topics).map(addFeatures);
        for (const variant of [slate, addScores(slate)]) {
          assert.equal(
            trail.rerank(variant)[0].id,
            slate.at(-1).id,
            `${consumptionCount} consumptions`,
          );
        }
        assert.ok(trail.explain(slate).weight < 0);
      }
    }
  });

  test(`recent topics are demoted for a user who never repeats a topic: ${label}`, async () => {
    const addFeatures = createFeatureGenerator(kind, dimensions);
    for (const consumptionCount of [20, 8, 100]) {
      const trail = await createTrailWithHistory(
        createTopicHistory(range(consumptionCount).map(formatGenre)).map(addFeatures),
      );
      const slate = createTopicSlate([
        formatGenre(consumptionCount - 1),
        formatGenre(consumptionCount - 2),
        ...GENRES,
      ]).map(addFeatures);
      for (const variant of [slate, addScores(slate)]) {
        const { weight, items } = trail.explain(variant);
        const rankChanges = sortBySlateIndex({ items })
          .slice(0, 2)
          .map((item) => item.moved);
        assert.ok(
          weight > 0 && Math.max(...rankChanges) < 0,
          `${consumptionCount} consumptions: ${weight}, ${rankChanges}`,
        );
      }
    }
  });

  test(`the item just consumed is not promoted: ${label}`, async () => {
    const addFeatures = createFeatureGenerator(kind, dimensions);
    const recentItem = addFeatures({
      id: 'just-read',
      topics: ['opera'],
      time: NOW_MS - MINUTE_MS,
    });
    const slate = createTopicSlate([...GENRES, 'opera'])
      .map(addFeatures)
      .toSpliced(5, 0, recentItem);
    for (const repeatCount of [1, 2]) {
      const history = [
        ...createTopicHistory(repeatValue(20, 'opera')).map(addFeatures),
        ...repeatValue(repeatCount, recentItem),
      ];
      const trail = await createTrailWithHistory(history);
      for (const options of [{}, { strength: 10 }, { weight: -5 }, { explore: -1 }]) {
        const rank = trail.rerank(slate, options).indexOf(recentItem);
        assert.ok(rank >= 5, `rank ${rank} with ${JSON.stringify(options)}`);
      }
    }
  });
}

test('no diversifier ranks the item just consumed first', async () => {
  const recentItem = { id: 'just-read', topics: ['opera'], time: NOW_MS - MINUTE_MS };
  const trail = await createTrailWithHistory([
    ...createTopicHistory(repeatValue(20, 'opera')),
    recentItem,
  ]);
  const slate = createTopicSlate(GENRES.slice(0, 9)).toSpliced(5, 0, recentItem);
  for (const diversifier of DIVERSIFIERS) {
    assert.notEqual(
      trail.rerank(slate, { diversifier, diversity: 0.5 })[0],
      recentItem,
      diversifier,
    );
  }
});

test('items that a user consumes repeatedly are ranked first', async () => {
  const repeatedItems = ['milk', 'bread'].map((id) => ({ id, topics: [id] }));
  const history = range(40).map((day) => ({
    ...repeatedItems[day % 2],
    time: NOW_MS - (40 - day) * 1440 * MINUTE_MS,
  }));
  const ranked = (await createTrailWithHistory(history)).rerank([
    ...createTopicSlate(GENRES),
    ...repeatedItems,
  ]);
  assert.deepEqual(getIds(ranked.slice(0, 2)).sort(), ['bread', 'milk']);
});

test("with no history the weight is 0 and the order is the server's", async () => {
  const random = createSeededRandom(1);
  const slate = generateScoredSlate(random, generateCatalogue(random), 30);
  const { weight, items } = (await createTrailWithHistory([])).explain(slate);
  assert.equal(weight, 0);
  assert.deepEqual(getIds(items), getIds(slate.toSorted((a, b) => b.score - a.score)));
});

test('the magnitude of the weight grows with the history length', async () => {
  const weights = [];
  for (const consumptionCount of [2, 4, 20]) {
    weights.push(
      (
        await createTrailWithHistory(createTopicHistory(repeatValue(consumptionCount, 'opera')))
      ).explain(createTopicSlate(GENRES)).weight,
    );
  }
  assert.ok(0 > weights[0] && weights[0] > weights[1] && weights[1] > weights[2], `${weights}`);
});

test('the weight shrinks on a nearly uniform slate, and is 0 if all distances are equal', async () => {
  const trail = await createTrailWithHistory(
    createTopicHistory(repeatValue(20, 'a')).map(({ id, time }) => ({
      id,
      time,
      embedding: [1, 0],
    })),
  );
  const getAbsoluteWeight = (...angles) => {
    const slate = angles.map((angle, id) => ({
      id,
      embedding: [Math.cos(angle), Math.sin(angle)],
    }));
    return Math.abs(trail.explain(slate).weight);
  };
  const wideSlateWeight = getAbsoluteWeight(0.2, 0.6, 1, 1.5, 2, 2.5);
  assert.ok(getAbsoluteWeight(2, 2.005, 2.01, 2.015, 2.02, 2.025) < wideSlateWeight / 2);
  assert.deepEqual(
    [getAbsoluteWeight(), getAbsoluteWeight(1), getAbsoluteWeight(1, -1, 1)],
    [0, 0, 0],
  );
});

test("in a mixed slate, a missing embedding does not change an item's rank on average", async () => {
  for (const [favouriteProbability, options] of [
    [0, {}],
    [0.9, {}],
    [0, { weight: 1 }],
    [0, { weight: -1 }],
  ]) {
    const rankChanges = [];
    for (const seed of range(150)) {
      const random = createSeededRandom(seed);
      const items = generateCatalogue(random, { size: 200 });
      const trail = await createTrailWithHistory(
        generateHistory(random, items.slice(0, 100), 30, favouriteProbability),
      );
      const completeSlate = generateScoredSlate(random, items.slice(100), 40);
      const indicesWithoutEmbedding = new Set(shuffleArray(random, range(40)).slice(0, 10));
      const mixedSlate = completeSlate.map((item, index) =>
        indicesWithoutEmbedding.has(index) ? { ...item, embedding: null } : item,
      );
      const { items: explained } = trail.explain(mixedSlate, options);
      rankChanges.push(
        ...explained
          .filter(({ index }) => indicesWithoutEmbedding.has(index))
          .map(({ moved }) => moved),
      );
      await trail.close();
    }
    assert.ok(rankChanges.length > 0);
    assert.ok(
      Math.abs(mean(rankChanges)) < 1,
      `${mean(rankChanges)} ranks of 40, at favouriteProbability ${favouriteProbability}`,
    );
  }
});

test("variety.calibration centres the weight on the population mean instead of the slate's", async () => {
  const trail = await createTrailWithHistory(createTopicHistory([...'aabbaabbcc']), {
    model: { sidetrailModel: 1, coefficients: { varietySeeking: { mean: 0.1 } } },
  });
  const { varietySeeking } = trail.metrics();
  const weights = [-0.2, 0, 0.2].map((offset) => {
    trail.configure({ variety: { calibration: { mean: varietySeeking + offset, sd: 0.2 } } });
    return trail.explain(createTopicSlate([...'abcdefgh'])).weight;
  });
  assert.ok(weights[0] > 0.1 && Math.abs(weights[1]) < 1e-9 && weights[2] < -0.1, `${weights}`);
});

/** Returns `section`, followed by narrower tags: each level has 4 times as many as the last. */
const generateTags = (random, section, tagCount) =>
  range(tagCount).map((level) =>
    level === 0 ? section : `${section}-${level}-${randomIntegerBelow(random, 2 * 4 ** level)}`,
  );

for (const tagCount of [1, 3, 5, 8]) {
  test(`a user who reads one section gets 8 of the top 10 from it: ${tagCount} tags an item`, async () => {
    const cases = getCombinations({
      seed: range(3),
      consumptionCount: [40, 120],
      sectionCount: [6, 10],
    });
    for (const { seed, consumptionCount, sectionCount } of cases) {
      const random = createSeededRandom(seed);
      const trail = await createTrailWithHistory(
        createTopicHistory(
          range(consumptionCount).map(() => generateTags(random, 'sport', tagCount)),
        ),
      );
      const sections = [...GENRES.slice(0, sectionCount - 1), 'sport'];
      const slate = range(10 * sectionCount).map((id) => ({
        id,
        topics: generateTags(random, sections[id % sectionCount], tagCount),
      }));
      for (const variant of [slate, addScores(slate)]) {
        const topTen = trail.explain(variant).items.slice(0, 10);
        const sportCount = topTen.filter(({ index }) => slate[index].topics[0] === 'sport').length;
        assert.ok(
          sportCount >= 8,
          `${sportCount} with ${JSON.stringify({ seed, consumptionCount, sectionCount })}`,
        );
      }
    }
  });
}
