// Topic sets as rows of topic indices, with the same interface as `Vectors`.

export class TopicSets {
  count = 0;
  topicIndices = new Int32Array(1 << 16);
  /** Row `r` is `topicIndices[starts[r]..starts[r + 1]]`. */
  starts = new Int32Array(1 << 14);
  inverseNorms = new Float64Array(1 << 14);
  /**
   * For each topic, one byte per lane, set if that lane's row has it. One addition counts all 3.
   */
  laneMasks = new Int32Array(1 << 12);
  mean = new Float64Array(1 << 12);

  constructor(topicIndexByName) {
    this.topicIndexByName = topicIndexByName;
  }

  clear() {
    this.count = 0;
  }

  add({ topics }) {
    const { topicIndexByName, topicIndices, starts } = this;
    let end = starts[this.count];
    for (let index = 0; index < topics.length; index++) {
      let topicIndex = topicIndexByName.get(topics[index]);
      if (topicIndex === undefined)
        topicIndexByName.set(topics[index], (topicIndex = topicIndexByName.size));
      topicIndices[end++] = topicIndex;
    }
    this.inverseNorms[this.count] = 1 / Math.sqrt(topics.length);
    starts[this.count + 1] = end;
    return this.count++;
  }

  countRowTopics(row) {
    return this.starts[row + 1] - this.starts[row];
  }

  /** Returns the mean of the first `count` unit vectors, in a buffer that the next call reuses. */
  computeMean(count) {
    const { topicIndices, starts, inverseNorms } = this;
    const mean = this.mean.fill(0, 0, this.topicIndexByName.size);
    for (let row = 0; row < count; row++) {
      const share = inverseNorms[row] / count;
      for (let offset = starts[row], end = starts[row + 1]; offset < end; offset++)
        mean[topicIndices[offset]] += share;
    }
    return mean;
  }

  computeDotProducts(vector, rows, count, out) {
    const { topicIndices, starts, inverseNorms } = this;
    for (let index = 0; index < count; index++) {
      const row = rows[index];
      let sum = 0;
      for (let offset = starts[row], end = starts[row + 1]; offset < end; offset++)
        sum += vector[topicIndices[offset]];
      out[index] = sum * inverseNorms[row];
    }
  }

  updateLaneMasks(source, firstRow, count, sign) {
    for (let lane = 0; lane < count && firstRow + lane < source.count; lane++)
      for (
        let offset = source.starts[firstRow + lane];
        offset < source.starts[firstRow + lane + 1];
        offset++
      )
        this.laneMasks[source.topicIndices[offset]] += sign << (8 * lane);
  }

  countShared(row) {
    const { topicIndices, laneMasks } = this;
    let shared = 0;
    for (let offset = this.starts[row], end = this.starts[row + 1]; offset < end; offset++)
      shared += laneMasks[topicIndices[offset]];
    return shared;
  }

  computeBlockCosines(source, firstRow, rows, count, out) {
    const stride = (out.length / 3) | 0;
    const s0 = source.inverseNorms[firstRow];
    const s1 = source.inverseNorms[firstRow + 1];
    const s2 = source.inverseNorms[firstRow + 2];
    this.updateLaneMasks(source, firstRow, 3, 1);
    for (let row = 0; row < count; row++) {
      const shared = this.countShared(rows[row]);
      const inverseNorm = this.inverseNorms[rows[row]];
      out[row] = (shared & 255) * inverseNorm * s0;
      out[stride + row] = ((shared >> 8) & 255) * inverseNorm * s1;
      out[2 * stride + row] = (shared >> 16) * inverseNorm * s2;
    }
    this.updateLaneMasks(source, firstRow, 3, -1);
  }

  computeRowCosines(sourceRow, rows, count, out) {
    this.updateLaneMasks(this, sourceRow, 1, 1);
    for (let row = 0; row < count; row++)
      out[row] =
        this.countShared(rows[row]) * this.inverseNorms[rows[row]] * this.inverseNorms[sourceRow];
    this.updateLaneMasks(this, sourceRow, 1, -1);
  }

  /** Writes Jaccard distances to `out`, in the layout of `computeBlockCosines`. */
  computeJaccardDistances(source, firstRow, lanes, rows, count, out) {
    const stride = (out.length / 3) | 0;
    this.updateLaneMasks(source, firstRow, lanes, 1);
    for (let row = 0; row < count; row++) {
      const packedCounts = this.countShared(rows[row]);
      const size = this.countRowTopics(rows[row]);
      for (let lane = 0; lane < lanes; lane++) {
        const shared = (packedCounts >> (8 * lane)) & 255;
        out[lane * stride + row] =
          1 - shared / (size + source.countRowTopics(firstRow + lane) - shared);
      }
    }
    this.updateLaneMasks(source, firstRow, lanes, -1);
  }
}
