/** Maps all signals of one device to session time. */
export interface Alignment {
  device: string;
  /** The shift to add at one or two unaligned device times. Two anchors also correct drift. */
  anchors: { timeS: number; shiftS: number }[];
}

export function computeShiftS(anchors: Alignment['anchors'], timeS: number): number {
  const first = anchors[0];
  const last = anchors[anchors.length - 1];
  if (!first || !last || first.timeS === last.timeS) return first?.shiftS ?? 0;
  return first.shiftS + ((timeS - first.timeS) * (last.shiftS - first.shiftS)) / (last.timeS - first.timeS);
}
