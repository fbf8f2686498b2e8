// Times one case through the public API and in the JavaScript baseline, in Node or a browser.
import { BaselineTrail } from './baseline/index.js';
import { compareTimes } from './timing.js';
import {
  DAY_MS,
  NOW_MS,
  createItemGenerator,
  generateHistory,
  generateSlates,
  onError,
} from './workload.js';

const EVENTS_PER_DAY = 25;

/** Allows a small shift: quantisation can swap near ties, which changes later greedy picks. */
function assertSimilarOrder(sidetrailResult, baselineResult, name) {
  const baselineRanks = new Map(baselineResult.map((item, rank) => [item, rank]));
  const totalRankShift = sidetrailResult.reduce(
    (sum, item, rank) => sum + Math.abs(baselineRanks.get(item) - rank),
    0,
  );
  const maxShift = 2 + 0.02 * sidetrailResult.length ** 2;
  if (!(totalRankShift <= maxShift))
    throw new Error(
      `${name}: total rank shift from the baseline must be at most ${maxShift}, got ${totalRankShift}`,
    );
}

async function openTrailAndBaseline(createTrail, history, settings, dimensions) {
  const trail = await createTrail({ storage: 'memory', onError, ...settings });
  const baseline = new BaselineTrail({ hasEmbeddings: dimensions > 0, ...settings });
  for (const event of history)
    [trail, baseline].forEach((implementation) => implementation.record(event));
  return [trail, baseline];
}

async function timeRerank(createTrail, { name, dimensions, options, model, ...benchmarkCase }) {
  const generateItem = createItemGenerator({ dimensions });
  const history = generateHistory(generateItem, benchmarkCase.history);
  const slates = generateSlates(
    generateItem,
    benchmarkCase.candidates,
    benchmarkCase.topics ?? dimensions === 0,
  );
  const trails = await openTrailAndBaseline(
    createTrail,
    history,
    { clock: () => NOW_MS, model, ...benchmarkCase.settings },
    dimensions,
  );
  const orders = slates
    .slice(0, 3)
    .map((slate) => trails.map((trail) => trail.rerank(slate, options)));
  for (const [sidetrailResult, baselineResult] of orders)
    assertSimilarOrder(sidetrailResult, baselineResult, name);
  const times = compareTimes(
    trails.map((trail) => (callIndex) => trail.rerank(slates[callIndex % slates.length], options)),
  );
  await trails[0].close();
  return times;
}

async function timeRecord(createTrail, { name, events, dimensions, model }) {
  const days = events / EVENTS_PER_DAY;
  const history = generateHistory(createItemGenerator({ dimensions }), events, {
    distinct: 1000,
    days,
  });
  const items = history.map(({ time: _time, ...item }) => item);
  let now = NOW_MS;
  const settings = { clock: () => now, model, retention: { events, days: 1000 } };
  const trails = await openTrailAndBaseline(createTrail, history, settings, dimensions);
  const [sidetrailResult, baselineResult] = trails.map((trail) => trail.metrics());
  for (const key of ['entropy', 'repeatRatio', 'varietySeeking'])
    if (!(Math.abs(sidetrailResult[key] - baselineResult[key]) < 1e-3))
      throw new Error(
        `${name}: ${key} is ${sidetrailResult[key]}, but the baseline has ${baselineResult[key]}`,
      );
  const times = compareTimes(
    trails.map((trail) => (callIndex) => {
      now = NOW_MS + (callIndex * DAY_MS) / EVENTS_PER_DAY;
      trail.record(items[callIndex % items.length]);
      return trail.metrics();
    }),
  );
  await trails[0].close();
  return times;
}

/** Resolves to the microseconds per call of `[Sidetrail, baseline]`. */
export const timeCase = (createTrail, benchmarkCase) =>
  (benchmarkCase.events ? timeRecord : timeRerank)(createTrail, benchmarkCase);
