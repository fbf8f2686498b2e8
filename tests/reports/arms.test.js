import assert from 'node:assert/strict';
import { test } from 'node:test';
import { DAY_MS } from '../support/time.js';
import { Device, FIRST_WINDOW, WINDOW_MS, getWindowStart } from './support/device.js';

const MAX_DEVICE_COUNT = 200;

const studyStartTime = getWindowStart(FIRST_WINDOW + 2);
const study = {
  name: 'variety',
  start: new Date(studyStartTime).toISOString().slice(0, 10),
  arms: [
    { name: 'control', ranking: { strength: 0 } },
    { name: 'bold', ranking: { weight: 2 }, share: 3 },
  ],
};
const report = { study };
const slate = ['jazz', 'jazz', 'polka'].map((topic, id) => ({ id, topics: [topic] }));
const getTopTopic = (trail, options) => trail.rerank(slate, options)[0].topics[0];

/** Assignment is random, so this creates devices until one is assigned to `arm`. */
async function createDeviceInArm(arm) {
  for (let attempt = 0; attempt < MAX_DEVICE_COUNT; attempt++) {
    const device = await Device.createWithDueReport(['jazz']);
    const trail = await device.openTrail({ report });
    if (trail.status.arm === arm) return { device, trail };
  }
  assert.fail(`none of ${MAX_DEVICE_COUNT} devices was assigned to the arm ${arm}`);
}

test('devices are assigned to arms in proportion to their shares', async () => {
  let boldCount = 0;
  for (let index = 0; index < 1000; index++) {
    const trail = await new Device().openTrail({ report });
    boldCount += trail.status.arm === 'bold';
    await trail.close();
  }
  // 69 is five standard deviations of Binomial(1000, 0.75).
  assert.ok(Math.abs(boldCount - 750) < 69, `expected 750 ± 69 devices, got ${boldCount}`);
});

test('concurrent trails get the same arm, which survives reloads and forget()', async () => {
  for (let round = 0; round < 20; round++) {
    const device = new Device();
    const trails = await Promise.all([1, 2, 3].map(() => device.openTrail({ report })));
    await trails[0].forget();
    trails.push(await device.openTrail({ report }));
    const arms = trails.map((trail) => trail.status.arm);
    assert.ok(arms[0]);
    assert.deepEqual(arms, Array(4).fill(arms[0]));
  }
});

test('an arm ranks as the control before the study starts, and with its own options after', async () => {
  const { device, trail } = await createDeviceInArm('bold');
  device.time = studyStartTime - 1;
  assert.equal(getTopTopic(trail), 'jazz');
  device.time = studyStartTime;
  assert.equal(getTopTopic(trail), 'polka');
  assert.equal(trail.explain(slate).items[0].id, 2);
});

test("per-call options cannot override the arm's options", async () => {
  const { device, trail } = await createDeviceInArm('bold');
  device.time = studyStartTime;
  assert.equal(getTopTopic(trail, { weight: -2 }), 'polka');
  assert.equal(getTopTopic(trail, { keep: 1 }), 'jazz');
});

/** Returns a model whose coefficient of `unexpectedness` is fixed at `mean`. */
const createModel = (mean) => ({
  sidetrailModel: 1,
  coefficients: { unexpectedness: { mean, variance: 0 } },
});

for (const [armMean, siteMean, expectedTopic] of [
  [50, -50, 'polka'],
  [-50, 50, 'jazz'],
  [undefined, 50, 'polka'],
  [undefined, -50, 'jazz'],
]) {
  test(`an arm's model mean of ${armMean} and a site's of ${siteMean} rank ${expectedTopic} first`, async () => {
    const arms = ['first', 'second'].map((name) => ({
      name,
      ...(armMean && { model: createModel(armMean) }),
    }));
    const device = await Device.createWithDueReport(['jazz']);
    const model = createModel(siteMean);
    const trail = await device.openTrail({
      model,
      report: { study: { ...study, start: '2020-01-01', arms } },
    });
    assert.equal(getTopTopic(trail), expectedTopic);
    assert.equal(getTopTopic(trail, { model }), expectedTopic);
  });
}

test('a device without report consent has no arm and ranks as the control', async () => {
  const { device, trail } = await createDeviceInArm('bold');
  device.time = studyStartTime;
  await trail.setConsent({ report: false });
  assert.deepEqual([trail.status.arm, getTopTopic(trail)], [undefined, 'jazz']);
});

test('a device whose arm was removed from the study has no arm', async () => {
  const { device } = await createDeviceInArm('bold');
  const arms = [study.arms[0], { name: 'gentle', ranking: { weight: 2 } }];
  device.time = studyStartTime;
  const trail = await device.openTrail({ report: { study: { ...study, arms } } });
  await trail.flush();
  assert.deepEqual([trail.status.arm, getTopTopic(trail)], [undefined, 'jazz']);
  assert.equal(device.reports.at(-1).arm, null);
});

test('reports include the arm, even before the study starts', async () => {
  const { device, trail } = await createDeviceInArm('control');
  await trail.flush();
  device.time += 2 * WINDOW_MS;
  await trail.flush();
  assert.deepEqual(
    device.reports.map(({ study: name, arm, window }) => [name, arm, window]),
    [FIRST_WINDOW, FIRST_WINDOW + 2].map((window) => ['variety', 'control', window]),
  );
});

test('choiceRate counts slates and choices from earlier sessions', async () => {
  const answerCounts = [0, 0, 0, 0];
  for (let round = 0; round < 60; round++) {
    const device = new Device();
    for (const choice of [slate[0], undefined]) {
      const trail = await device.openTrail();
      trail.rerank(choice ? slate : slate.slice(1));
      if (choice) trail.record(choice);
      await trail.close();
      device.time += DAY_MS;
    }
    device.time += WINDOW_MS;
    await device.runSession({ report: { questions: ['mean choiceRate'], epsilon: 4 } });
    answerCounts[device.reports[0].answer]++;
  }
  // One choice in two slates is answer 1. At ε = 4 the true answer is sent with probability 0.95.
  assert.ok(answerCounts[1] >= 45, `answer counts: ${answerCounts}`);
});
