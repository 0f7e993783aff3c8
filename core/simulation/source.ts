import type { RecordingFile } from '#core/formats/source.ts';
import { findChannelsByRole, type StreamInfo } from '#core/signal/stream.ts';

/** Returns the next `count` samples of a stream, in the stream's own units. */
export type SampleReader = (count: number) => Float32Array;

/** The source of an emulator's samples. */
export interface SignalSource {
  /** The file's streams. Empty for a synthetic source. */
  streams: readonly StreamInfo[];
  open(stream: StreamInfo): SampleReader;
}

/**
 * Replays a file in a loop. Each requested channel maps to the file's channel with the same label, or else the same
 * role, and is zero if there is none. Values are interpolated linearly if the rates differ.
 */
export function createReplaySource({ tracks }: RecordingFile): SignalSource {
  return {
    streams: tracks.map(({ stream }) => stream),
    open(requested) {
      const mappings = requested.channels.flatMap(({ label, role }, target) => {
        const roleIndex = findChannelsByRole(requested, role).indexOf(target);
        const track = tracks.find(
          ({ stream, sampleCount }) => sampleCount > 0 && findChannelsByRole(stream, role).length > 0,
        );
        if (!track) return [];
        const sameLabelIndex = track.stream.channels.findIndex(
          (candidate) => candidate.label === label && candidate.role === role,
        );
        const channel =
          track.stream === requested
            ? target
            : sameLabelIndex >= 0
              ? sameLabelIndex
              : findChannelsByRole(track.stream, role)[roleIndex];
        return channel === undefined ? [] : [{ track, channel, target }];
      });
      let emittedCount = 0;
      return (count) => {
        const values = new Float32Array(count * requested.channels.length);
        for (const [track, trackMappings] of Map.groupBy(mappings, (mapping) => mapping.track)) {
          const step = track.stream.rateHz / requested.rateHz;
          const channelCount = track.stream.channels.length;
          const first = Math.floor(emittedCount * step);
          const rows = new Float32Array((Math.ceil(count * step) + 2) * channelCount);
          for (let row = 0; row * channelCount < rows.length;) {
            const start = (first + row) % track.sampleCount;
            const length = Math.min(rows.length / channelCount - row, track.sampleCount - start);
            rows.set(track.read(start, length), row * channelCount);
            row += length;
          }
          for (let sample = 0; sample < count; sample++) {
            const position = (emittedCount + sample) * step - first;
            const offset = Math.floor(position) * channelCount;
            for (const { channel, target } of trackMappings) {
              const before = rows[offset + channel]!;
              values[sample * requested.channels.length + target] =
                before + (position % 1) * (rows[offset + channelCount + channel]! - before);
            }
          }
        }
        emittedCount += count;
        return values;
      };
    },
  };
}
