// An exception from the host must leave a trail either working or reported as unavailable.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { getIds, openTrail } from '../fixtures/trails.js';
import { getDistPath } from '../support/dist.js';

const SLATE = [1, 2].map((id) => ({ id, score: id }));

function throwHostError() {
  throw new Error('host failure');
}

function assertWorks(trail) {
  assert.deepEqual(getIds(trail.rerank(SLATE, { strength: 0 })), [2, 1]);
  assert.deepEqual([trail.status.engine, trail.status.code], ['simd', undefined]);
}

test('the engine imports nothing from the host', () => {
  for (const file of ['simd.wasm', 'scalar.wasm']) {
    const module = new WebAssembly.Module(readFileSync(getDistPath(file)));
    assert.deepEqual(WebAssembly.Module.imports(module), []);
  }
});

test('a getTimezoneOffset that throws is reported, and the trail still works', async (context) => {
  const { trail, errors } = await openTrail();
  const { mock } = context.mock.method(Date.prototype, 'getTimezoneOffset', throwHostError);
  trail.record({ id: 'a' });
  trail.visit('home');
  mock.restore();
  assert.deepEqual(
    errors.map(({ cause }) => cause.message),
    ['host failure', 'host failure'],
  );
  assertWorks(trail);
});

test('a trail still works when both its clock and Date.now throw', async (context) => {
  const { trail } = await openTrail({ clock: throwHostError });
  const { mock } = context.mock.method(Date, 'now', throwHostError);
  assertWorks(trail);
  mock.restore();
  assertWorks(trail);
});

test('a stack overflow inside the engine shows in status, and the next trail works', async () => {
  const { trail } = await openTrail({}, [{ id: 'a', topics: ['opera'] }]);
  const { trail: otherTrail } = await openTrail();
  // Compiling a function takes more stack than running it.
  for (let round = 0; round < 100; round++) trail.metrics();

  // Calls the trail with ever more free stack, so that one call overflows between wasm frames.
  let remainingCalls = 2000;
  function callAtStackLimit() {
    try {
      callAtStackLimit();
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
    }
    if (remainingCalls-- > 0) trail.metrics();
  }
  callAtStackLimit();

  for (const { status } of [trail, otherTrail])
    assert.deepEqual([status.engine, status.code], ['none', 'engine-unavailable']);
  assert.deepEqual(trail.rerank(SLATE), SLATE);
  await trail.close();
  assertWorks((await openTrail()).trail);
});
