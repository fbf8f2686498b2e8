// A history's product varieties in one feature space, updated incrementally as in the engine.
import { TopicSets } from './topic-sets.js';
import { Vectors } from './vectors.js';

export const DEPTH = 1000;
/** The length of one candidate's section of the distance buffer. */
export const STRIDE = DEPTH + 8;
const HALF_LIFE_MS = 14 * 86_400_000;
/** The number of consumptions in the similarity features. */
export const LATEST_COUNT = 32;
/** The number of consumptions in which `sign` looks for a repeated topic. */
const SIGN_DEPTH = 16;
export const SESSION_HALF_LIFE_MS = 300_000;

export class FeatureSpace {
  /** These five arrays have one entry per consumption. */
  rows = [];
  times = [];
  decayFactors = [];
  sums = [];
  weights = [];
  firstRetained = 0;
  varietySum = 0;
  distances = new Float64Array(3 * STRIDE);
  scratchRows = new Int32Array(STRIDE);
  rowByKey = new Map();

  constructor(topicIndexByName, distance) {
    this.table = topicIndexByName ? new TopicSets(topicIndexByName) : new Vectors();
    this.slate = topicIndexByName ? new TopicSets(topicIndexByName) : new Vectors();
    this.isEmbedded = !topicIndexByName;
    this.distance = distance;
  }

  /** Appends a consumption. Items with the same `key` share a row, as in the engine. */
  add(key, item, time) {
    let row = this.rowByKey.get(key);
    if (row === undefined) this.rowByKey.set(key, (row = this.table.add(item)));
    this.decayFactors.push(2 ** (((this.times.at(-1) ?? time) - time) / HALF_LIFE_MS));
    this.rows.push(row);
    this.times.push(time);
    this.recentProfile = undefined;
  }

  /** Converts `count` cosines in `distances` to distances, in place. */
  convertCosines(offset, count) {
    const { distances } = this;
    if (this.distance === 'cosine')
      for (let i = offset; i < offset + count; i++) distances[i] = 1 - distances[i];
    else
      for (let i = offset; i < offset + count; i++)
        distances[i] = Math.sqrt(Math.abs(2 - 2 * distances[i]));
  }

  /**
   * Fills `distances` from `lanes` (up to 3) rows of `source` to each of `rows`. Returns false if
   * it wrote cosines instead, which the caller converts in its own loop.
   */
  computeBlockDistances(source, firstRow, lanes, rows, count) {
    const { table, distances, distance } = this;
    if (distance === 'feature')
      table.computeJaccardDistances(source, firstRow, lanes, rows, count, distances);
    else if (distance === 'manhattan' || distance === 'chebyshev') {
      for (let lane = 0; lane < lanes; lane++)
        table.computeAxisDistances(
          source,
          firstRow + lane,
          rows,
          count,
          distances,
          lane * STRIDE,
          distance === 'chebyshev',
        );
    } else {
      if (lanes === 1 && source === table)
        table.computeRowCosines(firstRow, rows, count, distances);
      else table.computeBlockCosines(source, firstRow, rows, count, distances);
      if (distance === 'euclidean') return false;
      for (let lane = 0; lane < lanes; lane++) this.convertCosines(lane * STRIDE, count);
    }
    return true;
  }

  computeEntryDistances(entry, start, end) {
    const { scratchRows, rows } = this;
    for (let index = start; index < end; index++) scratchRows[index - start] = rows[index];
    if (!this.computeBlockDistances(this.table, rows[entry], 1, scratchRows, end - start))
      this.convertCosines(0, end - start);
    return this.distances;
  }

  /**
   * Computes the product varieties of new consumptions, and subtracts expired ones from the rest.
   */
  syncVarieties(newFirstRetained) {
    const { sums, weights, decayFactors } = this;
    for (let entry = sums.length; entry < this.rows.length; entry++) {
      const start = Math.max(this.firstRetained, entry - DEPTH);
      const distances = this.computeEntryDistances(entry, start, entry);
      let [sum, weight] = [0, 0];
      for (let index = start; index < entry; index++) {
        sum = sum * decayFactors[index] + distances[index - start];
        weight = weight * decayFactors[index] + 1;
      }
      sums.push(sum);
      weights.push(weight);
      if (entry > start) this.varietySum += sum / weight;
    }
    for (; this.firstRetained < newFirstRetained; this.firstRetained++) {
      const start = this.firstRetained + 1;
      const end = Math.min(start + DEPTH, sums.length);
      const distances = this.computeEntryDistances(this.firstRetained, start, end);
      for (let entry = start, weight = 1; entry < end; weight *= decayFactors[entry++]) {
        this.varietySum -= sums[entry] / weights[entry];
        sums[entry] -= weight * distances[entry - start];
        weights[entry] -= weight;
        if (entry > start) this.varietySum += sums[entry] / weights[entry];
      }
    }
  }

  /** Variety-seeking over the consumptions before `end`. */
  getVarietySeeking(end = this.rows.length) {
    let { varietySum } = this;
    for (let entry = end; entry < this.rows.length; entry++)
      varietySum -= this.sums[entry] / this.weights[entry];
    return end > this.firstRetained + 1 ? varietySum / (end - this.firstRetained - 1) : null;
  }

  /**
   * Returns the distinct rows of the latest `DEPTH` consumptions, latest first, with their summed
   * weights. The first `latestCount` rows also have the weights of the similarity features.
   */
  getRecentProfile() {
    if (this.recentProfile) return this.recentProfile;
    const [weights, counts] = [0, 1].map(() => new Float64Array(STRIDE));
    const [sessionWeights, recencyWeights, interestWeights] = [0, 1, 2].map(
      () => new Float64Array(LATEST_COUNT),
    );
    const rows = new Int32Array(STRIDE);
    const slotByRow = new Map();
    const end = this.rows.length;
    const start = Math.max(this.firstRetained, end - DEPTH);
    let [weight, totalWeight, totalSessionWeight, latestCount, signCount] = [1, 0, 0, 0, 0];
    for (let entry = end - 1; entry >= start; weight *= this.decayFactors[entry--]) {
      if (!slotByRow.has(this.rows[entry])) slotByRow.set(this.rows[entry], slotByRow.size);
      const slot = slotByRow.get(this.rows[entry]);
      rows[slot] = this.rows[entry];
      weights[slot] += weight;
      counts[slot]++;
      totalWeight += weight;
      const age = end - 1 - entry;
      if (age >= LATEST_COUNT) continue;
      const elapsedMs = this.times[end - 1] - this.times[entry];
      const sessionWeight = 2 ** -(age / 2 + elapsedMs / SESSION_HALF_LIFE_MS);
      sessionWeights[slot] += sessionWeight;
      totalSessionWeight += sessionWeight;
      recencyWeights[slot] += 1 / (1 + age);
      interestWeights[slot] += 2 ** (-age / 16);
      latestCount = slotByRow.size;
      if (age < SIGN_DEPTH) signCount = latestCount;
    }
    const hasRepeatedRow = signCount < Math.min(SIGN_DEPTH, end - start);
    return (this.recentProfile = {
      rows,
      count: slotByRow.size,
      consumptions: end - start,
      counts,
      weights: weights.map((value) => value / totalWeight),
      latestCount,
      sessionWeights,
      totalSessionWeight,
      recencyWeights,
      interestWeights,
      signCount,
      maxPairCosine: hasRepeatedRow ? 1 : this.computeMaxPairCosine(rows, signCount),
    });
  }

  computeMaxPairCosine(rows, count) {
    let maxCosine = -1;
    for (let slot = 1; slot < count; slot++) {
      this.table.computeRowCosines(rows[slot], rows, slot, this.distances);
      for (let other = 0; other < slot; other++)
        maxCosine = Math.max(maxCosine, this.distances[other]);
    }
    return maxCosine;
  }
}
