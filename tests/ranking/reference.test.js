import assert from 'node:assert/strict';
import { test } from 'node:test';
import { generateModel } from '../fixtures/models.js';
import {
  AGGREGATIONS,
  CATALOGUE_KINDS,
  DIVERSIFIERS,
  UNEXPECTEDNESS_METHODS,
  VARIETY_OPTION_VALUES,
  generateCatalogue,
  generateHistory,
  generateScoredSlate,
  getCombinations,
  pickRandom,
  range,
} from '../fixtures/synthetic.js';
import { NOW_MS, getIds, openTrailAndReference } from '../fixtures/trails.js';
import { DAY_MS, MINUTE_MS } from '../reference/time.js';
import { computeUnexpectedness } from '../reference/unexpectedness.js';
import { computeFeatures, computeUtilities } from '../reference/utility.js';
import { createSeededRandom, randomIntegerBelow } from '../support/random.js';
import { ReferenceComparison, addPinsAndMissingScores, generateFeedOptions } from './support.js';

const MIN_COVERAGE = 0.9;

const generateMethodOptions = (random, unexpectedness) => ({
  unexpectedness,
  unimodal: random() < 0.3,
  preferredDistance: pickRandom(random, [1, 0.6]),
  ...(random() < 0.3 && { bandwidth: pickRandom(random, [0.45, 1.15]) }),
});

const AGGREGATION_AND_DIVERSIFIER_CASES = getCombinations({
  aggregation: AGGREGATIONS,
  diversifier: [undefined, ...DIVERSIFIERS],
});

for (const distance of VARIETY_OPTION_VALUES.distance) {
  test(`all 3,600 combinations of methods equal the reference: ${distance} distance`, async (testContext) => {
    const comparison = new ReferenceComparison();
    const varietyCases = getCombinations({ ...VARIETY_OPTION_VALUES, distance: [distance] });
    for (const [seed, varietyOptions] of varietyCases.entries()) {
      const random = createSeededRandom(seed + 100 * distance.length);
      const calibration = random() < 0.2 ? { mean: 1, sd: 0.4 } : undefined;
      const settings = {
        variety: { ...varietyOptions, calibration },
        ranking: {
          affinity: pickRandom(random, [1, 1, 0, 2]),
          scoreType: pickRandom(random, ['unknown', 'unknown', 'logit']),
        },
        ...(random() < 0.5 && { model: generateModel(random) }),
      };
      const items = generateCatalogue(random, {
        kind: pickRandom(random, CATALOGUE_KINDS),
        size: 30,
      });
      const events = generateHistory(random, items, 3 + randomIntegerBelow(random, 18), random());
      const slate = addPinsAndMissingScores(random, generateScoredSlate(random, items, 10));
      const { trail, reference, errors } = await openTrailAndReference(settings, events);
      const featureSet = computeFeatures(reference.createRequest(slate));

      for (const method of UNEXPECTEDNESS_METHODS) {
        const methodOptions = generateMethodOptions(random, method);
        const unexpectedness = computeUnexpectedness(
          reference.createRequest(slate, methodOptions),
          method,
        );
        for (const { aggregation, diversifier } of AGGREGATION_AND_DIVERSIFIER_CASES) {
          const diversityOptions = diversifier && {
            diversifier,
            diversity: pickRandom(random, [0.3, 0.7, 1]),
          };
          const options = {
            ...methodOptions,
            aggregation,
            ...diversityOptions,
            ...generateFeedOptions(random, items),
          };
          const request = reference.createRequest(slate, options);
          const utilities = computeUtilities(request, featureSet, unexpectedness);
          comparison.assertMatches(
            trail.explain(slate, options),
            reference.rankRequest(request, utilities),
            { seed, ...settings, ...options, after: getIds(options.after ?? []) },
          );
        }
      }
      assert.deepEqual(errors, []);
      await trail.close();
    }
    comparison.assertCoverage(testContext, MIN_COVERAGE);
  });
}

/** Declares a test that compares one `explain` for each of 60 seeds of `generateCase(random)`. */
function testAgainstReference(subject, generateCase) {
  test(`the ranking equals the reference for ${subject}`, async (testContext) => {
    const comparison = new ReferenceComparison();
    for (const seed of range(60)) {
      const { settings = {}, history, slate, options } = generateCase(createSeededRandom(seed));
      const { trail, reference } = await openTrailAndReference(settings, history);
      comparison.assertMatches(trail.explain(slate, options), reference.explain(slate, options), {
        seed,
      });
      await trail.close();
    }
    comparison.assertCoverage(testContext, MIN_COVERAGE);
  });
}

const generateAnyCatalogue = (random, parameters) =>
  generateCatalogue(random, { kind: pickRandom(random, CATALOGUE_KINDS), ...parameters });

testAgainstReference('a user who never repeats a topic', (random) => {
  const items = generateAnyCatalogue(random, { topics: 400, dimensions: 35 });
  const history = items
    .slice(0, 5 + randomIntegerBelow(random, 25))
    .map((item, index) => ({ ...item, time: NOW_MS - index * DAY_MS }));
  const nearDuplicates = history
    .slice(0, 3)
    .map((item) => ({ ...item, id: `like-${item.id}`, score: random() }));
  return {
    history,
    slate: [...nearDuplicates, ...generateScoredSlate(random, items.slice(30), 12)],
  };
});

testAgainstReference('long histories with double clicks, at several depths', (random) => {
  const items = generateAnyCatalogue(random, { size: 150, dimensions: 7, topics: 5 });
  const consumptions = generateHistory(random, items, pickRandom(random, [40, 40, 290]), random());
  const history = consumptions.flatMap((item) =>
    random() < 0.15
      ? [{ ...item, time: item.time - pickRandom(random, [150, 9000, 11_000]) }, item]
      : [item],
  );
  return {
    settings: { variety: { depth: pickRandom(random, [8, 40]) } },
    history,
    slate: generateScoredSlate(random, items, 12),
  };
});

/** Each maps a standard normal value and a slate index to a score. */
const SCORE_SHAPES = {
  probabilities: (value) => 1 / (1 + Math.exp(2 - 2 * value)),
  'heavy-tailed scores': (value) => Math.exp(3 * value),
  'one outlier and one filler': (value, index) => [500, -1e6][index] ?? value,
};

for (const [shapeName, getScore] of Object.entries(SCORE_SHAPES)) {
  testAgainstReference(`${shapeName}, with every scoreType and a model per call`, (random) => {
    const items = generateAnyCatalogue(random);
    return {
      history: generateHistory(random, items, 12, random()),
      slate: generateScoredSlate(random, items, pickRandom(random, [4, 7, 14])).map(
        (item, index) => ({ ...item, score: getScore(item.score, index) }),
      ),
      options: {
        scoreType: pickRandom(random, ['unknown', 'probability', 'logit']),
        model: generateModel(random),
      },
    };
  });
}

testAgainstReference('tied scores', (random) => {
  const items = generateCatalogue(random, { kind: 'topics' });
  const scoreScale = pickRandom(random, [0, 1, 2]);
  return {
    history: generateHistory(random, items, 12, random()),
    slate: generateScoredSlate(random, items, 12).map((item) => ({
      ...item,
      score: Math.round(scoreScale * item.score),
    })),
  };
});

const generateSessionOptions = (random, items) => ({
  ...(random() < 0.3 && generateFeedOptions(random, items)),
  ...(random() < 0.2 && { diversity: 0.4, diversifier: pickRandom(random, DIVERSIFIERS) }),
  ...(random() < 0.3 && { key: pickRandom(random, ['top', 'more']) }),
  ...(random() < 0.3 && { demoteIgnored: pickRandom(random, [1, 3]) }),
  ...(random() < 0.2 && { scoreType: 'logit' }),
  learn: random() < 0.9,
});

// A slate or a choice that depends on a near tie is left out of the session, so that the states of
// the engine and the reference cannot diverge.
for (const kind of CATALOGUE_KINDS) {
  test(`sessions of slates, re-renders, stable orders and choices equal the reference: ${kind}`, async (testContext) => {
    const comparison = new ReferenceComparison();
    let [choiceCount, skippedChoiceCount] = [0, 0];
    for (const seed of range(10)) {
      const random = createSeededRandom(seed);
      const items = generateCatalogue(random, {
        kind,
        size: pickRandom(random, [40, 150]),
        dimensions: 35,
      });
      const { trail, reference, clock } = await openTrailAndReference(
        seed % 2 ? { model: generateModel(random) } : {},
        generateHistory(random, items, 3 * seed, random()),
      );
      let slate;
      for (const step of range(30)) {
        if (!slate || random() < 0.7)
          slate = addPinsAndMissingScores(random, generateScoredSlate(random, items, 16));
        const options = generateSessionOptions(random, items);
        const expected = reference.explain(slate, options);
        if (comparison.assertMatches(trail.explain(slate, options), expected, { seed, step })) {
          assert.deepEqual(getIds(trail.rerank(slate, options)), getIds(expected.items));
          reference.recordImpression(expected);
        }

        clock.now += pickRandom(random, [0, 1, 1, 12, 30, 31, 900]) * MINUTE_MS;
        for (let clickCount = randomIntegerBelow(random, 3); clickCount > 0; clickCount--) {
          const item = slate[expected.items[Math.floor(random() ** 2 * slate.length)].index];
          const choice = reference.findChoice(item);
          if (choice) choiceCount++;
          if (choice?.isDetermined === false) skippedChoiceCount++;
          else for (const implementation of [trail, reference]) implementation.record(item);
        }
      }
      await trail.close();
    }
    comparison.assertCoverage(testContext, MIN_COVERAGE);
    const summary = `${skippedChoiceCount} of ${choiceCount} choices skipped`;
    testContext.diagnostic(summary);
    assert.ok(choiceCount > 100 && skippedChoiceCount < 0.15 * choiceCount, summary);
  });
}
