import assert from 'node:assert/strict';
import { test } from 'node:test';
import {
  DIVERSIFIERS,
  createTopicHistory,
  createTopicSlate,
  generateCatalogue,
  generateScoredSlate,
  range,
  repeatValue,
} from '../fixtures/synthetic.js';
import { createTrailWithHistory, getIds } from '../fixtures/trails.js';
import { getVectors } from '../reference/distance.js';
import { countOccurrences, dot, getUnique, mean, normalizeVector } from '../reference/math.js';
import { createSeededRandom } from '../support/random.js';

const joinFirstTopics = (items) => items.map((item) => item.topics[0]).join('');
const GROUPED_SLATE = createTopicSlate([...'aaaaaabbbbbbcccccc']);
const UNIFORM_HISTORY = createTopicHistory([...'abcabc']);

function computeMeanSimilarity(items, space) {
  const vectors = getVectors(items, space).map(normalizeVector);
  const similarities = vectors.flatMap((a, index) =>
    vectors.slice(0, index).map((b) => Math.max(0, dot(a, b))),
  );
  return mean(similarities);
}

for (const diversifier of ['mmr', 'dpp', 'ssd']) {
  test(`higher diversity lowers the similarity of the top items, by topics or embeddings: ${diversifier}`, async () => {
    const trail = await createTrailWithHistory([]);
    for (const [kind, space] of [
      ['topics', 'topics'],
      ['embeddings', 'embedding'],
    ]) {
      const slates = range(20)
        .map(createSeededRandom)
        .map((random) => generateScoredSlate(random, generateCatalogue(random, { kind }), 50));
      const meanSimilarities = [0, 0.35, 0.6, 1].map((diversity) =>
        mean(
          slates.map((slate) =>
            computeMeanSimilarity(
              trail.rerank(slate, { diversity, diversifier }).slice(0, 6),
              space,
            ),
          ),
        ),
      );
      assert.ok(
        meanSimilarities
          .slice(1)
          .every((similarity, index) => similarity < meanSimilarities[index]),
        `${meanSimilarities}`,
      );
    }
  });
}

for (const diversifier of ['mmr', 'ssd', 'calibration']) {
  test(`diversity 0.001 does not change the order: ${diversifier}`, async () => {
    const slate = GROUPED_SLATE.map((item, index) => ({ ...item, score: -index }));
    const options = { diversifier, diversity: 0.001, strength: 0 };
    assert.deepEqual(
      getIds((await createTrailWithHistory(UNIFORM_HISTORY)).rerank(slate, options)),
      getIds(slate),
    );
  });
}

test('DPP skips a duplicate at any diversity above 0, because it adds no volume', async () => {
  const ranked = (await createTrailWithHistory([])).rerank(GROUPED_SLATE, {
    diversifier: 'dpp',
    diversity: 0.001,
  });
  assert.equal(joinFirstTopics(ranked.slice(0, 3)), 'abc');
});

for (const diversifier of DIVERSIFIERS) {
  const highDiversityOptions = { diversifier, diversity: 0.95, strength: 0 };

  test(`diversity mixes topics in the top ranks, even at strength 0: ${diversifier}`, async () => {
    const trail = await createTrailWithHistory(UNIFORM_HISTORY);
    assert.equal(
      getUnique(joinFirstTopics(trail.rerank(GROUPED_SLATE, highDiversityOptions).slice(0, 3)))
        .length,
      3,
    );
    assert.deepEqual(
      trail.rerank(GROUPED_SLATE, { ...highDiversityOptions, diversity: 0 }),
      GROUPED_SLATE,
    );
  });

  test(`diversity is applied to the personalised utility: ${diversifier}`, async () => {
    const trail = await createTrailWithHistory(createTopicHistory(repeatValue(20, 'c')));
    assert.equal(trail.rerank(GROUPED_SLATE, { diversifier, diversity: 0.3 })[0].id, 'c12');
  });

  test(`items after the first top ranks are ordered by utility: ${diversifier}`, async () => {
    const ranked = (await createTrailWithHistory(UNIFORM_HISTORY)).rerank(GROUPED_SLATE, {
      ...highDiversityOptions,
      top: 3,
    });
    const topItems = ranked.slice(0, 3);
    assert.equal(getUnique(joinFirstTopics(topItems)).length, 3);
    assert.deepEqual(
      ranked.slice(3),
      GROUPED_SLATE.filter((item) => !topItems.includes(item)),
    );
  });

  test(`page two is diversified against page one, through after or keep: ${diversifier}`, async () => {
    const trail = await createTrailWithHistory(UNIFORM_HISTORY);
    const [firstPage, secondPage] = [GROUPED_SLATE.slice(0, 3), GROUPED_SLATE.slice(3)];
    assert.equal(
      trail.rerank(secondPage, { ...highDiversityOptions, diversity: 0.6 })[0].topics[0],
      'a',
    );
    assert.notEqual(
      trail.rerank(secondPage, { ...highDiversityOptions, after: firstPage })[0].topics[0],
      'a',
    );
    assert.notEqual(
      trail.rerank(GROUPED_SLATE, { ...highDiversityOptions, keep: 3 })[3].topics[0],
      'a',
    );
  });

  test(`a pinned item penalises similar candidates: ${diversifier}`, async () => {
    const slate = GROUPED_SLATE.with(0, { ...GROUPED_SLATE[0], pinned: true });
    assert.notEqual(
      (await createTrailWithHistory(UNIFORM_HISTORY)).rerank(slate, highDiversityOptions)[1]
        .topics[0],
      'a',
    );
  });

  test(`identical items keep their order: ${diversifier}`, async () => {
    const slate = range(30).map((id) => ({ id, topics: ['a'], embedding: [0.3, -0.7, 0.1] }));
    const ranked = (await createTrailWithHistory(UNIFORM_HISTORY)).rerank(slate, {
      ...highDiversityOptions,
      diversity: 1,
    });
    assert.deepEqual(getIds(ranked), getIds(slate));
  });
}

test('the diversifier is MMR by default', async () => {
  const random = createSeededRandom(1);
  const [trail, slate] = [
    await createTrailWithHistory([]),
    generateScoredSlate(random, generateCatalogue(random), 40),
  ];
  const getOrder = (diversifier) =>
    getIds(trail.rerank(slate, { diversity: 0.5, diversifier })).join();
  assert.equal(getOrder(undefined), getOrder('mmr'));
  assert.equal(getUnique(DIVERSIFIERS.map(getOrder)).length, 4);
});

test("calibration moves the list's topic distribution towards the user's", async () => {
  const trail = await createTrailWithHistory(createTopicHistory([...'bbbbbbbccc']), {
    variety: { decay: 'none' },
  });
  const slate = createTopicSlate([...'abc'].flatMap((topic) => repeatValue(10, topic)));
  const countTopTenTopics = (diversity) =>
    countOccurrences(
      joinFirstTopics(
        trail.rerank(slate, { diversifier: 'calibration', diversity, strength: 0 }).slice(0, 10),
      ),
    );
  assert.deepEqual(Object.fromEntries(countTopTenTopics(1)), { b: 7, c: 3 });
  assert.ok(countTopTenTopics(0.3).get('a') > 0 && countTopTenTopics(0.3).get('a') < 10);
});

test('SSD repeats a topic once it is outside diversityWindow', async () => {
  const trail = await createTrailWithHistory([]);
  const slate = createTopicSlate([...'aaabbbcccddd']);
  const getTopFourTopics = (diversityWindow) =>
    joinFirstTopics(
      trail.rerank(slate, { diversifier: 'ssd', diversity: 0.99, diversityWindow }),
    ).slice(0, 4);
  assert.deepEqual([getTopFourTopics(1), getTopFourTopics(3)], ['abab', 'abcd']);
});

test('DPP keeps alternating topics after every topic is covered', async () => {
  const ranked = (await createTrailWithHistory([])).rerank(GROUPED_SLATE, {
    diversifier: 'dpp',
    diversity: 0.9,
  });
  assert.doesNotMatch(joinFirstTopics(ranked.slice(0, 12)), /(.)\1/);
});
