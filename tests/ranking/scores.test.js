// How the shape and the declared type of the server's scores affect the order.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertClose } from '../fixtures/assertions.js';
import { createModel } from '../fixtures/models.js';
import {
  CATALOGUE_KINDS,
  createFeatureGenerator,
  createTopicHistory,
  createTopicSlate,
  generateCatalogue,
  generateHistory,
  generateScoredSlate,
  getCombinations,
  range,
  repeatValue,
} from '../fixtures/synthetic.js';
import { createTrailWithHistory, getIds, openTrail, sortBySlateIndex } from '../fixtures/trails.js';
import { createSeededRandom } from '../support/random.js';

const toProbability = (logit) => 1 / (1 + Math.exp(-logit));
const mapScores = (slate, getScore) =>
  slate.map((item, index) => ({ ...item, score: getScore(item.score, index) }));

/** Each returns the score at a rank, where rank 0 is far above the others. */
const OUTLIER_SCORE_SHAPES = {
  tied: (rank) => (rank === 0 ? 0.99 : 0.01),
  descending: (rank) => (rank === 0 ? 0.99 : 0.02 - rank / 20_000),
  negative: (rank) => (rank === 0 ? -3 : -900 - rank / 10),
};

for (const kind of ['topics', 'embeddings']) {
  test(`a candidate scored far above the rest stays in the top 3: ${kind}`, async () => {
    const addFeatures = createFeatureGenerator(kind);
    const cases = getCombinations({
      shapeName: Object.keys(OUTLIER_SCORE_SHAPES),
      candidateCount: [50, 100, 300],
      consumptionCount: [8, 12],
      topicCount: [1, 3, 6],
    });
    for (const parameters of cases) {
      const { shapeName, candidateCount, consumptionCount, topicCount } = parameters;
      const trail = await createTrailWithHistory(
        createTopicHistory(repeatValue(consumptionCount, 'topic-0')).map(addFeatures),
      );
      const topics = range(candidateCount).map((rank) =>
        rank === 0 ? 'politics' : `topic-${rank % topicCount}`,
      );
      const slate = mapScores(createTopicSlate(topics).map(addFeatures), (_, rank) =>
        OUTLIER_SCORE_SHAPES[shapeName](rank),
      );
      const rank = trail.rerank(slate).indexOf(slate[0]);
      assert.ok(rank < 3, `rank ${rank} with ${JSON.stringify(parameters)}`);
      await trail.close();
    }
  });
}

for (const kind of ['topics', 'embeddings']) {
  test(`a low-scored filler changes the first item for at most 2 of 200 users: ${kind}`, async () => {
    const cases = getCombinations({ candidateCount: [20, 100], fillerScore: [-1, -1e6] });
    const changeCounts = cases.map(() => 0);
    for (const seed of range(200)) {
      const random = createSeededRandom(seed);
      const items = generateCatalogue(random, { kind, size: 160 });
      const trail = await createTrailWithHistory(
        generateHistory(random, items.slice(101), 25, random()),
      );
      cases.forEach(({ candidateCount, fillerScore }, caseIndex) => {
        const slate = mapScores(items.slice(0, candidateCount), () => 0.5 + 0.4 * random());
        const [firstItem, firstItemWithFiller] = [
          slate,
          [...slate, { ...items[100], score: fillerScore }],
        ].map((candidates) => trail.rerank(candidates, { learn: false })[0]);
        if (firstItem !== firstItemWithFiller) changeCounts[caseIndex]++;
      });
      await trail.close();
    }
    assert.ok(Math.max(...changeCounts) <= 2, `${changeCounts} for ${JSON.stringify(cases)}`);
  });
}

test('with scoreType, a candidate passes another only if the history outweighs their gap', async () => {
  const model = createModel({ serverLogit: 1, interestSimilarity: 1 });
  const trail = await createTrailWithHistory(createTopicHistory(repeatValue(5, 'opera')), {
    model,
  });
  // The z-scores are ±1 and the confidence is 5 / (5 + 5), so opera gains 1 logit on politics.
  for (const [gap, expectedId] of [
    [0.01, 'opera1'],
    [0.99, 'opera1'],
    [1.01, 'politics0'],
    [500, 'politics0'],
  ]) {
    const slate = mapScores(createTopicSlate(['politics', 'opera']), (_, rank) => -2 - gap * rank);
    assert.equal(trail.explain(slate, { scoreType: 'logit' }).items[0].id, expectedId);
    assert.equal(
      trail.explain(mapScores(slate, toProbability), { scoreType: 'probability' }).items[0].id,
      expectedId,
    );
  }
});

test('the default model respects wide calibrated gaps, and reorders across narrow ones', async () => {
  const trail = await createTrailWithHistory(createTopicHistory(repeatValue(20, 'opera')));
  const getFirstId = (scores, scoreType) => {
    const slate = mapScores(createTopicSlate(['politics', 'opera']), (_, rank) => scores[rank]);
    return trail.explain(slate, { scoreType }).items[0].id;
  };
  assert.equal(getFirstId([0.6, 0.001], 'probability'), 'politics0');
  assert.equal(getFirstId([0.6, 0.55], 'probability'), 'opera1');
  assert.equal(getFirstId([0.6, 0.001], 'unknown'), 'opera1');
});

async function createScenario(kind) {
  const random = createSeededRandom(3);
  const items = generateCatalogue(random, { kind });
  const fixture = await openTrail({}, generateHistory(random, items, 30, 0.6));
  return { ...fixture, slate: generateScoredSlate(random, items, 20) };
}

test('probabilities, their logits and shifted logits give the same terms', async () => {
  for (const kind of CATALOGUE_KINDS) {
    const { trail, slate } = await createScenario(kind);
    const expected = trail.explain(slate, { scoreType: 'logit' });
    for (const [scoreType, getScore] of [
      ['probability', toProbability],
      ['logit', (score) => score - 40],
    ]) {
      assertClose(trail.explain(mapScores(slate, getScore), { scoreType }), expected, 1e-9);
    }
  }
});

test('with scoreType, serverLogit is the only server feature that contributes', async () => {
  const { trail, slate } = await createScenario('both');
  for (const { contributions, serverRelevance } of trail.explain(slate, { scoreType: 'logit' })
    .items) {
    const { serverRank, serverScore, serverLead, serverLogit } = contributions;
    assertClose([serverRank, serverScore, serverLead, serverLogit], [0, 0, 0, serverRelevance]);
  }
});

test('probabilities of 0 and 1 and extreme logits give finite terms in score order', async () => {
  const { trail, errors, slate } = await createScenario('both');
  for (const [scoreType, scores] of [
    ['probability', [1, 0.5, 1e-300, 0]],
    ['probability', [0, 0, 0, 0]],
    ['logit', [1.7e308, 0, -50, -1.7e308]],
  ]) {
    const scoredSlate = mapScores(slate.slice(0, 4), (_, rank) => scores[rank]);
    const { weight, items } = trail.explain(scoredSlate, { scoreType });
    assert.ok([weight, ...items.map((item) => item.utility)].every(Number.isFinite));
    assert.deepEqual(trail.rerank(scoredSlate, { scoreType, strength: 0 }), scoredSlate);
  }
  assert.deepEqual(errors, []);
});

test("a probability outside [0, 1] is reported, and the slate is ranked as 'unknown'", async () => {
  const { trail, errors, slate } = await createScenario('both');
  for (const score of [1.01, -0.01]) {
    const invalidSlate = mapScores(slate, toProbability).with(3, { ...slate[3], score });
    assert.deepEqual(
      trail.explain(invalidSlate, { scoreType: 'probability' }),
      trail.explain(invalidSlate),
    );
    const [{ code, message }, ...otherErrors] = errors.splice(0);
    assert.deepEqual([code, otherErrors], ['invalid-score', []]);
    assert.match(message, new RegExp(`slate\\[3\\].*score.*got ${score}`));
  }
});

test('scoreType has no effect on a slate without scores, or through a pinned score', async () => {
  const { trail, errors, slate } = await createScenario('both');
  const options = { scoreType: 'probability', learn: false };
  const unscoredSlate = mapScores(slate, () => undefined);
  assert.deepEqual(trail.explain(unscoredSlate, options), trail.explain(unscoredSlate));
  const probabilitySlate = mapScores(slate, toProbability);
  const advert = { id: 'advert', score: 1e6, pinned: true };
  assert.deepEqual(getIds(trail.rerank([...probabilitySlate, advert], options)), [
    ...getIds(trail.rerank(probabilitySlate, options)),
    'advert',
  ]);
  assert.deepEqual(errors, []);
});

test('scoreType can be a default of the trail, and an unknown value is refused', async () => {
  const { trail, slate } = await createScenario('both');
  const getRelevances = (options) =>
    sortBySlateIndex(trail.explain(slate, options)).map((item) => item.serverRelevance);
  const [unknownRelevances, logitRelevances] = [{}, { scoreType: 'logit' }].map(getRelevances);
  assert.notDeepEqual(logitRelevances, unknownRelevances);
  trail.configure({ ranking: { scoreType: 'logit' } });
  assert.deepEqual(getRelevances(), logitRelevances);
  assert.deepEqual(getRelevances({ scoreType: 'unknown' }), unknownRelevances);
  assert.throws(() => trail.rerank(slate, { scoreType: 'odds' }), {
    code: 'invalid-option',
    message: /options\.scoreType must be one of unknown, probability, logit, got "odds"/,
  });
});
