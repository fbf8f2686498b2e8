// Compares the stored history's size and load time with the same synthetic events as JSON:
//
//   npm run build && node bench/storage/index.js [--quick]
//
// The store is an in-memory map, so neither time includes I/O.
import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { createTrail } from '../../dist/index.js';
import { MapStore } from '../../tests/storage/support/map-store.js';
import {
  createSlate,
  generateCatalogue,
  generateConsumptions,
} from '../../tests/storage/support/synthetic.js';
import { trackWasmMemory } from '../../tests/support/memory.js';

const NOW_MS = Date.UTC(2027, 0, 1);
const EVENT_COUNT = process.argv.includes('--quick') ? 2000 : 10_000;
const ROUND_COUNT = 15;

const throwError = (error) => {
  throw error;
};
const openTrail = (storage, events) =>
  createTrail({ storage, clock: () => NOW_MS, retention: { events }, onError: throwError });
const waitForNextTask = () => new Promise(setImmediate);

/** Each item is consumed about twice. Embeddings have the four decimals that an API would send. */
function generateEvents(count, dimensions) {
  const items = generateCatalogue(count / 2, dimensions);
  for (const item of items) item.embedding &&= item.embedding.map((value) => +value.toFixed(4));
  return generateConsumptions(count, items, { end: NOW_MS });
}

async function createFilledStore(events) {
  const store = new MapStore();
  const trail = await openTrail(store, events.length);
  events.forEach(trail.record);
  await trail.close();
  return store;
}

async function timeCall(call) {
  const start = performance.now();
  const result = await call();
  return [performance.now() - start, result];
}

/** Returns the fastest times to open, to open and rank, and of the interleaved `runBaseline`. */
async function timeOpening(store, events, runBaseline = () => {}) {
  const slate = createSlate(events.slice(0, 100));
  const best = { openMs: Infinity, openAndRankMs: Infinity, baselineMs: Infinity };
  for (let round = 0; round < ROUND_COUNT; round++) {
    const [openMs, trail] = await timeCall(() => openTrail(store.clone(), events.length));
    const [rankMs] = await timeCall(() => trail.explain(slate));
    if (round === 0 && trail.rewards().length !== events.length)
      throw new Error(`expected ${events.length} stored events, got ${trail.rewards().length}`);
    await trail.close();
    best.openMs = Math.min(best.openMs, openMs);
    best.openAndRankMs = Math.min(best.openAndRankMs, openMs + rankMs);
    best.baselineMs = Math.min(best.baselineMs, (await timeCall(runBaseline))[0]);
  }
  return best;
}

async function compareWithJson(dimensions) {
  const events = generateEvents(EVENT_COUNT, dimensions);
  const [store, json] = [await createFilledStore(events), JSON.stringify(events)];
  const { openMs, openAndRankMs, baselineMs } = await timeOpening(store, events, () =>
    JSON.parse(json),
  );
  return {
    dimensions,
    'stored KB': Math.round(store.byteLength / 1000),
    'JSON KB': Math.round(json.length / 1000),
    'smaller ×': +(json.length / store.byteLength).toFixed(1),
    'open ms': +openMs.toFixed(2),
    'and rank ms': +openAndRankMs.toFixed(2),
    'JSON.parse ms': +baselineMs.toFixed(2),
    'faster ×': +(baselineMs / openMs).toFixed(1),
  };
}

/** Runs in its own process, because WebAssembly memory never shrinks. */
async function measureScaling(count) {
  const getMemoryBytes = trackWasmMemory();
  const events = generateEvents(count, 64);
  const store = new MapStore();
  const trail = await openTrail(store, count);
  const emptyBytes = getMemoryBytes();
  const start = process.cpuUsage();
  for (const event of events) {
    trail.record(event);
    await waitForNextTask();
  }
  await trail.close();
  const { user, system } = process.cpuUsage(start);
  const peakBytes = getMemoryBytes() - emptyBytes;
  const { openMs } = await timeOpening(store, events);
  const [backfillMs] = await timeCall(() => createFilledStore(events));
  return {
    'record one by one, CPU ms': (user + system) / 1000,
    'record at once and close, ms': backfillMs,
    'open ms': openMs,
    'stored KB': store.byteLength / 1000,
    'peak memory KB': peakBytes / 1000,
  };
}

if (process.argv[2] === '--scale') {
  console.log(JSON.stringify(await measureScaling(+process.argv[3])));
} else {
  console.log(`${EVENT_COUNT} events against JSON`);
  const rows = [];
  for (const dimensions of [0, 64, 384]) rows.push(await compareWithJson(dimensions));
  console.table(rows);

  console.log('Ten times as many events, with 64 dimensions (linear is 10)');
  const [small, large] = [EVENT_COUNT, 10 * EVENT_COUNT].map((count) =>
    JSON.parse(execFileSync(process.execPath, [fileURLToPath(import.meta.url), '--scale', count])),
  );
  console.table(
    Object.keys(small).map((measurement) => ({
      measurement,
      [`${EVENT_COUNT} events`]: +small[measurement].toFixed(1),
      [`${10 * EVENT_COUNT} events`]: +large[measurement].toFixed(1),
      ratio: +(large[measurement] / small[measurement]).toFixed(1),
    })),
  );
}
