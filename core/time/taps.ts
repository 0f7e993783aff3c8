import {
  findChannelsByRole,
  isNumeric,
  countMissingSamples,
  type Chunk,
  type StreamInfo,
} from '#core/signal/stream.ts';
import { computeMedian } from '#core/base/statistics.ts';
import type { Alignment } from './alignment.ts';

/** The magnitude of acceleration without gravity, decimated to about `JOLT_RATE_HZ`, in any unit. */
export interface MotionSeries {
  timesS: number[];
  sizes: number[];
  periodS: number;
}

export interface DoubleTap {
  /** The midpoint of the two taps. */
  timeS: number;
  intervalS: number;
}

const MOTION_RATE_HZ = 100;
const GRAVITY_TIME_CONSTANT_S = 0.5;
const TAP_HALF_WIDTH_S = 0.06;
const MIN_TAP_INTERVAL_S = 0.12;
const MAX_TAP_INTERVAL_S = 0.9;
/** A double tap needs this long without movement on both sides, which excludes steps and gestures. */
const QUIET_S = 1;
const MAX_QUIET_RATIO = 0.45;
const MIN_TAP_RATIO = 0.3;
const MIN_PEAK_TO_MEDIAN_RATIO = 6;
/** Over a shorter span, timing noise dominates the drift estimate. */
const MIN_DRIFT_SPAN_S = 60;
const MAX_DRIFT = 1e-3;

/** `chunks` must belong to `stream`, which must have acceleration channels. */
export function measureMotion(stream: StreamInfo, chunks: Iterable<Chunk>): MotionSeries {
  const axes = findChannelsByRole(stream, 'acceleration');
  const decimationFactor = Math.max(1, Math.floor(stream.rateHz / MOTION_RATE_HZ));
  const jolts: MotionSeries = { timesS: [], sizes: [], periodS: decimationFactor / stream.rateHz };
  const smoothingFactor = Math.min(1, 1 / (GRAVITY_TIME_CONSTANT_S * stream.rateHz));
  const gravity = new Float64Array(axes.length);
  let count = 0;
  let energy = 0;
  let previousS = -Infinity;
  for (const chunk of chunks) {
    for (let sample = 0; isNumeric(chunk) && sample < chunk.timesS.length; sample++) {
      const timeS = chunk.timesS[sample]!;
      const isAfterGap = countMissingSamples(stream, timeS - previousS) > 0;
      for (let axis = 0; axis < axes.length; axis++) {
        const value = chunk.values[sample * stream.channels.length + axes[axis]!]! || 0;
        if (isAfterGap) gravity[axis] = value;
        energy += (value - gravity[axis]!) ** 2;
        gravity[axis]! += smoothingFactor * (value - gravity[axis]!);
      }
      previousS = timeS;
      count++;
      if (count < decimationFactor) continue;
      jolts.timesS.push(timeS - (decimationFactor - 1) / (2 * stream.rateHz));
      jolts.sizes.push(Math.sqrt(energy / decimationFactor));
      count = 0;
      energy = 0;
    }
  }
  return jolts;
}

export function findDoubleTaps({ timesS, sizes, periodS }: MotionSeries): DoubleTap[] {
  const toSampleCount = (seconds: number): number => Math.max(1, Math.round(seconds / periodS));
  const halfWidth = toSampleCount(TAP_HALF_WIDTH_S);
  const quietLength = toSampleCount(QUIET_S);
  const findMaxSize = (from: number, to: number): number =>
    Math.max(0, ...sizes.slice(Math.max(0, from), Math.max(0, to)));
  const computeCentroidS = (peak: number): number => {
    let weight = 0;
    let sumS = 0;
    for (let index = Math.max(0, peak - halfWidth); index <= peak + halfWidth && index < sizes.length; index++) {
      weight += sizes[index]! ** 2;
      sumS += sizes[index]! ** 2 * (timesS[index]! - timesS[peak]!);
    }
    return timesS[peak]! + sumS / weight;
  };
  const threshold = MIN_PEAK_TO_MEDIAN_RATIO * computeMedian(sizes);
  const taps: DoubleTap[] = [];
  for (let firstPeak = 0; firstPeak < sizes.length; firstPeak++) {
    if (
      !(sizes[firstPeak]! > threshold) ||
      sizes[firstPeak]! < findMaxSize(firstPeak - halfWidth, firstPeak + halfWidth + 1)
    )
      continue;
    const from = firstPeak + toSampleCount(MIN_TAP_INTERVAL_S);
    const secondPeak = sizes.indexOf(findMaxSize(from, firstPeak + toSampleCount(MAX_TAP_INTERVAL_S) + 1), from);
    const weaker = Math.min(sizes[firstPeak]!, sizes[secondPeak] ?? 0);
    const stronger = Math.max(sizes[firstPeak]!, sizes[secondPeak] ?? 0);
    const surroundingPeak = Math.max(
      findMaxSize(firstPeak - quietLength, firstPeak - halfWidth),
      findMaxSize(secondPeak + 2 * halfWidth, secondPeak + quietLength),
    );
    if (weaker <= threshold || weaker < MIN_TAP_RATIO * stronger || surroundingPeak > MAX_QUIET_RATIO * weaker)
      continue;
    taps.push({
      timeS: (computeCentroidS(firstPeak) + computeCentroidS(secondPeak)) / 2,
      intervalS: computeCentroidS(secondPeak) - computeCentroidS(firstPeak),
    });
    firstPeak = secondPeak + halfWidth;
  }
  return taps;
}

/**
 * Matches double taps that both devices recorded at most `maxShiftS` apart. Returns the anchors that align `moving` to
 * `reference`: the consistent pair with the longest span, otherwise the first match, otherwise none.
 */
export function matchTaps(reference: MotionSeries, moving: MotionSeries, maxShiftS: number): Alignment['anchors'] {
  const toleranceS = 1.5 * Math.max(reference.periodS, moving.periodS) + 0.01;
  const referenceTaps = findDoubleTaps(reference);
  const matches = findDoubleTaps(moving).flatMap(({ timeS, intervalS }) =>
    referenceTaps
      .filter((tap) => Math.abs(tap.timeS - timeS) <= maxShiftS && Math.abs(tap.intervalS - intervalS) <= toleranceS)
      .map((tap) => ({ timeS, shiftS: tap.timeS - timeS }))
      .sort((left, right) => Math.abs(left.shiftS) - Math.abs(right.shiftS)),
  );
  let anchors = matches.slice(0, 1);
  let longestS = MIN_DRIFT_SPAN_S;
  for (const start of matches) {
    for (const end of matches) {
      const spanS = end.timeS - start.timeS;
      if (spanS > longestS && Math.abs(end.shiftS - start.shiftS) <= MAX_DRIFT * spanS + toleranceS) {
        anchors = [start, end];
        longestS = spanS;
      }
    }
  }
  return anchors;
}
