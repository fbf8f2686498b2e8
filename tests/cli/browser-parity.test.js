// Compares the command line with the packed package in Chromium, on synthetic logs.
import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';
import { assertClose } from '../fixtures/assertions.js';
import {
  CATALOGUE_KINDS,
  addPageViewsAndQuality,
  generateCatalogue,
  generateHistory,
  generateScoredSlate,
  pickRandom,
  range,
} from '../fixtures/synthetic.js';
import { NOW_MS } from '../fixtures/trails.js';
import { HOUR_MS } from '../reference/time.js';
import { launchChromium, requiresChromium } from '../support/chromium.js';
import { servePackage } from '../support/package-server.js';
import { createSeededRandom } from '../support/random.js';
import { createEventRows, createItemRows, runSidetrail, runSidetrailForFile } from './support.js';

const TIME_ZONE = 'America/New_York';
const INPUT_ARGS = `events.csv --items items.csv --timezone ${TIME_ZONE}`;

/** Runs in the page. Each step is `[time, method, ...args]`; returns the result of each call. */
async function runStepsInPage({ options, steps }) {
  const { createTrail } = await import('sidetrail');
  let now = steps[0][0];
  const trail = await createTrail({ storage: 'memory', clock: () => now, ...options });
  const results = steps.map(([time, method, ...args]) => {
    now = time;
    return trail[method](...args);
  });
  await trail.close();
  return results;
}

const createRecordSteps = (events) =>
  events.map(({ page, ...item }) =>
    page ? [item.time, 'visit', page] : [item.time, 'record', item],
  );

function generateLog(kind) {
  const random = createSeededRandom(CATALOGUE_KINDS.indexOf(kind));
  const items = generateCatalogue(random, { kind });
  const eventsByUser = [0, 0.5, 0.9].map((favouriteProbability) =>
    addPageViewsAndQuality(random, generateHistory(random, items, 80, favouriteProbability)).sort(
      (a, b) => a.time - b.time,
    ),
  );
  return {
    random,
    items,
    eventsByUser,
    tables: { events: createEventRows(eventsByUser), items: createItemRows(items) },
  };
}

/** Slates of 30 scored items for each user, with a random choice from each. */
function generateSlates({ random, items }, userCount) {
  return range(userCount).flatMap((user) =>
    range(25).map((index) => {
      const shown = generateScoredSlate(random, items, 30);
      return {
        user,
        time: NOW_MS + ((index + 1) * HOUR_MS) / 3,
        shown,
        item: pickRandom(random, shown),
      };
    }),
  );
}

const createSlateRows = (slates) =>
  slates.map(({ user, time, shown, item }) => ({
    user,
    time,
    shown: shown.map(({ id }) => id).join('|'),
    clicked: item.id,
    scores: shown.map(({ score }) => score).join('|'),
  }));

const parseNumberCell = (cell) => (cell === '' ? null : Number(cell));

describe('the command line', requiresChromium, () => {
  let browser, server, page;
  before(async () => {
    [browser, server] = await Promise.all([launchChromium(), servePackage()]);
    page = await browser.newPage({ timezoneId: TIME_ZONE });
    await page.goto(server.url);
  });
  after(() => Promise.all([browser.close(), server.close()]));

  /** Asserts that `replay` and the browser rank alike under `options`, and returns the orders. */
  async function assertSameOrders({ eventsByUser, tables }, slates, options) {
    const flags = `--train-share 0 --no-baselines --options ${JSON.stringify(options)}`;
    const orderRows = runSidetrail(
      `replay ${INPUT_ARGS} --slates slates.csv --orders out.csv ${flags}`,
      { ...tables, slates: createSlateRows(slates) },
    );

    const expected = [];
    for (const [user, events] of eventsByUser.entries()) {
      const clickSteps = slates
        .filter((slate) => slate.user === user)
        .flatMap(({ time, shown, item }) => [
          [time, 'rerank', shown],
          [time, 'record', item],
        ]);
      const steps = [...createRecordSteps(events), ...clickSteps];
      const results = await page.evaluate(runStepsInPage, { options, steps });
      for (const list of results.filter(Array.isArray))
        expected.push(list.map(({ id }) => id).join('|'));
    }
    assert.equal(expected.length, slates.length);
    assert.deepEqual(
      orderRows.map((row) => row.order),
      expected,
    );
    return expected;
  }

  for (const kind of CATALOGUE_KINDS) {
    test(`computes the same metrics and rewards as the browser: ${kind}`, async () => {
      const { eventsByUser, tables } = generateLog(kind);
      const [bucketRows, rewardRows] = ['metrics', 'rewards'].map((command) =>
        runSidetrail(`${command} ${INPUT_ARGS} --at ${NOW_MS} -o out.csv`, tables),
      );
      for (const [user, events] of eventsByUser.entries()) {
        const filterUserRows = (rows) => rows.filter((row) => row.user === `${user}`);
        const metricsSteps = filterUserRows(bucketRows).map(({ end }) => [
          NOW_MS,
          'metrics',
          { at: Date.parse(end) },
        ]);
        assert.ok(metricsSteps.length >= 2);
        const steps = [...createRecordSteps(events), ...metricsSteps, [NOW_MS, 'rewards']];
        const results = (await page.evaluate(runStepsInPage, { steps })).slice(events.length);

        const metricColumns = bucketRows.columns.slice(3, -1);
        assert.ok(metricColumns.length > 0);
        for (const [index, row] of filterUserRows(bucketRows).entries()) {
          assert.equal(row.frequency, results[index].frequency);
          for (const name of metricColumns) {
            const value =
              name.split('.').reduce((parent, key) => parent[key], results[index]) ?? null;
            assertClose(parseNumberCell(row[name]), value, 1e-6, { user, name, end: row.end });
          }
        }
        assert.ok(results.at(-1).length > 0);
        assertClose(
          filterUserRows(rewardRows).map((row) => [
            row.item,
            parseNumberCell(row.entropy),
            parseNumberCell(row.revisit),
          ]),
          results.at(-1).map(({ id, entropy, revisit }) => [id, entropy, revisit]),
        );
      }
    });

    for (const ranking of [{}, { explore: 0.3, diversity: 0.4, unexpectedness: 'latent' }]) {
      test(`computes the same orders as the browser: ${kind}, ${JSON.stringify(ranking)}`, async () => {
        const log = generateLog(kind);
        const slates = generateSlates(log, log.eventsByUser.length);
        await assertSameOrders(log, slates, { ranking });
      });
    }

    test(`writes a model that the browser accepts and ranks the same with: ${kind}`, async () => {
      const log = generateLog(kind);
      const trainingSlates = createSlateRows(generateSlates(log, 12));
      const modelFile = runSidetrailForFile(
        'fit --slates slates.csv --items items.csv -o model.json',
        { items: log.tables.items, slates: trainingSlates },
        'model.json',
      );
      const slates = generateSlates(log, log.eventsByUser.length);
      assert.notDeepEqual(
        await assertSameOrders(log, slates, { model: JSON.parse(modelFile) }),
        await assertSameOrders(log, slates, {}),
      );
    });
  }
});
