// A naive reference implementation of the trail: double precision, plain objects, and no caches, so
// every call recomputes from the whole history. It does not validate its input.
import { computeChoiceStatistics } from './choice-statistics.js';
import {
  DEFAULT_METRIC_OPTIONS,
  DEFAULT_RANKING_OPTIONS,
  DEFAULT_RETENTION,
  DEFAULT_VARIETY_OPTIONS,
} from './defaults.js';
import { addServerOrder } from './features/server.js';
import { getUnique } from './math.js';
import { createMetricsCalculator } from './metrics.js';
import { getFeatureErrorBound } from './near-ties.js';
import { computeOrder } from './order.js';
import { computeRewards } from './rewards.js';
import { isConsumption } from './sessions.js';
import { DAY_MS, MINUTE_MS } from './time.js';
import { computeUnexpectedness } from './unexpectedness.js';
import { computeFeatures, computeUtilities } from './utility.js';

const MAX_IMPRESSIONS = 32;
const ATTRIBUTION_WINDOW_MS = 30 * MINUTE_MS;
/** `demoteIgnored` counts an item if it was in the top `VISIBLE_RANKS` within this period. */
const IGNORED_WINDOW_MS = 14 * DAY_MS;
const VISIBLE_RANKS = 10;

const normalizeItem = (item) => ({
  ...item,
  id: String(item.id),
  topics: getUnique((item.topics ?? []).map(String)),
  embedding: Array.from(item.embedding ?? []),
});

const serializeIds = (items) => JSON.stringify(items.map((item) => item.id).toSorted());

const isRerender = (impression, slate, now) =>
  serializeIds(impression.shown) === serializeIds(slate) &&
  now - impression.lastShownTime <= ATTRIBUTION_WINDOW_MS;

const computeRequestUtilities = (request) =>
  computeUtilities(
    request,
    computeFeatures(request),
    computeUnexpectedness(request, request.options.unexpectedness),
  );

export class ReferenceTrail {
  settings = {
    metrics: DEFAULT_METRIC_OPTIONS,
    variety: DEFAULT_VARIETY_OPTIONS,
    ranking: DEFAULT_RANKING_OPTIONS,
    retention: DEFAULT_RETENTION,
  };
  #events = [];
  #impressions = [];
  #stableOrders = new Map();

  constructor({ clock, ...settings }) {
    this.clock = clock;
    this.configure(settings);
  }

  configure({ model = this.settings.model, ...changes }) {
    this.settings.model = model;
    for (const group in changes) {
      this.settings[group] = { ...this.settings[group], ...changes[group] };
    }
  }

  /** Returns the choice that recording `consumption` would store, or undefined if it is none. */
  findChoice(consumption) {
    const { id, time = this.clock() } = normalizeItem(consumption);
    const findRank = (impression) => impression.shown.findIndex((item) => item.id === id);
    const isInAttributionWindow = (impression) =>
      time >= impression.firstShownTime && time - impression.lastShownTime <= ATTRIBUTION_WINDOW_MS;
    const impression = this.#impressions.findLast(
      (other) => isInAttributionWindow(other) && findRank(other) >= 0,
    );
    const isCredited = (event) =>
      event.choice && event.id === id && event.time >= impression.firstShownTime;
    if (!impression || this.#events.some(isCredited)) return undefined;
    return computeChoiceStatistics(impression, findRank(impression));
  }

  record(consumption) {
    const choice = this.findChoice(consumption);
    this.#events.push({ time: this.clock(), ...normalizeItem(consumption), choice });
  }

  visit(source, { time = this.clock() } = {}) {
    this.#events.push({ source, time });
  }

  get events() {
    const { days, events } = this.settings.retention;
    const sorted = this.#events.toSorted((a, b) => a.time - b.time);
    // The limit applies to each kind separately. Page views older than a surplus consumption go too.
    const lastSurplusConsumption = sorted.filter(isConsumption).at(-events - 1);
    const candidates = sorted.slice(sorted.indexOf(lastSurplusConsumption) + 1);
    const pageViews = candidates.filter((event) => !isConsumption(event));
    const surplusPageViews = new Set(pageViews.slice(0, -events));
    return candidates.filter(
      (event) => !surplusPageViews.has(event) && event.time > this.clock() - days * DAY_MS,
    );
  }

  metrics({ at = this.clock() } = {}) {
    return createMetricsCalculator(this.events, this.settings)(at);
  }

  rewards() {
    return computeRewards(this.events, this.clock(), this.settings.metrics);
  }

  createRequest(slate, overrides = {}) {
    const options = { ...this.settings.ranking, ...overrides };
    return {
      ...this.settings,
      options: { ...options, after: options.after.map(normalizeItem) },
      slate: addServerOrder(slate.map(normalizeItem)),
      history: this.events.filter(isConsumption),
      now: this.clock(),
    };
  }

  /** Orders the result of `computeUtilities`. The request's own utilities are the default. */
  rankRequest(request, utilities = computeRequestUtilities(request)) {
    const earlierImpressions = this.#impressions.filter(
      (impression) =>
        request.now - impression.lastShownTime <= IGNORED_WINDOW_MS &&
        !isRerender(impression, request.slate, request.now),
    );
    const countImpressions = (id) =>
      earlierImpressions.filter(({ shown }) =>
        shown.slice(0, VISIBLE_RANKS).some((item) => item.id === id),
      ).length;
    const order = computeOrder(request, utilities.items, {
      stableOrderIds: this.#getStableOrderIds(request),
      countImpressions,
      errorBound: utilities.errorBound,
    });
    return {
      request,
      weight: utilities.weight,
      coefficients: utilities.coefficients,
      items: order.items.map((item, rank) => ({ ...item, moved: item.serverIndex - rank })),
      nearTies: { terms: utilities.nearTies, order: order.nearTies },
    };
  }

  explain(slate, options) {
    return this.rankRequest(this.createRequest(slate, options));
  }

  /** Records that a result of `explain` was displayed, as `rerank` does. */
  recordImpression({ request, coefficients, items: shown }) {
    const { options, now } = request;
    if (options.key !== undefined) {
      const ids = getUnique([...this.#getStableOrderIds(request), ...shown.map(({ id }) => id)]);
      this.#stableOrders.set(options.key, { ids, lastUsedTime: now });
    }
    if (!options.learn || shown.length === 0) return;
    const rerendered = this.#impressions.findLast((impression) =>
      isRerender(impression, shown, now),
    );
    const impression = {
      firstShownTime: rerendered?.firstShownTime ?? now,
      lastShownTime: now,
      shown,
      coefficients,
      errorBound: getFeatureErrorBound(request),
    };
    this.#impressions = [
      ...this.#impressions.filter((other) => other !== rerendered),
      impression,
    ].slice(-MAX_IMPRESSIONS);
  }

  /** Returns the ids saved under `options.key`, or none if a session has ended since. */
  #getStableOrderIds({ options, now, metrics }) {
    const stableOrder = this.#stableOrders.get(options.key);
    if (!stableOrder) return [];
    const laterEventTimes = this.events
      .map(({ time }) => time)
      .filter((time) => time > stableOrder.lastUsedTime);
    const times = [stableOrder.lastUsedTime, ...laterEventTimes, now];
    const sessionGapMs = metrics.visitGapMinutes * MINUTE_MS;
    return times.slice(1).every((time, index) => time - times[index] <= sessionGapMs)
      ? stableOrder.ids
      : [];
  }
}
