// The two passes of one SMO iteration. Every array holds `count` float32 values, a multiple of 4.
// A mask entry is 0 if the row's coefficient may move in that direction, and Infinity otherwise.

/** Returns the lane of `indices` at the maximum of `values`; the lowest index on a tie. */
function findArgmax(values: v128, indices: v128): i32 {
  let highest = f32x4.pmax(values, v128.shuffle<f32>(values, values, 2, 3, 0, 1));
  highest = f32x4.pmax(highest, v128.shuffle<f32>(highest, highest, 1, 0, 3, 2));
  const tied = v128.bitselect(indices, i32x4.splat(i32.MAX_VALUE), f32x4.eq(values, highest));
  return min(
    min(i32x4.extract_lane(tied, 0), i32x4.extract_lane(tied, 1)),
    min(i32x4.extract_lane(tied, 2), i32x4.extract_lane(tied, 3)),
  );
}

/** Returns the row whose decrease most improves the objective, or -1 if no residual is `tolerance` below `highest`. */
export function pickFalling(
  residuals: i32,
  fallMask: i32,
  diagonal: i32,
  risingRow: i32,
  count: i32,
  highest: f32,
  risingKernel: f32,
  tolerance: f32,
): i32 {
  const zero = f32x4.splat(0);
  let maxGap = zero;
  let bestGains = zero;
  let bestIndices = i32x4.splat(-1);
  let indices = i32x4(0, 1, 2, 3);
  for (let offset = 0; offset < count * 4; offset += 16, indices = i32x4.add(indices, i32x4.splat(4))) {
    const masked = f32x4.add(v128.load(residuals + offset), v128.load(fallMask + offset));
    const gap = f32x4.pmax(zero, f32x4.sub(f32x4.splat(highest), masked));
    const crossKernel = v128.load(risingRow + offset);
    const diagonalSum = f32x4.add(f32x4.splat(risingKernel), v128.load(diagonal + offset));
    const curvature = f32x4.pmax(f32x4.splat(1e-12), f32x4.sub(diagonalSum, f32x4.add(crossKernel, crossKernel)));
    const gain = f32x4.div(f32x4.mul(gap, gap), curvature);
    bestIndices = v128.bitselect(indices, bestIndices, f32x4.gt(gain, bestGains));
    bestGains = f32x4.pmax(bestGains, gain);
    maxGap = f32x4.pmax(maxGap, gap);
  }
  return v128.any_true(f32x4.ge(maxGap, f32x4.splat(tolerance))) ? findArgmax(bestGains, bestIndices) : -1;
}

/** Updates the residuals by `step`. Returns the row with the highest residual whose coefficient may increase, or -1. */
export function stepResiduals(
  residuals: i32,
  riseMask: i32,
  risingRow: i32,
  fallingRow: i32,
  count: i32,
  step: f32,
): i32 {
  let highest = f32x4.splat(-Infinity);
  let bestIndices = i32x4.splat(-1);
  let indices = i32x4(0, 1, 2, 3);
  for (let offset = 0; offset < count * 4; offset += 16, indices = i32x4.add(indices, i32x4.splat(4))) {
    const change = f32x4.mul(
      f32x4.splat(step),
      f32x4.sub(v128.load(risingRow + offset), v128.load(fallingRow + offset)),
    );
    const residual = f32x4.sub(v128.load(residuals + offset), change);
    v128.store(residuals + offset, residual);
    const masked = f32x4.sub(residual, v128.load(riseMask + offset));
    bestIndices = v128.bitselect(indices, bestIndices, f32x4.gt(masked, highest));
    highest = f32x4.pmax(highest, masked);
  }
  return findArgmax(highest, bestIndices);
}
