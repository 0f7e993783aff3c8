import { createWorkspace, type KernelModule, type Kernels } from '#core/base/kernels.ts';
import { roundUp } from '#core/base/statistics.ts';

export const TONIC_PENALTY = 1e-2;
/** The number of unpenalised tonic coefficients: the constant and the linear trend. */
export const UNPENALISED_COUNT = 2;
/** Zero padding between vectors, which lets the kernels omit bounds checks. */
const MARGIN = 2;

/** The coefficients of each row of a lower-banded matrix, from the diagonal leftwards. Its first two rows are zero. */
export type Taps = readonly [number, number, number];
export const PHASIC_TAPS: Taps = [1, 2, 1];

/** `address` caches `values.byteOffset`, which is slow to read. */
export interface Vector {
  values: Float64Array;
  address: number;
}

/** Allocates equal-length vectors contiguously in WASM memory, and provides arithmetic on them. */
export class VectorArena {
  readonly kernels: Kernels;
  readonly stride: number;
  /** The index of the first non-zero element of each vector, for the kernels. */
  readonly starts: Int32Array;
  private readonly store: Float64Array;
  private allocatedCount = 0;

  constructor(
    module: KernelModule,
    readonly length: number,
    capacity: number,
  ) {
    this.stride = roundUp(length + MARGIN, 2);
    const workspace = createWorkspace(module, {
      store: [Float64Array, MARGIN + capacity * this.stride],
      starts: [Int32Array, capacity],
    });
    this.kernels = workspace.kernels;
    this.store = workspace.store;
    this.starts = workspace.starts;
  }

  allocate(): Vector {
    const start = MARGIN + this.allocatedCount++ * this.stride;
    const values = this.store.subarray(start, start + this.length);
    return { values, address: values.byteOffset };
  }

  dot(left: Vector, right: Vector, start = 0, end = this.length): number {
    return this.kernels.dotFloat64(left.address + 8 * start, right.address + 8 * start, end - start);
  }

  addScaled(sums: Vector, factor: number, added: Vector, start = 0, end = this.length): void {
    this.kernels.addScaledFloat64(sums.address + 8 * start, added.address + 8 * start, end - start, factor);
  }

  applyTaps(taps: Taps, source: Vector, result: Vector): void {
    result.values.fill(0);
    this.kernels.addTaps(result.address + 16, source.address + 16, this.length - 2, -1, taps[0], taps[1], taps[2]);
  }

  /** Adds the transposed matrix times `source` to `sums`. Zeroes the first two elements of `source`. */
  addTransposed(taps: Taps, source: Vector, sums: Vector): void {
    source.values[0] = 0;
    source.values[1] = 0;
    this.kernels.addTaps(sums.address, source.address, this.length, 1, taps[0], taps[1], taps[2]);
  }
}

/** A basis vector that is zero outside [`start`, `end`). */
export interface BasisColumn extends Vector {
  start: number;
  end: number;
}

export const countBasisColumns = (length: number, spacing: number): number =>
  UNPENALISED_COUNT + Math.ceil(length / spacing);

/** Returns a constant, a linear trend and one cubic B-spline per knot, ordered by `start`. */
export function createTonicBasis(vectors: VectorArena, spacing: number): BasisColumn[] {
  const { length } = vectors;
  const spline = new Float64Array(2 * spacing + 1);
  for (let offset = 0; offset < spline.length; offset++) {
    for (let innerIndex = offset - spacing; innerIndex < spacing; innerIndex++)
      spline[offset]! += (spacing - Math.abs(innerIndex)) * (spacing - Math.abs(innerIndex - offset));
  }
  const createColumn = (from: number, to: number, getValue: (row: number) => number): BasisColumn => {
    const { values, address } = vectors.allocate();
    const start = Math.max(0, from);
    const end = Math.min(length, to);
    for (let row = start; row < end; row++) values[row] = getValue(row);
    // The transposed taps extend a column's support by two rows upwards.
    return { values, address, start: Math.max(0, start - 2), end };
  };
  const createSplineColumn = (_: unknown, knot: number): BasisColumn =>
    createColumn(
      (knot - 2) * spacing,
      (knot + 2) * spacing,
      (row) => spline[Math.abs(row - knot * spacing)]! / spline[0]!,
    );
  return [
    createColumn(0, length, () => 1),
    createColumn(0, length, (row) => (row + 1) / length),
    ...Array.from({ length: countBasisColumns(length, spacing) - UNPENALISED_COUNT }, createSplineColumn),
  ];
}

/**
 * The linear system of one interior-point step. It is banded in the phasic unknowns, with a narrow dense border for the
 * tonic ones, so Cholesky factorisation is linear in the signal length. Allocates `2 * basis.length + 4` vectors.
 */
export class NewtonSystem {
  /** The band's Cholesky factor: the reciprocal diagonal and the two subdiagonals. */
  private readonly band: [Vector, Vector, Vector];
  private readonly border: Vector[];
  private readonly reducedBorder: Vector[];
  private readonly corner: Float64Array[];
  private readonly cornerFactor: Float64Array[];

  constructor(
    private readonly vectors: VectorArena,
    private readonly basis: readonly BasisColumn[],
    private readonly driverTaps: Taps,
  ) {
    this.band = [vectors.allocate(), vectors.allocate(), vectors.allocate()];
    const copy = vectors.allocate();
    this.border = basis.map(({ values }) => {
      const border = vectors.allocate();
      copy.values.set(values);
      vectors.addTransposed(PHASIC_TAPS, copy, border);
      return border;
    });
    this.reducedBorder = basis.map(() => vectors.allocate());
    vectors.starts.set(basis.map(({ start }) => start));
    this.corner = basis.map((column, index) =>
      Float64Array.from(basis.slice(0, index + 1), (otherColumn) => vectors.dot(column, otherColumn)),
    );
    for (let index = UNPENALISED_COUNT; index < basis.length; index++) this.corner[index]![index]! += TONIC_PENALTY;
    this.cornerFactor = this.corner.map((row) => row.slice());
  }

  /** `weights` holds the dual-to-slack ratio of each driver sample. */
  factor(weights: Float64Array): void {
    const { vectors, basis, reducedBorder, cornerFactor } = this;
    this.factorBand(weights);
    reducedBorder.forEach(({ values }, index) => values.set(this.border[index]!.values));
    this.substituteForwards(reducedBorder[0]!, basis.length);
    for (let index = 0; index < basis.length; index++) {
      const factors = cornerFactor[index]!;
      for (let otherIndex = 0; otherIndex <= index; otherIndex++) {
        const otherFactors = cornerFactor[otherIndex]!;
        let value =
          this.corner[index]![otherIndex]! -
          vectors.dot(reducedBorder[index]!, reducedBorder[otherIndex]!, basis[index]!.start);
        for (let innerIndex = 0; innerIndex < otherIndex; innerIndex++)
          value -= factors[innerIndex]! * otherFactors[innerIndex]!;
        factors[otherIndex] = otherIndex === index ? Math.sqrt(value) : value / otherFactors[otherIndex]!;
      }
    }
  }

  /** Overwrites both right-hand sides with the solution. */
  solve(phasicSide: Vector, tonicSide: Float64Array): void {
    const { vectors, basis, reducedBorder, cornerFactor } = this;
    this.substituteForwards(phasicSide, 1);
    for (let index = 0; index < tonicSide.length; index++) {
      const factors = cornerFactor[index]!;
      let value = tonicSide[index]! - vectors.dot(reducedBorder[index]!, phasicSide, basis[index]!.start);
      for (let innerIndex = 0; innerIndex < index; innerIndex++) value -= factors[innerIndex]! * tonicSide[innerIndex]!;
      tonicSide[index] = value / factors[index]!;
    }
    for (let index = tonicSide.length - 1; index >= 0; index--) {
      const factors = cornerFactor[index]!;
      const value = tonicSide[index]! / factors[index]!;
      tonicSide[index] = value;
      for (let innerIndex = 0; innerIndex < index; innerIndex++) tonicSide[innerIndex]! -= factors[innerIndex]! * value;
      vectors.addScaled(phasicSide, -value, reducedBorder[index]!, basis[index]!.start);
    }
    this.substituteBackwards(phasicSide.values);
  }

  private factorBand(weights: Float64Array): void {
    const [{ values: inverses }, { values: near }, { values: far }] = this.band;
    const [tap0, tap1, tap2] = this.driverTaps;
    const { length } = weights;
    // The recurrence uses pivots without their square roots, which shortens the dependency chain between rows.
    for (let row = 0, lastPivot = 0, earlierPivot = 0, lastNear = 0; row < length; row++) {
      // The tap matrix has no rows before index 2 or after the last index; their weights are zero.
      const hasRow = row >= 2 ? 1 : 0;
      const hasNext = row >= 1 && row + 1 < length ? 1 : 0;
      const hasLast = row + 2 < length ? 1 : 0;
      const weight = weights[row]!;
      const next = hasNext ? weights[row + 1]! : 0;
      const last = hasLast ? weights[row + 2]! : 0;
      const diagonal = hasRow + 4 * hasNext + hasLast + weight * tap0 * tap0 + next * tap1 * tap1 + last * tap2 * tap2;
      const farEntry = hasRow + weight * tap0 * tap2;
      const nearEntry =
        2 * (hasRow + hasNext) + (weight * tap0 + next * tap2) * tap1 - farEntry * earlierPivot * lastNear;
      const pivot = 1 / (diagonal - farEntry * farEntry * earlierPivot - nearEntry * nearEntry * lastPivot);
      inverses[row] = Math.sqrt(pivot);
      near[row] = row >= 1 ? nearEntry * inverses[row - 1]! : 0;
      far[row] = row >= 2 ? farEntry * inverses[row - 2]! : 0;
      earlierPivot = lastPivot;
      lastPivot = pivot;
      lastNear = nearEntry;
    }
  }

  /** Solves for `count` consecutively allocated vectors, each of which is zero before its entry in `starts`. */
  private substituteForwards(first: Vector, count: number): void {
    const [inverses, near, far] = this.band;
    const { kernels, length, stride, starts } = this.vectors;
    kernels.substituteForwards(
      inverses.address,
      near.address,
      far.address,
      length,
      first.address,
      stride,
      starts.byteOffset,
      count,
    );
  }

  private substituteBackwards(values: Float64Array): void {
    const [{ values: inverses }, { values: near }, { values: far }] = this.band;
    // `carry` and `nextCarry` are the solved rows' contributions to this row and to the row above it.
    for (let row = values.length - 1, carry = 0, nextCarry = 0; row >= 0; row--) {
      const value = (values[row]! - carry) * inverses[row]!;
      values[row] = value;
      carry = nextCarry + near[row]! * value;
      nextCarry = far[row]! * value;
    }
  }
}
