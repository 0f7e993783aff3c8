import { SITES, locateSites } from '#core/signal/eeg/montage.ts';
import { findChannelsByRole, type Role, type Stream } from '#core/signal/stream.ts';

/** One horizontal strip of the plot, showing some channels of one stream. */
export interface Lane {
  stream: Stream;
  channels: number[];
  /** True for EEG, whose traces are stacked at a fixed scale. Otherwise the traces share an auto-scaled range. */
  isStacked: boolean;
  title: string;
  unit: string;
  /** In CSS pixels. */
  top: number;
  height: number;
  /** The names to print beside a stacked lane, one for each channel. */
  names: string[];
}

/** All electrodes, the 19 sites of the 10-20 system, or one page of them. */
export type EegSelection = 'all' | 'sites' | number;
export const EEG_PAGE_SIZE = 32;

const TITLES: Partial<Record<Role, string>> = {
  ecg: 'ECG',
  ppg: 'BVP',
  eda: 'EDA',
  emg: 'EMG',
  respiration: 'Respiration',
  temperature: 'Temperature',
  acceleration: 'Movement',
  other: '',
};
const MAX_LANES_PER_ROLE = 8;
const MIN_LANE_HEIGHT_PX = 26;
/** Fraction of the height given to peripheral lanes when EEG is also shown. */
const PERIPHERAL_HEIGHT_FRACTION = 0.45;

type LaneContent = Omit<Lane, 'top' | 'height'>;

function buildEegLanes(stream: Stream, selection: EegSelection): LaneContent[] {
  const roleChannels = findChannelsByRole(stream, 'eeg');
  const siteChannels = selection === 'sites' ? locateSites(stream.channels) : undefined;
  const page =
    typeof selection === 'number'
      ? roleChannels.slice(selection * EEG_PAGE_SIZE, (selection + 1) * EEG_PAGE_SIZE)
      : roleChannels;
  const channels = siteChannels?.filter((channel) => channel >= 0) ?? page;
  const names = channels.map(
    (channel) => SITES[siteChannels?.indexOf(channel) ?? -1] ?? stream.channels[channel]!.label.replace(/^EEG /, ''),
  );
  return channels.length > 0 ? [{ stream, channels, names, isStacked: true, title: 'EEG', unit: 'µV' }] : [];
}

function buildPeripheralLanes(stream: Stream, role: Role): LaneContent[] {
  const roleChannels = findChannelsByRole(stream, role).slice(0, MAX_LANES_PER_ROLE);
  const groups =
    role === 'acceleration' && roleChannels.length > 0 ? [roleChannels] : roleChannels.map((channel) => [channel]);
  return groups.map((channels) => {
    const { label, unit } = stream.channels[channels[0]!]!;
    return { stream, channels, names: [], isStacked: false, title: role === 'other' ? label : TITLES[role]!, unit };
  });
}

/** Positions the EEG lanes first, then the peripheral lanes grouped by role. */
export function layOutLanes(streams: readonly Stream[], selection: EegSelection, top: number, height: number): Lane[] {
  const regularStreams = streams.filter(({ rateHz, format }) => rateHz > 0 && format !== 'string');
  const eegLanes = regularStreams.flatMap((stream) => buildEegLanes(stream, selection));
  const peripheralLanes = (Object.keys(TITLES) as Role[]).flatMap((role) =>
    regularStreams.flatMap((stream) => buildPeripheralLanes(stream, role)),
  );
  const preferredHeight = Math.max(
    MIN_LANE_HEIGHT_PX,
    Math.min(80, (PERIPHERAL_HEIGHT_FRACTION * height) / peripheralLanes.length),
  );
  const peripheralHeight = Math.floor(
    eegLanes.length === 0
      ? height / peripheralLanes.length
      : Math.min(preferredHeight, (0.7 * height) / peripheralLanes.length),
  );
  const eegHeight = Math.floor((height - peripheralHeight * peripheralLanes.length) / eegLanes.length);
  let bottom = top;
  return [...eegLanes, ...peripheralLanes].map((lane) => {
    const laneHeight = lane.isStacked ? eegHeight : peripheralHeight;
    bottom += laneHeight;
    return { ...lane, top: bottom - laneHeight, height: laneHeight };
  });
}
