// Measures each approximation's effect on the order, on public datasets. docs/ranking.md lists the
// results.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { computeEmbeddings } from '../fixtures/embeddings.js';
import { getIds, openTrailAndReference } from '../fixtures/trails.js';
import { countOccurrences, getUnique, mean } from '../reference/math.js';
import {
  getDatasetSkipReason,
  readConsumptionsByUser,
  readDatasetTable,
} from '../support/datasets.js';

/** Prints agreement statistics of `[engineOrder, exactOrder]` pairs and checks the overlap. */
function assertAgreement(context, orderPairs, minTopTenOverlap) {
  assert.ok(orderPairs.length > 0, 'expected at least one slate');
  const sameFirstFraction = mean(
    orderPairs.map(([engineOrder, exactOrder]) => +(engineOrder[0] === exactOrder[0])),
  );
  const topTenOverlap = mean(
    orderPairs.map(([engineOrder, exactOrder]) =>
      mean(engineOrder.slice(0, 10).map((id) => +(exactOrder.indexOf(id) < 10))),
    ),
  );
  const meanRankShift = mean(
    orderPairs.flatMap(([engineOrder, exactOrder]) =>
      engineOrder.map((id, rank) => Math.abs(exactOrder.indexOf(id) - rank)),
    ),
  );
  const [firstText, overlapText] = [sameFirstFraction, topTenOverlap].map(
    (share) => `${(100 * share).toFixed(1)}%`,
  );
  context.diagnostic(
    `${orderPairs.length} slates: same first ${firstText}, same top ten ${overlapText}, mean shift ${meanRankShift.toFixed(3)}`,
  );
  assert.ok(topTenOverlap >= minTopTenOverlap, overlapText);
}

function readMovieLens() {
  const consumptionsByUser = new Map();
  for (const { userId, movieId, timestamp } of readDatasetTable('movielens', 'ratings.csv')) {
    if (!consumptionsByUser.has(userId)) consumptionsByUser.set(userId, []);
    consumptionsByUser.get(userId).push({ id: movieId, time: 1000 * timestamp });
  }
  return consumptionsByUser;
}

/** Returns each selected user's history, and a slate of the 100 most popular unconsumed items. */
function buildUserCases(dataset, { dimensions, minDistinctItems, maxEvents, userCount }) {
  const consumptionsByUser =
    dataset === 'movielens' ? readMovieLens() : readConsumptionsByUser(dataset);
  const embeddings = dimensions && computeEmbeddings(consumptionsByUser, dimensions);
  const addEmbedding = (item) =>
    dimensions ? { ...item, embedding: embeddings.get(item.id) } : item;
  const events = [...consumptionsByUser.values()].flat();
  const items = new Map(events.map((item) => [item.id, item]));
  const popular = [...countOccurrences(getIds(events))]
    .map(([id, eventCount]) => addEmbedding({ ...items.get(id), score: Math.log(eventCount) }))
    .sort((a, b) => b.score - a.score);
  const isEligible = (history) =>
    getUnique(getIds(history)).length >= minDistinctItems && history.length <= maxEvents;
  return [...consumptionsByUser.values()]
    .filter(isEligible)
    .slice(0, userCount)
    .map((history) => {
      const consumed = new Set(getIds(history));
      return {
        history: history.map(addEmbedding),
        slate: popular.filter(({ id }) => !consumed.has(id)).slice(0, 100),
      };
    });
}

const RETAIN_ALL = { retention: { days: 10_000 } };
const DEFAULT_SELECTION = { minDistinctItems: 15, maxEvents: 80, userCount: 100 };

/** Each row is [name, dataset, user selection, ranking options, minimum top-ten overlap]. */
const APPROXIMATION_CASES = [
  ['single precision', 'movietweetings', DEFAULT_SELECTION, {}, 0.999],
  [
    '8-bit vectors of 16 dimensions',
    'movietweetings',
    { ...DEFAULT_SELECTION, dimensions: 16 },
    {},
    0.98,
  ],
  [
    '8-bit vectors of 64 dimensions',
    'movietweetings',
    { ...DEFAULT_SELECTION, dimensions: 64 },
    {},
    0.98,
  ],
  [
    '8-bit vectors of 16 dimensions',
    'complete-journey',
    { ...DEFAULT_SELECTION, dimensions: 16 },
    {},
    0.98,
  ],
  ...['mmr', 'dpp', 'ssd'].map((diversifier) => [
    `16-bit candidates under ${diversifier}`,
    'movietweetings',
    { ...DEFAULT_SELECTION, dimensions: 16, userCount: 30 },
    { strength: 0, diversifier, diversity: 0.3, top: 20 },
    0.98,
  ]),
  [
    '8-bit vectors under latent',
    'movietweetings',
    { ...DEFAULT_SELECTION, dimensions: 16 },
    { unexpectedness: 'latent' },
    0.95,
  ],
  [
    'clustering only the latest 256 items',
    'movielens',
    { dimensions: 16, minDistinctItems: 400, maxEvents: 600, userCount: 10 },
    { unexpectedness: 'latent', weight: 0.5 },
    0.9,
  ],
];

for (const [name, dataset, selection, options, minTopTenOverlap] of APPROXIMATION_CASES) {
  test(
    `the order with ${name} is close to the exact one on ${dataset}`,
    { skip: getDatasetSkipReason(dataset) },
    async (context) => {
      const orderPairs = [];
      for (const { history, slate } of buildUserCases(dataset, selection)) {
        const { trail, reference, clock } = await openTrailAndReference(RETAIN_ALL);
        clock.now = Math.max(...history.map(({ time }) => time));
        for (const item of history)
          for (const implementation of [trail, reference]) implementation.record(item);
        orderPairs.push(
          [trail, reference].map((implementation) =>
            getIds(implementation.explain(slate, options).items),
          ),
        );
        await trail.close();
      }
      assertAgreement(context, orderPairs, minTopTenOverlap);
    },
  );
}

test(
  'the order after choices is close to the exact one on ranklens',
  { skip: getDatasetSkipReason('ranklens') },
  async (context) => {
    const topicsById = new Map(
      readDatasetTable('ranklens', 'items.csv').map((row) => [
        row.item,
        row.topics.split('|').filter(Boolean),
      ]),
    );
    const parseItems = (joinedIds) =>
      joinedIds
        .split('|')
        .filter(Boolean)
        .map((id) => ({ id, topics: topicsById.get(id) }));
    const rows = readDatasetTable('ranklens', 'slates.csv');
    const orderPairs = [];
    for (const user of getUnique(rows.map((row) => row.user)).slice(0, 200)) {
      const { trail, reference, clock } = await openTrailAndReference(RETAIN_ALL);
      for (const { time, shown, clicked } of rows.filter((row) => row.user === user)) {
        clock.now = Date.parse(time);
        const exactRanking = reference.explain(parseItems(shown));
        reference.recordImpression(exactRanking);
        const engineOrder = trail.rerank(parseItems(shown));
        if (exactRanking.request.history.length > 0)
          orderPairs.push([getIds(engineOrder), getIds(exactRanking.items)]);
        for (const item of parseItems(clicked))
          for (const implementation of [trail, reference]) implementation.record(item);
      }
      await trail.close();
    }
    assertAgreement(context, orderPairs, 0.995);
  },
);
