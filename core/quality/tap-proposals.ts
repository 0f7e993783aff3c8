import type { XdfReader } from '#core/formats/xdf/reader.ts';
import { findChannelsByRole } from '#core/signal/stream.ts';
import { findPartitionPoint } from '#core/base/statistics.ts';
import type { Alignment } from '#core/time/alignment.ts';
import { matchTaps, measureMotion, type MotionSeries } from '#core/time/taps.ts';

const PLOT_RADIUS_S = 2;

/** Times are relative to the tap on the reference device. The other device's times are not yet aligned. */
export interface TapTrace {
  timesS: number[];
  sizes: number[];
}

/** A tap-based alignment of one device, for the operator to confirm. `anchors` is empty if no taps matched. */
export interface TapProposal extends Alignment {
  reference: string;
  uncertaintyS: number;
  /** One for each anchor. */
  plots: { reference: TapTrace; moving: TapTrace }[];
}

function extractTrace({ timesS, sizes }: MotionSeries, centreS: number, originS: number): TapTrace {
  const [from, to] = [-PLOT_RADIUS_S, PLOT_RADIUS_S].map((offsetS) =>
    findPartitionPoint(timesS.length, (index) => timesS[index]! < centreS + offsetS),
  );
  return { timesS: timesS.slice(from, to).map((timeS) => timeS - originS), sizes: sizes.slice(from, to) };
}

/** Aligns each device that has an accelerometer to the one with the highest rate. `reader` must apply no alignment. */
export function proposeAlignments(reader: XdfReader, maxShiftS: number): TapProposal[] {
  const streams = reader.streams
    .filter(
      (stream) => stream.rateHz > 0 && stream.sampleCount > 0 && findChannelsByRole(stream, 'acceleration').length > 0,
    )
    .sort((left, right) => right.rateHz - left.rateHz)
    .filter(({ device }, index, all) => all.findIndex((candidate) => candidate.device === device) === index);
  const [reference, ...others] = streams.map((stream) => ({
    device: stream.device,
    jolts: measureMotion(stream, reader.readChunks([stream])),
  }));
  return others.map(({ device, jolts }) => {
    const anchors = matchTaps(reference!.jolts, jolts, maxShiftS);
    const plots = anchors.map(({ timeS, shiftS }) => ({
      reference: extractTrace(reference!.jolts, timeS + shiftS, timeS + shiftS),
      moving: extractTrace(jolts, timeS, timeS + shiftS),
    }));
    // Each device locates a tap to within half a sample period.
    return {
      device,
      reference: reference!.device,
      anchors,
      uncertaintyS: (jolts.periodS + reference!.jolts.periodS) / 2,
      plots,
    };
  });
}
