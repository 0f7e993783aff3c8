// Float64 loops for cvxEDA's banded equations.

export function dotFloat64(left: i32, right: i32, count: i32): f64 {
  let sum0 = f64x2.splat(0),
    sum1 = sum0;
  let offset = 0;
  for (; offset + 32 <= count * 8; offset += 32) {
    sum0 = f64x2.add(sum0, f64x2.mul(v128.load(left + offset, 0), v128.load(right + offset, 0)));
    sum1 = f64x2.add(sum1, f64x2.mul(v128.load(left + offset, 16), v128.load(right + offset, 16)));
  }
  let sum = f64x2.extract_lane(f64x2.add(sum0, sum1), 0) + f64x2.extract_lane(f64x2.add(sum0, sum1), 1);
  for (; offset < count * 8; offset += 8) sum += load<f64>(left + offset) * load<f64>(right + offset);
  return sum;
}

export function addScaledFloat64(sums: i32, values: i32, count: i32, factor: f64): void {
  const factors = f64x2.splat(factor);
  let offset = 0;
  for (; offset + 16 <= count * 8; offset += 16)
    v128.store(sums + offset, f64x2.add(v128.load(sums + offset), f64x2.mul(factors, v128.load(values + offset))));
  if (offset < count * 8) store<f64>(sums + offset, load<f64>(sums + offset) + factor * load<f64>(values + offset));
}

/**
 * Adds the product of a three-tap band matrix and `values` to `sums`, both of length `count`. `direction` is -1 for a
 * lower triangular band and 1 for its transpose. Reads two values beyond that end of `values`.
 */
export function addTaps(sums: i32, values: i32, count: i32, direction: i32, tap0: f64, tap1: f64, tap2: f64): void {
  const step = 8 * direction;
  for (let offset = 0; offset < count * 8; offset += 8) {
    const from = values + offset;
    const sum = tap0 * load<f64>(from) + tap1 * load<f64>(from + step) + tap2 * load<f64>(from + 2 * step);
    store<f64>(sums + offset, load<f64>(sums + offset) + sum);
  }
}

/**
 * Forward substitution in place on `count` columns of `rowCount` values, `stride` values apart. The lower triangular
 * matrix is given by its reciprocal diagonal (`inverses`) and two subdiagonals (`near`, `far`). Column i is zero above
 * row `starts[i]` (int32, ascending) and is preceded by two zeros. Columns are interleaved so that the CPU pipelines
 * their recurrences.
 */
export function substituteForwards(
  inverses: i32,
  near: i32,
  far: i32,
  rowCount: i32,
  columns: i32,
  stride: i32,
  starts: i32,
  count: i32,
): void {
  for (let row = 0, activeCount = 0; row < rowCount; row++) {
    while (activeCount < count && load<i32>(starts + activeCount * 4) <= row) activeCount++;
    const inverse = load<f64>(inverses + row * 8);
    const nearFactor = load<f64>(near + row * 8) * inverse;
    const farFactor = load<f64>(far + row * 8) * inverse;
    for (let column = 0, address = columns + row * 8; column < activeCount; column++, address += stride * 8)
      store<f64>(
        address,
        load<f64>(address) * inverse - farFactor * load<f64>(address - 16) - nearFactor * load<f64>(address - 8),
      );
  }
}
