/**
 * Adds A × B to C, all float32. B and C are dense with `columnCount` columns (a multiple of 8).
 * A is read through strides, in elements, so one loop serves transposes and convolutions without copying.
 * Rows of C are `resultStride` elements apart and may overlap, as a convolution's gradient needs.
 */
export function multiplyMatrices(
  a: i32,
  rowStride: i32,
  depthStride: i32,
  b: i32,
  c: i32,
  resultStride: i32,
  rowCount: i32,
  depth: i32,
  columnCount: i32,
): void {
  const rowBytes = rowStride * 4;
  const depthBytes = depthStride * 4;
  const columnBytes = columnCount * 4;
  const resultBytes = resultStride * 4;
  for (let column = 0; column < columnBytes; column += 32) {
    let row = 0;
    // Four rows by eight columns fill the registers that x86 has.
    for (; row + 4 <= rowCount; row += 4) {
      let sum00 = f32x4.splat(0),
        sum01 = sum00,
        sum10 = sum00,
        sum11 = sum00;
      let sum20 = sum00,
        sum21 = sum00,
        sum30 = sum00,
        sum31 = sum00;
      let left = a + row * rowBytes;
      let right = b + column;
      for (let step = 0; step < depth; step++, left += depthBytes, right += columnBytes) {
        const right0 = v128.load(right, 0);
        const right1 = v128.load(right, 16);
        let value = v128.load32_splat(left);
        sum00 = multiplyAdd(value, right0, sum00);
        sum01 = multiplyAdd(value, right1, sum01);
        value = v128.load32_splat(left + rowBytes);
        sum10 = multiplyAdd(value, right0, sum10);
        sum11 = multiplyAdd(value, right1, sum11);
        value = v128.load32_splat(left + 2 * rowBytes);
        sum20 = multiplyAdd(value, right0, sum20);
        sum21 = multiplyAdd(value, right1, sum21);
        value = v128.load32_splat(left + 3 * rowBytes);
        sum30 = multiplyAdd(value, right0, sum30);
        sum31 = multiplyAdd(value, right1, sum31);
      }
      const result = c + row * resultBytes + column;
      addEight(result, sum00, sum01);
      addEight(result + resultBytes, sum10, sum11);
      addEight(result + 2 * resultBytes, sum20, sum21);
      addEight(result + 3 * resultBytes, sum30, sum31);
    }
    for (; row < rowCount; row++) {
      let sum0 = f32x4.splat(0),
        sum1 = sum0;
      for (let step = 0; step < depth; step++) {
        const value = v128.load32_splat(a + row * rowBytes + step * depthBytes);
        sum0 = multiplyAdd(value, v128.load(b + step * columnBytes + column, 0), sum0);
        sum1 = multiplyAdd(value, v128.load(b + step * columnBytes + column, 16), sum1);
      }
      addEight(c + row * resultBytes + column, sum0, sum1);
    }
  }
}

/** Not the fused instruction: its rounding differs between processors, and training must repeat exactly. */
function multiplyAdd(left: v128, right: v128, sum: v128): v128 {
  return f32x4.add(sum, f32x4.mul(left, right));
}

function addEight(target: i32, first: v128, second: v128): void {
  v128.store(target, f32x4.add(v128.load(target, 0), first), 0);
  v128.store(target, f32x4.add(v128.load(target, 16), second), 16);
}

/** Writes the squared distance from `point` to each of `rowCount` rows of `columnCount` float32 values (a multiple of 8). */
export function squaredDistances(point: i32, matrix: i32, rowCount: i32, columnCount: i32, distances: i32): void {
  const rowBytes = columnCount * 4;
  const lastRow = matrix + (rowCount - 1) * rowBytes;
  // Four rows share each load of `point`. Out-of-range rows are clamped to the last row, and their results are not
  // stored.
  for (let row = 0; row < rowCount; row += 4) {
    const row0 = matrix + row * rowBytes;
    const row1 = min(row0 + rowBytes, lastRow);
    const row2 = min(row1 + rowBytes, lastRow);
    const row3 = min(row2 + rowBytes, lastRow);
    let sum0 = f32x4.splat(0),
      sum1 = sum0,
      sum2 = sum0,
      sum3 = sum0;
    for (let offset = 0; offset < rowBytes; offset += 32) {
      const first = v128.load(point + offset, 0);
      const second = v128.load(point + offset, 16);
      sum0 = f32x4.add(sum0, computeSquaredDifferences(first, second, row0 + offset));
      sum1 = f32x4.add(sum1, computeSquaredDifferences(first, second, row1 + offset));
      sum2 = f32x4.add(sum2, computeSquaredDifferences(first, second, row2 + offset));
      sum3 = f32x4.add(sum3, computeSquaredDifferences(first, second, row3 + offset));
    }
    const sums = addNeighbours(addNeighbours(sum0, sum1), addNeighbours(sum2, sum3));
    const target = distances + row * 4;
    if (row + 4 <= rowCount) v128.store(target, sums);
    else {
      v128.store32_lane(target, sums, 0);
      if (row + 1 < rowCount) v128.store32_lane(target + 4, sums, 1);
      if (row + 2 < rowCount) v128.store32_lane(target + 8, sums, 2);
    }
  }
}

function computeSquaredDifferences(first: v128, second: v128, values: i32): v128 {
  const difference0 = f32x4.sub(first, v128.load(values, 0));
  const difference1 = f32x4.sub(second, v128.load(values, 16));
  return multiplyAdd(difference0, difference0, f32x4.mul(difference1, difference1));
}

/** The sums of neighbouring lanes: two from `left`, then two from `right`. */
function addNeighbours(left: v128, right: v128): v128 {
  return f32x4.add(v128.shuffle<f32>(left, right, 0, 2, 4, 6), v128.shuffle<f32>(left, right, 1, 3, 5, 7));
}

/** `count` is a multiple of 4, here and below. */
export function leakyRelu(values: i32, count: i32, slope: f32): void {
  const slopes = f32x4.splat(slope);
  for (let address = values; address < values + count * 4; address += 16) {
    const value = v128.load(address);
    v128.store(address, f32x4.pmax(value, f32x4.mul(value, slopes)));
  }
}

export function leakyReluBackward(gradients: i32, outputs: i32, count: i32, slope: f32): void {
  const slopes = f32x4.splat(slope);
  for (let offset = 0; offset < count * 4; offset += 16) {
    const gradient = v128.load(gradients + offset);
    const active = f32x4.gt(v128.load(outputs + offset), f32x4.splat(0));
    v128.store(gradients + offset, v128.bitselect(gradient, f32x4.mul(gradient, slopes), active));
  }
}

/** One Adam update (β 0.9 and 0.999) that also clears the gradients. `rate` includes the bias correction. */
export function adamStep(
  weights: i32,
  gradients: i32,
  means: i32,
  squares: i32,
  count: i32,
  rate: f32,
  decay: f32,
): void {
  for (let offset = 0; offset < count * 4; offset += 16) {
    const gradient = v128.load(gradients + offset);
    const mean = multiplyAdd(
      f32x4.splat(0.1),
      f32x4.sub(gradient, v128.load(means + offset)),
      v128.load(means + offset),
    );
    const squareStep = f32x4.sub(f32x4.mul(gradient, gradient), v128.load(squares + offset));
    const square = multiplyAdd(f32x4.splat(0.001), squareStep, v128.load(squares + offset));
    const direction = f32x4.div(mean, f32x4.add(f32x4.sqrt(square), f32x4.splat(1e-8)));
    const decayed = f32x4.mul(v128.load(weights + offset), f32x4.splat(1 - decay));
    v128.store(weights + offset, multiplyAdd(f32x4.splat(-rate), direction, decayed));
    v128.store(means + offset, mean);
    v128.store(squares + offset, square);
    v128.store(gradients + offset, f32x4.splat(0));
  }
}

/** Writes the dot product of `point` with each row. Sizes are as in `squaredDistances`. */
export function dotProducts(point: i32, matrix: i32, rowCount: i32, columnCount: i32, products: i32): void {
  const rowBytes = columnCount * 4;
  for (let row = 0; row < rowCount; row++) {
    const start = matrix + row * rowBytes;
    let sum0 = f32x4.splat(0),
      sum1 = sum0;
    for (let offset = 0; offset < rowBytes; offset += 32) {
      sum0 = multiplyAdd(v128.load(point + offset, 0), v128.load(start + offset, 0), sum0);
      sum1 = multiplyAdd(v128.load(point + offset, 16), v128.load(start + offset, 16), sum1);
    }
    store<f32>(products + row * 4, sumLanes(f32x4.add(sum0, sum1)));
  }
}

/** Adds each row, times its weight, to `sum`. Sizes are as in `squaredDistances`. */
export function addWeightedRows(sum: i32, matrix: i32, rowCount: i32, columnCount: i32, weights: i32): void {
  const rowBytes = columnCount * 4;
  for (let row = 0; row < rowCount; row++) {
    const start = matrix + row * rowBytes;
    const weight = v128.load32_splat(weights + row * 4);
    for (let offset = 0; offset < rowBytes; offset += 32) {
      addEight(
        sum + offset,
        f32x4.mul(weight, v128.load(start + offset, 0)),
        f32x4.mul(weight, v128.load(start + offset, 16)),
      );
    }
  }
}

/** Copies one row into every row of a matrix. Sizes are as in `squaredDistances`. */
export function repeatRow(source: i32, matrix: i32, rowCount: i32, columnCount: i32): void {
  for (let row = 0, target = matrix; row < rowCount; row++) {
    for (let offset = 0; offset < columnCount * 4; offset += 16, target += 16)
      v128.store(target, v128.load(source + offset));
  }
}

/** Replaces each value x, which is not negative, by exp(-rate × x), to within two parts in ten million. */
export function decay(values: i32, count: i32, rate: f32): void {
  for (let address = values; address < values + count * 4; address += 16) {
    // Compute 2^power. The integer part is added directly to the float's exponent bits.
    const power = f32x4.pmax(f32x4.mul(v128.load(address), f32x4.splat(-rate * 1.44269504)), f32x4.splat(-100));
    const integerPart = f32x4.nearest(power);
    const fractionalPart = f32x4.sub(power, integerPart);
    let series = multiplyAdd(fractionalPart, f32x4.splat(1.540353e-4), f32x4.splat(1.3333558e-3));
    series = multiplyAdd(fractionalPart, series, f32x4.splat(9.6181291e-3));
    series = multiplyAdd(fractionalPart, series, f32x4.splat(5.5504109e-2));
    series = multiplyAdd(fractionalPart, series, f32x4.splat(0.24022651));
    series = multiplyAdd(fractionalPart, series, f32x4.splat(0.69314718));
    series = multiplyAdd(fractionalPart, series, f32x4.splat(1));
    v128.store(address, i32x4.add(series, i32x4.shl(i32x4.trunc_sat_f32x4_s(integerPart), 23)));
  }
}

function sumLanes(sum: v128): f32 {
  return (
    f32x4.extract_lane(sum, 0) + f32x4.extract_lane(sum, 1) + f32x4.extract_lane(sum, 2) + f32x4.extract_lane(sum, 3)
  );
}
