import assert from 'node:assert/strict';
import { copyFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { test } from 'node:test';
import { build } from 'esbuild';
import { createElement } from 'react';
import { renderToString } from 'react-dom/server';
import { APP_DIRECTORY } from '../../scripts/pack.js';
import { requiresChromium } from '../support/chromium.js';
import { setUpChromium } from './support/chromium-page.js';
import { CLIENT_SCRIPT_TAG, bundleClientApp } from './support/react-bundle.js';
import { readStoredHistory } from './support/stored-history.js';

const openPage = setUpChromium();
const appSourcePath = join(APP_DIRECTORY, 'react-app.jsx');
copyFileSync(new URL('support/react-app.jsx', import.meta.url), appSourcePath);

await build({
  bundle: true,
  jsx: 'automatic',
  outdir: join(APP_DIRECTORY, 'react'),
  entryPoints: [appSourcePath],
  platform: 'node',
  packages: 'external',
});
const { App } = createRequire(import.meta.url)(join(APP_DIRECTORY, 'react/react-app.js'));

const files = await bundleClientApp();

/** Opens the app for a user who has consumed only opera. `serverProps` enables server rendering. */
async function openApp(t, serverProps) {
  const html = serverProps ? renderToString(createElement(App, serverProps)) : '';
  const page = await openPage(
    t,
    `<body style="margin:0"><main>${html}</main>${CLIENT_SCRIPT_TAG}`,
    { files },
  );
  await page.evaluate(async () => {
    const trail = await (await import('/sidetrail/dist/index.js')).createTrail();
    for (let id = 0; id < 20; id++) trail.record({ id, topics: ['opera'] });
    await trail.close();
  });
  t.after(() => assert.deepEqual(page.errorMessages, []));
  const getOrder = () => page.$$eval('#feed > *', (items) => items.map(({ id }) => id).join(' '));
  return Object.assign(page, {
    getOrder,
    async renderApp(props) {
      await page.evaluate((appProps) => window.renderApp(appProps), props);
      await page.waitForSelector('[data-engine=simd]', { state: 'attached' });
      return getOrder();
    },
    getEvents: () => page.evaluate(async () => (await window.trail.export()).events),
  });
}

const createFeedProps = (ids, feedProps) => ({ feed: { ids: ids.split(' '), ...feedProps } });
const SLATE = 'rock pop folk soul funk opera ska dub';
const testHydration = (name, props, expectedOrder, beforeHydration) =>
  test(name, requiresChromium, async (t) => {
    const page = await openApp(t, props);
    assert.equal(await page.getOrder(), props.feed.ids.join(' '));
    if (beforeHydration) await page.evaluate(beforeHydration);
    assert.equal(await page.renderApp(props), expectedOrder);
  });

testHydration(
  'hydration keeps the items in the viewport and reorders only those below',
  createFeedProps(SLATE),
  'rock pop folk opera soul funk ska dub',
);
testHydration(
  'hydration also keeps the items scrolled past before the engine loaded',
  createFeedProps(SLATE),
  'rock pop folk soul opera funk ska dub',
  () => scrollTo(0, 50),
);
for (const direction of ['ltr', 'rtl'])
  testHydration(
    `hydration of a horizontal ${direction} list reorders only the overflowing items`,
    createFeedProps(SLATE, { style: { display: 'flex', overflow: 'auto', direction } }),
    'rock pop folk opera soul funk ska dub',
  );
testHydration(
  'hydration without the ref reorders nothing',
  createFeedProps(SLATE, { withoutRef: true }),
  SLATE,
);
testHydration(
  'hydration without the ref keeps the first `keep` items',
  createFeedProps(SLATE, { withoutRef: true, options: { keep: 2 } }),
  'rock pop opera folk soul funk ska dub',
);
testHydration(
  'a pinned item keeps its index',
  createFeedProps('rock pop folk ad! funk opera ska dub'),
  'rock pop folk ad! opera funk ska dub',
);

test(
  'the top items are reordered with `wait`, or if the trail is ready',
  requiresChromium,
  async (t) => {
    const page = await openApp(t);
    assert.match(
      await page.renderApp(createFeedProps(SLATE, { options: { wait: 60_000 } })),
      /^opera rock pop/,
    );
    await page.renderApp({});
    assert.match(await page.renderApp(createFeedProps(SLATE)), /^opera rock pop/);
  },
);

test('`wait` times out if the engine never loads', requiresChromium, async (t) => {
  const page = await openApp(t);
  const initialItemCount = await page.evaluate(
    (props) => {
      window.renderApp({ ...props, provider: { trail: new Promise(() => {}) } });
      return document.querySelector('#feed').children.length;
    },
    createFeedProps(SLATE, { options: { wait: 50 } }),
  );
  assert.equal(initialItemCount, 0);
  await page.waitForSelector('#dub');
  assert.equal(await page.getOrder(), SLATE);
});

test(
  'existing items keep their order when the list grows, shrinks or is clicked',
  requiresChromium,
  async (t) => {
    const page = await openApp(t);
    await page.renderApp({});
    const initialOrder = await page.renderApp(createFeedProps(SLATE));
    await page.evaluate(() => window.trail.record({ id: 'x', topics: ['dub'] }));
    assert.equal(await page.renderApp(createFeedProps(SLATE)), initialOrder);
    const longerSlate = `${SLATE} punk opera2 metal`;
    assert.equal(
      await page.renderApp(createFeedProps(longerSlate)),
      `${initialOrder} opera2 punk metal`,
    );
    const orderAfterRemoval = await page.renderApp(
      createFeedProps(longerSlate.replace('pop ', '')),
    );
    assert.equal(orderAfterRemoval, `${initialOrder.replace('pop ', '')} opera2 punk metal`);
    const orderWithNewKey = await page.renderApp(
      createFeedProps(longerSlate, { options: { key: 'another' } }),
    );
    assert.match(orderWithNewKey, /^opera opera2 /);
  },
);

test(
  'Strict Mode records one page view and one consumption, and useMetrics updates',
  requiresChromium,
  async (t) => {
    const page = await openApp(t);
    await page.renderApp({ ...createFeedProps(SLATE), article: 'jazz' });
    const addedEvents = (await page.getEvents()).slice(20).map(({ id, page: name }) => [id, name]);
    assert.deepEqual(addedEvents, [
      [null, 'home'],
      ['jazz', null],
    ]);
    await page.waitForSelector('output:text-is("21")');
    await page.evaluate(() => window.trail.record({ id: 'x' }));
    await page.waitForSelector('output:text-is("22")');
  },
);

test(
  'changing the name opens another history and closes the previous trail',
  requiresChromium,
  async (t) => {
    const page = await openApp(t);
    await page.renderApp({});
    await page.evaluate(() => void (window.previousTrail = window.trail.current));
    await page.renderApp({ provider: { options: { name: 'guest' } } });
    assert.deepEqual(await page.getEvents(), []);
    await page.waitForFunction(() => window.previousTrail.status.code === 'closed');
    await page.renderApp({});
    assert.equal((await page.getEvents()).length, 20);
  },
);

test(
  "a login with mergeFrom moves the guest's history, and a logout starts empty",
  requiresChromium,
  async (t) => {
    const page = await openApp(t);
    await page.renderApp({ article: 'jazz' });
    await page.renderApp({ provider: { options: { name: 'ann', mergeFrom: 'default' } } });
    assert.equal((await page.getEvents()).length, 21);
    await page.renderApp({});
    assert.deepEqual(await page.getEvents(), []);
    assert.equal((await page.evaluate(readStoredHistory, 'ann')).ids.length, 21);
  },
);

test(
  "a trail that reopens for a late handler does not repeat the options' grant",
  requiresChromium,
  async (t) => {
    const page = await openApp(t);
    await page.renderApp({ provider: { options: { consent: { store: true } } } });
    await page.evaluate(() => void (window.previousTrail = window.trail));
    await page.renderApp({ provider: { options: { name: 'guest' } } });
    await page.evaluate(async () => {
      const { createTrail } = await import('/sidetrail/dist/index.js');
      await (await createTrail({ consent: { store: false } })).close();
      window.previousTrail.record({ id: 'late' });
      await window.previousTrail.flush();
    });
    assert.deepEqual(await page.evaluate(readStoredHistory), { isStoring: false, ids: [] });
  },
);

test('forget() works on a trail whose provider has closed it', requiresChromium, async (t) => {
  const page = await openApp(t);
  await page.renderApp({});
  await page.evaluate(() => void (window.previousTrail = window.trail));
  await page.renderApp({ provider: { options: { name: 'guest' } } });
  assert.equal(await page.evaluate(() => window.previousTrail.forget()), true);
  await page.waitForFunction(() => !window.previousTrail.current);
  await page.renderApp({});
  assert.deepEqual(await page.getEvents(), []);
});

test(
  'a list with a key restores its order when it is mounted again',
  requiresChromium,
  async (t) => {
    const page = await openApp(t);
    const keyedProps = createFeedProps(SLATE, { options: { key: 'home' } });
    await page.renderApp({});
    const initialOrder = await page.renderApp(keyedProps);
    await page.evaluate(() => {
      for (let id = 0; id < 100; id++) window.trail.record({ id: `dub${id}`, topics: ['dub'] });
    });
    await page.renderApp({});
    assert.notEqual(await page.renderApp(createFeedProps(SLATE)), initialOrder);
    await page.renderApp({});
    assert.equal(await page.renderApp(keyedProps), initialOrder);
  },
);

test(
  "a key's saved order does not move the server-rendered items in view",
  requiresChromium,
  async (t) => {
    const keyedProps = createFeedProps(SLATE, { options: { key: 'home' } });
    const page = await openApp(t, keyedProps);
    await page.evaluate(async ({ ids }) => {
      const trail = await (await import('/sidetrail/dist/index.js')).createTrail();
      trail.rerank(ids.map((id) => ({ id })).reverse(), { key: 'home' });
      await trail.close();
    }, keyedProps.feed);
    assert.equal(await page.renderApp(keyedProps), 'rock pop folk dub ska opera funk soul');
  },
);

test(
  'changes to the consent, model and ranking options take effect',
  requiresChromium,
  async (t) => {
    const page = await openApp(t);
    const createProviderProps = (options) => ({ provider: { options } });
    await page.renderApp(createProviderProps({ consent: { store: 'pending' } }));
    assert.equal(await page.textContent('output'), '0');
    await page.renderApp(createProviderProps({ consent: { store: true }, ranking: { weight: 0 } }));
    assert.equal((await page.getEvents()).length, 20);
    const getWeight = () =>
      window.trail.current.explain([
        { id: 1, topics: ['opera'] },
        { id: 2, topics: ['pop'] },
      ]).weight;
    assert.equal(await page.evaluate(getWeight), 0);
    const model = { sidetrailModel: 1, coefficients: { unexpectedness: { mean: 50 } } };
    await page.renderApp(createProviderProps({ model, ranking: { weight: null } }));
    const modelWeight = await page.evaluate(getWeight);
    await page.renderApp(createProviderProps({ model: null, ranking: { weight: null } }));
    assert.ok(modelWeight > (await page.evaluate(getWeight)));
    await page.renderApp(createProviderProps({ consent: { store: false } }));
    await page.waitForFunction(() => window.trail.current.metrics().consumptions === 0);
  },
);

test(
  'a trail passed to the provider stays open, and no engine chunk is loaded',
  requiresChromium,
  async (t) => {
    const page = await openApp(t);
    const status = await page.evaluate(async () => {
      const trail = await (await import('/sidetrail/dist/slim.js')).createTrail();
      window.renderApp({ provider: { trail }, article: 'jazz' });
      await window.trail.ready;
      window.root.unmount();
      await trail.flush();
      return [trail.status.engine, trail.metrics().consumptions];
    });
    assert.deepEqual(status, ['simd', 21]);
    assert.ok(!page.requestedPaths.some((path) => files[path]?.includes('WebAssembly')));
  },
);

test('a hook outside TrailProvider throws an error that names it', () => {
  const { useTrail } = createRequire(appSourcePath)('sidetrail/react');
  assert.throws(() => renderToString(createElement(useTrail)), /TrailProvider/);
});
