// The constraints of docs/ranking.md.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createModel } from '../fixtures/models.js';
import {
  CATALOGUE_KINDS,
  createFeatureGenerator,
  createTopicHistory,
  createTopicSlate,
  generateCatalogue,
  generateScoredSlate,
  getCombinations,
  range,
  repeatValue,
  shuffleArray,
} from '../fixtures/synthetic.js';
import { NOW_MS, createTrailWithHistory, getIds, openTrail } from '../fixtures/trails.js';
import { mean, sum } from '../reference/math.js';
import { SERVER_FEATURES, mapNames } from '../reference/model.js';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../reference/time.js';
import { createSeededRandom, randomIntegerBelow } from '../support/random.js';

const FEATURE_KINDS = ['topics', 'embeddings'];
const SIMILARITY_MODEL = createModel({
  serverRank: 0.5,
  interestSimilarity: 0.4,
  varietySeeking: 0.5,
});

/** Returns the unexpectedness of the top of the list, minus that of the server's top. */
function computeTopSurplus({ items }) {
  const topCount = Math.min(10, Math.floor(items.length / 2));
  const sumUnexpectedness = (topItems) => sum(topItems.map((item) => item.unexpectedness));
  return (
    sumUnexpectedness(items.slice(0, topCount)) -
    sumUnexpectedness(items.filter((item, rank) => rank + item.moved < topCount))
  );
}

for (const kind of FEATURE_KINDS) {
  test(`floor: a variety-seeker's top is at least as unexpected as the server's: ${kind}`, async () => {
    const cases = getCombinations({
      seed: range(10),
      candidateCount: [8, 30, 100],
      model: [null, SIMILARITY_MODEL],
    });
    for (const { seed, candidateCount, model } of cases) {
      const random = createSeededRandom(seed);
      const addFeatures = createFeatureGenerator(kind);
      // The user cycles through 12 topics, and every second candidate has one of those.
      const history = createTopicHistory(range(20 + 3 * seed).map((index) => index % 12));
      const candidates = createTopicSlate(
        range(candidateCount).map((index) => randomIntegerBelow(random, 12) + 12 * (index % 2)),
      ).map((item, id) => addFeatures({ ...item, id }));
      const trail = await createTrailWithHistory(history.map(addFeatures));
      const slate = shuffleArray(random, candidates);
      const surplus = computeTopSurplus(trail.explain(slate, { model }));
      assert.ok(surplus >= -1e-9, `${surplus} with seed ${seed} and ${candidateCount} candidates`);
      await trail.close();
    }
  });

  test(`floor: it does not apply to a loyal user, or with variety.calibration: ${kind}`, async () => {
    const addFeatures = createFeatureGenerator(kind);
    const slate = createTopicSlate([...'uvwxyzabcdef']).map(addFeatures);
    const computeSurplus = async (topics, variety = {}) => {
      const history = createTopicHistory(topics).map(addFeatures);
      const trail = await createTrailWithHistory(history, { variety, model: SIMILARITY_MODEL });
      return computeTopSurplus(trail.explain(slate));
    };
    const diverseTopics = [...'abcdefabcdghijkl'];
    assert.ok((await computeSurplus(diverseTopics)) >= -1e-9);
    assert.ok((await computeSurplus(diverseTopics, { calibration: { mean: 2, sd: 0.3 } })) < -1);
    assert.ok((await computeSurplus([...'aaaabaaaaabaaaaa'])) < -1);
  });

  test(`no promotion: a double click does not raise the item for a user who repeats: ${kind}`, async () => {
    const cases = getCombinations({
      seed: range(10),
      repeatProbability: [0.1, 0.4],
      clickGapsMs: [[], [150], [0, 150], [4000]],
    });
    for (const parameters of cases) {
      const { seed, repeatProbability, clickGapsMs } = parameters;
      const random = createSeededRandom(seed);
      const items = generateCatalogue(random, { kind, size: 120 });
      const history = range(60).map((index) => ({
        ...items[random() < repeatProbability ? randomIntegerBelow(random, index) : index],
        time: NOW_MS - (60 - index) * HOUR_MS,
      }));
      const { trail, clock } = await openTrail({}, history);
      const slate = generateScoredSlate(random, items.slice(60), 10 + 5 * seed);
      const clickedItem = trail.rerank(slate)[5];
      for (const gapMs of [0, ...clickGapsMs]) {
        clock.now += gapMs;
        trail.record(clickedItem);
      }
      const { moved } = trail.explain(slate).items.find(({ id }) => id === clickedItem.id);
      assert.ok(moved <= 0, `moved ${moved} with ${JSON.stringify(parameters)}`);
      await trail.close();
    }
  });
}

test('no promotion: a double click counts as one consumption in the repeat features', async () => {
  const getRepeatContributions = async (gapsMs) => {
    const { trail, clock } = await openTrail({}, createTopicHistory([...'aabc']));
    for (const gapMs of [0, ...gapsMs])
      trail.record({ id: 'a0', topics: ['a'], time: NOW_MS + gapMs });
    clock.now += DAY_MS;
    const { items } = trail.explain(createTopicSlate([...'abz']));
    const { repeatCount, repeatOdds } = items.find(({ id }) => id === 'a0').contributions;
    return [repeatCount, repeatOdds];
  };
  const singleClickContributions = await getRepeatContributions([]);
  assert.deepEqual(await getRepeatContributions([150, 9999]), singleClickContributions);
  assert.notDeepEqual(await getRepeatContributions([10_001]), singleClickContributions);
});

test('no promotion: it lasts 30 minutes for a user who repeats, and exempts a staple', async () => {
  const history = range(30).map((day) => ({
    id: `staple-${day % 3}`,
    topics: ['food'],
    time: NOW_MS - (30 - day) * DAY_MS,
  }));
  const newItem = { id: 'new', topics: ['food'] };
  const staple = { id: 'staple-0', topics: ['food'] };
  const { trail, clock } = await openTrail({}, [...history, newItem, staple]);
  const slate = [...createTopicSlate([...'uvwxyz']), newItem, staple];
  const getRanks = (minutes) => {
    clock.now = NOW_MS + minutes * MINUTE_MS;
    const ranked = trail.rerank(slate, { learn: false });
    return [ranked.indexOf(staple), ranked.indexOf(newItem)];
  };
  assert.deepEqual(getRanks(29), [0, 7]);
  assert.deepEqual(getRanks(31), [0, 1]);
});

test('no promotion: a model with a high repeatCount lifts it, except for the latest consumption', async () => {
  const history = [...createTopicHistory(repeatValue(6, 'a')), { id: 'latest', topics: ['a'] }];
  const trail = await createTrailWithHistory(history);
  const slate = [...createTopicSlate([...'xyz']), history[0], history.at(-1)];
  const getRanks = (repeatCount) => {
    const ranked = trail.rerank(slate, { model: createModel({ serverRank: 0.5, repeatCount }) });
    return slate.slice(3).map((item) => ranked.indexOf(item));
  };
  assert.deepEqual(getRanks(1.2), [3, 4]);
  assert.deepEqual(getRanks(1.5), [0, 4]);
});

/**
 * Shows `roundCount` slates of new items to a user with a history of topic 'a', and records the
 * item that `selectItem(shown, slate, random)` returns. Returns the trail.
 */
async function simulateChoices(options, seed, roundCount, selectItem) {
  const random = createSeededRandom(seed);
  const { trail, clock } = await openTrail(options, createTopicHistory(repeatValue(10, 'a')));
  for (const round of range(roundCount)) {
    const slate = shuffleArray(random, [...'aabbccddeeff']).map((topic, rank) => ({
      id: `${round}-${rank}`,
      topics: [topic],
      score: -rank,
    }));
    trail.record(selectItem(trail.rerank(slate), slate, random));
    clock.now += 2 * MINUTE_MS;
  }
  return trail;
}

const PROBE_SLATE = createTopicSlate([...'fedcbafedcba']);
const getMeanRankChange = (trail) =>
  mean(trail.explain(PROBE_SLATE).items.map((item) => Math.abs(item.moved)));

test("fallback: the order returns to the server's if choices follow it and not the history", async () => {
  const model = createModel({ serverRank: 0.5, recentCloseness: 0.5, interestSimilarity: 0.5 });
  const selectServerFirst = (_, slate) => slate[0];
  const selectFamiliar = (shown) => shown.find((item) => item.topics[0] === 'a');
  const computeRankChanges = (selectItem) =>
    Promise.all(
      range(10).map(async (seed) =>
        getMeanRankChange(await simulateChoices({ model }, seed, 60, selectItem)),
      ),
    );
  const fallbackChanges = await computeRankChanges(selectServerFirst);
  const familiarChanges = await computeRankChanges(selectFamiliar);
  assert.ok(fallbackChanges.filter((change) => change === 0).length >= 8, `${fallbackChanges}`);
  assert.ok(Math.min(...familiarChanges) > 1, `${familiarChanges}`);
});

test("fallback: the default model's reordering shrinks when choices follow the server", async () => {
  const computeRankChange = async (learn) => {
    const trails = await Promise.all(
      range(10).map((seed) =>
        simulateChoices({ ranking: { learn } }, seed, 30, (_, slate) => slate[0]),
      ),
    );
    return mean(trails.map(getMeanRankChange));
  };
  const [learnedChange, priorChange] = await Promise.all([true, false].map(computeRankChange));
  assert.ok(learnedChange < priorChange / 2, `${learnedChange} and ${priorChange}`);
});

test('no feedback loop: personalisation is damped after choices of promoted items', async () => {
  // The variances are 0 and the means are small, so that only the damping responds to choices.
  const means = { serverRank: 0.02, interestSimilarity: 0.05 };
  async function getSimilarityContribution({ positionBias, learn = true, strength }) {
    const model = createModel({ ...means, positionBias });
    const { trail, clock } = await openTrail({ model }, createTopicHistory([...'abcabdabea']));
    for (const round of range(12)) {
      const slate = [...'uvwxyzedcba'].map((topic) => ({
        id: `${round}-${topic}`,
        topics: [topic],
      }));
      const topic = 'abc'[round % 3];
      const shown = trail.rerank(slate, { learn, strength });
      trail.record(shown.find((item) => item.topics[0] === topic));
      clock.now += HOUR_MS;
    }
    const { items } = trail.explain(createTopicSlate([...'abcuvwxyz']));
    return items.find(({ id }) => id === 'a0').contributions.interestSimilarity;
  }
  const undamped = await getSimilarityContribution({ positionBias: 1, learn: false });
  const ratios = [];
  for (const [positionBias, strength] of [
    [1, 10],
    [0, 10],
    [1, 0],
  ])
    ratios.push((await getSimilarityContribution({ positionBias, strength })) / undamped);
  const [promotedRatio, unbiasedRatio, unpromotedRatio] = ratios;
  assert.ok(promotedRatio < 0.2 && unbiasedRatio > 0.99 && unpromotedRatio > 0.99, `${ratios}`);
});

test('no feedback loop: a user who consumes only opera still gets opera first', async () => {
  const { trail, clock } = await openTrail({}, createTopicHistory(repeatValue(12, 'opera')));
  for (const round of range(80)) {
    const slate = [...'uvwxyz', 'opera'].map((topic) => ({
      id: `${round}-${topic}`,
      topics: [topic],
    }));
    const [firstItem] = trail.rerank(slate);
    assert.equal(firstItem, slate.at(-1), `round ${round}`);
    trail.record(firstItem);
    clock.now += HOUR_MS;
  }
});

test('server order: negative coefficients in a model do not reverse it', async () => {
  const model = createModel(mapNames(SERVER_FEATURES, () => -5));
  const cases = getCombinations({ kind: CATALOGUE_KINDS, scoreType: ['unknown', 'logit'] });
  for (const { kind, scoreType } of cases) {
    const random = createSeededRandom(1);
    const slate = generateScoredSlate(random, generateCatalogue(random, { kind }), 40);
    slate[7].score = 30;
    const trail = await createTrailWithHistory([], { model });
    const { items } = trail.explain(slate, { scoreType });
    assert.deepEqual(getIds(items), getIds(slate.toSorted((a, b) => b.score - a.score)));
    assert.ok(items[0].serverRelevance > items.at(-1).serverRelevance);
  }
});

test("server order: always choosing the server's last item does not reverse it", async () => {
  const slate = range(12).map((rank) => ({ id: rank, topics: ['z'], score: -rank }));
  for (const scoreType of ['unknown', 'logit']) {
    const options = { ranking: { scoreType } };
    const trail = await simulateChoices(options, 1, 100, (_, candidates) => candidates.at(-1));
    assert.deepEqual(trail.rerank(slate), slate);
  }
});

test('server order: at strength 0 or a fixed weight, choices do not change its terms', async () => {
  const slate = range(12).map((rank) => ({ id: rank, topics: ['z'], score: -(rank ** 2) }));
  const trails = await Promise.all(
    [0, 20].map((roundCount) => simulateChoices({}, 1, roundCount, (shown) => shown.at(-1))),
  );
  const getRelevances = (options) =>
    trails.map((trail) => trail.explain(slate, options).items.map((item) => item.serverRelevance));
  assert.notDeepEqual(...getRelevances({}));
  assert.deepEqual(...getRelevances({ strength: 0 }));
  assert.deepEqual(...getRelevances({ weight: 0.5 }));
});

test('no feedback loop: a user who takes one topic keeps getting it first when items have several', async () => {
  const random = createSeededRandom(3);
  const { trail, clock } = await openTrail();
  const ranks = range(70).map((round) => {
    const slate = shuffleArray(random, [...'aabcdefghi']).map((topic, rank) => ({
      id: `${round}-${rank}`,
      topics: random() < 0.4 ? [topic, `tag-${Math.floor(random() * 5)}`] : [topic],
      score: -rank,
    }));
    const shown = trail.rerank(slate);
    const rank = shown.findIndex(({ topics }) => topics[0] === 'a');
    trail.record(shown[rank]);
    clock.now += DAY_MS;
    return rank;
  });
  const firstCount = ranks.slice(30).filter((rank) => rank === 0).length;
  assert.ok(firstCount >= 36, `first in ${firstCount} of the last 40 slates: ${ranks}`);
});
