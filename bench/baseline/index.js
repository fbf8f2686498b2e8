// The benchmark baseline: the engine's computation in optimised JavaScript, with the same caches.
// It does not validate its input: events must be in time order, slates sorted by descending score,
// and every field present. It supports neither choices, consumed candidates nor tied scores. The
// engine also checks for those, which favours this side.
import { MAX_CANDIDATES, createColumn, scaleToSignedUnit, sortDescending } from './column.js';
import { diversify } from './diversity.js';
import { FEATURE_NAMES, features, quantizeFeatures } from './feature-columns.js';
import { FeatureSpace } from './feature-space.js';
import { computeHistoryFeatures, variety } from './history-features.js';
import {
  WINDOW_MS,
  computeWindowMetrics,
  countActiveDays,
  countTopics,
  findIndexAfter,
  subtractMetrics,
} from './metrics.js';
import { computeServerFeatures } from './server-features.js';
import { affinity, computeTerms, relevance } from './terms.js';
import {
  computeEntropyUnexpectedness,
  computeFeatureUnexpectedness,
  computeLatentUnexpectedness,
} from './unexpectedness.js';

const CHOICE_SET_RANKS = 200;

const [scores, alternativeValues, utility] = [createColumn(), createColumn(), createColumn()];
const order = new Int32Array(MAX_CANDIDATES);

function loadSlate(space, slate) {
  space.slate.clear();
  for (let index = 0; index < slate.length; index++) space.slate.add(slate[index]);
}

export class BaselineTrail {
  ids = [];
  times = [];
  days = [];
  dwellSeconds = [];
  firstRetained = 0;
  indexById = new Map();
  impressions = [];
  slateCount = 0;

  constructor({
    clock,
    hasEmbeddings,
    model,
    variety: { distance = 'euclidean' } = {},
    retention,
  }) {
    this.clock = clock;
    this.coefficients = Float64Array.from(FEATURE_NAMES, (name) => model.coefficients[name].mean);
    this.maxEvents = retention?.events ?? 10_000;
    this.topics = new FeatureSpace(new Map(), distance);
    this.primarySpace =
      hasEmbeddings && distance !== 'feature' ? new FeatureSpace(undefined, distance) : this.topics;
  }

  record(item) {
    const { id, time = this.clock() } = item;
    if (!this.indexById.has(id)) this.indexById.set(id, this.indexById.size);
    this.ids.push(this.indexById.get(id));
    this.times.push(time);
    this.days.push(Math.floor((time - new Date(time).getTimezoneOffset() * 60_000) / 86_400_000));
    this.dwellSeconds.push(item.dwellSeconds);
    this.topics.add(item.topics.toSorted().join(), item, time);
    if (this.primarySpace !== this.topics) this.primarySpace.add(id, item, time);
    this.firstRetained = Math.max(0, this.ids.length - this.maxEvents);
    this.windowTopicCounts = undefined;
  }

  metrics() {
    const endTime = this.clock();
    this.primarySpace.syncVarieties(this.firstRetained);
    const [current, previous] = [
      computeWindowMetrics(this, endTime),
      computeWindowMetrics(this, endTime - WINDOW_MS),
    ];
    const change = subtractMetrics(current, previous);
    const boundaryIndices = [3, 2].map((windows) =>
      findIndexAfter(this, endTime - windows * WINDOW_MS),
    );
    const activeDayCounts = [
      current.activeDays,
      previous.activeDays,
      countActiveDays(this, boundaryIndices[0], boundaryIndices[1]),
    ];
    const classifyFrequency = (a, b) =>
      a < 4 && b < 4 ? 'low' : a > 9 && b > 9 ? 'high' : 'medium';
    previous.frequency = classifyFrequency(activeDayCounts[1], activeDayCounts[2]);
    return Object.assign(current, {
      frequency: classifyFrequency(activeDayCounts[0], activeDayCounts[1]),
      previous,
      change,
    });
  }

  rerank(slate, options = {}) {
    const { primarySpace, topics } = this;
    const { unexpectedness: method, diversity, diversifier } = options;
    const count = slate.length;
    const now = this.clock();
    primarySpace.syncVarieties(this.firstRetained);
    loadSlate(primarySpace, slate);
    const needsTopics =
      method === 'feature' || method === 'entropy' || diversifier === 'calibration';
    if (needsTopics && primarySpace !== topics) loadSlate(topics, slate);
    for (let index = 0; index < count; index++) {
      if (this.indexById.has(slate[index].id))
        throw new Error(
          `the baseline does not support consumed candidates, got id ${slate[index].id}`,
        );
      scores[index] = slate[index].score;
    }
    const statsCount = computeServerFeatures(scores, count);
    const seeker = computeHistoryFeatures(primarySpace, count, statsCount, now);
    const weight = computeTerms(this.coefficients, seeker, count, statsCount);
    if (method === 'latent') computeLatentUnexpectedness(primarySpace, count, alternativeValues);
    if (method === 'feature') computeFeatureUnexpectedness(topics, count, alternativeValues);
    if (method === 'entropy') {
      this.windowTopicCounts ??= countTopics(
        this,
        findIndexAfter(this, now - WINDOW_MS),
        this.ids.length,
      );
      computeEntropyUnexpectedness(topics, this.windowTopicCounts, count, alternativeValues);
    }
    if (method) scaleToSignedUnit(alternativeValues, count, statsCount, alternativeValues);
    const unexpectedness = method ? alternativeValues : variety;
    for (let index = 0; index < count; index++)
      utility[index] = relevance[index] + affinity[index] + weight * unexpectedness[index];
    sortDescending(utility, count, order);
    if (diversity)
      diversify(
        diversifier === 'calibration' ? topics : primarySpace,
        utility,
        order,
        count,
        options,
      );

    const ranked = slate.slice();
    for (let rank = 0; rank < count; rank++) ranked[rank] = slate[order[rank]];
    // Record the impression, as the engine does for click attribution.
    const impression = (this.impressions[this.slateCount++ & 31] ??= {
      features: new Int8Array(CHOICE_SET_RANKS * features.length),
    });
    impression.items = ranked;
    quantizeFeatures(order, Math.min(count, CHOICE_SET_RANKS), impression.features);
    return ranked;
  }
}
