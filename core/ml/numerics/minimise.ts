import { addScaled, computeDotProduct } from './row-matrix.ts';

const HISTORY_LENGTH = 10;
const GRADIENT_TOLERANCE = 1e-5;
const MIN_STEP_LENGTH = 1e-7;

/** Returns the objective's value at `point`, and writes its gradient into `gradient`. */
export type Objective = (point: Float64Array, gradient: Float64Array) => number;

interface CorrectionPair {
  step: Float64Array;
  gradientChange: Float64Array;
  curvature: number;
}

function computeDescentDirection(gradient: Float64Array, history: readonly CorrectionPair[]): Float64Array {
  const direction = gradient.map((slope) => -slope);
  const alphas = history.toReversed().map(({ step, gradientChange, curvature }) => {
    const alpha = computeDotProduct(step, direction) / curvature;
    addScaled(direction, gradientChange, -alpha);
    return alpha;
  });
  const last = history.at(-1);
  const scale = last
    ? last.curvature / computeDotProduct(last.gradientChange, last.gradientChange)
    : 1 / Math.sqrt(computeDotProduct(gradient, gradient));
  for (let index = 0; index < direction.length; index++) direction[index]! *= scale;
  for (const { step, gradientChange, curvature } of history)
    addScaled(direction, step, alphas.pop()! - computeDotProduct(gradientChange, direction) / curvature);
  return direction;
}

/** Limited-memory BFGS with backtracking, from the origin, for a smooth convex objective. */
export function minimise(objective: Objective, size: number, iterations: number): Float64Array {
  let point = new Float64Array(size);
  let gradient = new Float64Array(size);
  let value = objective(point, gradient);
  const history: CorrectionPair[] = [];
  for (
    let remaining = iterations;
    remaining > 0 && gradient.some((slope) => Math.abs(slope) > GRADIENT_TOLERANCE);
    remaining--
  ) {
    const direction = computeDescentDirection(gradient, history);
    const directionalDerivative = computeDotProduct(direction, gradient);
    const next = new Float64Array(size);
    const nextGradient = new Float64Array(size);
    for (let stepLength = 1; ; stepLength /= 4) {
      // Any further decrease is below the rounding error.
      if (stepLength < MIN_STEP_LENGTH) return point;
      next.set(point);
      addScaled(next, direction, stepLength);
      const nextValue = objective(next, nextGradient);
      if (!(nextValue < value + 1e-4 * stepLength * directionalDerivative)) continue;
      value = nextValue;
      break;
    }
    // Reuses the previous point and gradient buffers for the differences, which saves two allocations.
    const step = point;
    const gradientChange = gradient;
    for (let index = 0; index < size; index++) {
      step[index] = next[index]! - step[index]!;
      gradientChange[index] = nextGradient[index]! - gradientChange[index]!;
    }
    const curvature = computeDotProduct(step, gradientChange);
    if (curvature > 0) history.push({ step, gradientChange, curvature });
    if (history.length > HISTORY_LENGTH) history.shift();
    point = next;
    gradient = nextGradient;
  }
  return point;
}
