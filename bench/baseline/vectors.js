// Unit vectors in one typed array. Doubles in 3 × 3 blocks were the fastest layout tried in V8.

export class Vectors {
  count = 0;
  dimensions = 0;
  data = new Float64Array(0);
  mean = new Float64Array(0);

  clear() {
    this.count = 0;
  }

  add({ embedding }) {
    const width = (this.dimensions = embedding.length);
    const start = this.count * width;
    // Two padding rows let a 3-row block read past the last row.
    if (start + 3 * width > this.data.length) {
      const grown = new Float64Array(2 * (start + 3 * width));
      grown.set(this.data);
      this.data = grown;
    }
    const { data } = this;
    let squares = 0;
    for (let index = 0; index < width; index++) {
      const value = embedding[index];
      data[start + index] = value;
      squares += value * value;
    }
    const scale = 1 / Math.sqrt(squares);
    for (let index = start; index < start + width; index++) data[index] *= scale;
    return this.count++;
  }

  /** Returns the mean of the first `count` rows, in a buffer that the next call reuses. */
  computeMean(count) {
    const { data, dimensions } = this;
    if (this.mean.length !== dimensions) this.mean = new Float64Array(dimensions);
    const mean = this.mean.fill(0);
    let row = 0;
    for (; row + 4 <= count; row += 4) {
      const a0 = row * dimensions;
      const a1 = a0 + dimensions;
      const a2 = a1 + dimensions;
      const a3 = a2 + dimensions;
      for (let k = 0; k < dimensions; k++)
        mean[k] +=
          data[(a0 + k) | 0] + data[(a1 + k) | 0] + data[(a2 + k) | 0] + data[(a3 + k) | 0];
    }
    for (; row < count; row++)
      for (let k = 0; k < dimensions; k++) mean[k] += data[(row * dimensions + k) | 0];
    for (let k = 0; k < dimensions; k++) mean[k] /= count;
    return mean;
  }

  /** Writes the cosines between 3 rows of `source` and each of `rows` to the thirds of `out`. */
  computeBlockCosines(source, firstRow, rows, count, out) {
    const { data, dimensions } = this;
    const sourceData = source.data;
    const stride = (out.length / 3) | 0;
    const a0 = firstRow * dimensions;
    const a1 = a0 + dimensions;
    const a2 = a1 + dimensions;
    for (let row = 0; row < count; row += 3) {
      const b0 = rows[row] * dimensions;
      const b1 = rows[row + 1] * dimensions;
      const b2 = rows[row + 2] * dimensions;
      // prettier-ignore
      let s00 = 0, s01 = 0, s02 = 0, s10 = 0, s11 = 0, s12 = 0, s20 = 0, s21 = 0, s22 = 0;
      for (let k = 0; k < dimensions; k++) {
        const x0 = sourceData[(a0 + k) | 0];
        const x1 = sourceData[(a1 + k) | 0];
        const x2 = sourceData[(a2 + k) | 0];
        const y0 = data[(b0 + k) | 0];
        const y1 = data[(b1 + k) | 0];
        const y2 = data[(b2 + k) | 0];
        s00 += x0 * y0;
        s01 += x0 * y1;
        s02 += x0 * y2;
        s10 += x1 * y0;
        s11 += x1 * y1;
        s12 += x1 * y2;
        s20 += x2 * y0;
        s21 += x2 * y1;
        s22 += x2 * y2;
      }
      out[row] = s00;
      out[row + 1] = s01;
      out[row + 2] = s02;
      out[stride + row] = s10;
      out[stride + row + 1] = s11;
      out[stride + row + 2] = s12;
      out[2 * stride + row] = s20;
      out[2 * stride + row + 1] = s21;
      out[2 * stride + row + 2] = s22;
    }
  }

  /** Writes the cosines between `sourceRow` and each of `rows`, which needs 3 padding entries. */
  computeRowCosines(sourceRow, rows, count, out) {
    this.computeDotProducts(this.data, rows, count, out, sourceRow * this.dimensions);
  }

  /** Like `computeRowCosines`, for the vector at offset `a` of `sourceData`. */
  computeDotProducts(sourceData, rows, count, out, a = 0) {
    const { data, dimensions } = this;
    for (let row = 0; row < count; row += 4) {
      const b0 = rows[row] * dimensions;
      const b1 = rows[row + 1] * dimensions;
      const b2 = rows[row + 2] * dimensions;
      const b3 = rows[row + 3] * dimensions;
      // prettier-ignore
      let s0 = 0, s1 = 0, s2 = 0, s3 = 0;
      for (let k = 0; k < dimensions; k++) {
        const x = sourceData[(a + k) | 0];
        s0 += x * data[(b0 + k) | 0];
        s1 += x * data[(b1 + k) | 0];
        s2 += x * data[(b2 + k) | 0];
        s3 += x * data[(b3 + k) | 0];
      }
      out[row] = s0;
      out[row + 1] = s1;
      out[row + 2] = s2;
      out[row + 3] = s3;
    }
  }

  /** Writes Manhattan or Chebyshev distances from one row of `source` to `out`, from `offset`. */
  computeAxisDistances(source, sourceRow, rows, count, out, offset, isChebyshev) {
    const { data, dimensions } = this;
    const sourceData = source.data;
    const a = sourceRow * dimensions;
    for (let row = 0; row < count; row += 3) {
      const b0 = rows[row] * dimensions;
      const b1 = rows[row + 1] * dimensions;
      const b2 = rows[row + 2] * dimensions;
      // prettier-ignore
      let s0 = 0, s1 = 0, s2 = 0;
      for (let k = 0; k < dimensions; k++) {
        const x = sourceData[(a + k) | 0];
        const g0 = Math.abs(x - data[(b0 + k) | 0]);
        const g1 = Math.abs(x - data[(b1 + k) | 0]);
        const g2 = Math.abs(x - data[(b2 + k) | 0]);
        if (isChebyshev) {
          if (g0 > s0) s0 = g0;
          if (g1 > s1) s1 = g1;
          if (g2 > s2) s2 = g2;
        } else {
          s0 += g0;
          s1 += g1;
          s2 += g2;
        }
      }
      out[offset + row] = s0;
      out[offset + row + 1] = s1;
      out[offset + row + 2] = s2;
    }
  }
}
