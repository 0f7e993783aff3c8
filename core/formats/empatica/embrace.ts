import { z } from 'zod';
import { UserError, getErrorMessage, parseInput } from '#core/base/errors.ts';
import type { Role } from '#core/signal/stream.ts';
import { E4_BUTTON } from '#core/codecs/e4.ts';
import { readAvroRecords } from './avro.ts';
import {
  createFileStreamInfo,
  formatIsoTime,
  createRunTimesReader,
  type ByteSource,
  type RecordingFile,
  type RecordingFormat,
  type Track,
} from '#core/formats/source.ts';

const DEVICE = 'EmbracePlus';
/** With `z.array`, validating these long arrays would take several times as long as decoding them. */
const numberArraySchema = z.custom<number[]>(
  (value) => Array.isArray(value) && value.every((item) => typeof item === 'number'),
);
const sensorSchema = z.object({
  timestampStart: z.number(),
  samplingFrequency: z.number().min(0).max(1e4),
  values: numberArraySchema.optional(),
  x: numberArraySchema.optional(),
  y: numberArraySchema.optional(),
  z: numberArraySchema.optional(),
  imuParams: z
    .object({
      physicalMin: z.number(),
      physicalMax: z.number(),
      digitalMin: z.number(),
      digitalMax: z.number(),
      conversionFactor: z.number().nullish(),
    })
    .optional(),
});
const optionalSensorSchema = sensorSchema.nullish();
const recordSchema = z.object({
  rawData: z.object({
    bvp: optionalSensorSchema,
    eda: optionalSensorSchema,
    temperature: optionalSensorSchema,
    accelerometer: optionalSensorSchema,
    gyroscope: optionalSensorSchema,
    steps: optionalSensorSchema,
    systolicPeaks: z.object({ peaksTimeNanos: numberArraySchema }).nullish(),
    tags: z.object({ tagsTimeMicros: numberArraySchema }).nullish(),
  }),
});
type RawData = z.infer<typeof recordSchema>['rawData'];

const SENSORS = [
  { key: 'bvp', name: 'BVP', unit: 'a.u.', role: 'ppg' },
  { key: 'eda', name: 'EDA', unit: 'µS', role: 'eda' },
  { key: 'temperature', name: 'TEMP', unit: '°C', role: 'temperature' },
  { key: 'accelerometer', name: 'ACC', unit: 'g', role: 'acceleration' },
  { key: 'gyroscope', name: 'Gyroscope', unit: '', role: 'other' },
  { key: 'steps', name: 'Steps', unit: 'count', role: 'other' },
] as const satisfies { key: keyof RawData; name: string; unit: string; role: Role }[];

function readRecords(source: ByteSource): RawData[] {
  try {
    return readAvroRecords(source).map((record) => parseInput(recordSchema, record, 'its record').rawData);
  } catch (error) {
    const reason = error instanceof RangeError ? 'it is truncated' : getErrorMessage(error);
    throw new UserError(`${source.name} is not a readable EmbracePlus file: ${reason}. Download it again.`, {
      cause: error,
    });
  }
}

const getAxes = ({ values, x = [], y = [], z: zAxis = [] }: z.infer<typeof sensorSchema>): number[][] =>
  values ? [values] : [x, y, zAxis];

/** Joins the many files of an EmbracePlus day into one recording, keeping only one file in memory at a time. */
export function openEmbraceFiles(name: string, files: readonly ByteSource[]): RecordingFile {
  let cached: { file: ByteSource; records: RawData[] } | undefined;
  const getRecords = (file: ByteSource): RawData[] => {
    if (cached?.file !== file) cached = { file, records: readRecords(file) };
    return cached.records;
  };
  const peaksS = new Set<number>();
  const pressesS = new Set<number>();
  const allParts = files.flatMap((file) =>
    getRecords(file).flatMap((data, record) => {
      for (const nanos of data.systolicPeaks?.peaksTimeNanos ?? []) peaksS.add(nanos / 1e9);
      for (const micros of data.tags?.tagsTimeMicros ?? []) pressesS.add(micros / 1e6);
      return SENSORS.flatMap(({ key }) => {
        const part = data[key];
        const length = part ? Math.min(...getAxes(part).map((axis) => axis.length)) : 0;
        if (!part || length === 0 || part.samplingFrequency < 1e-3) return [];
        const { timestampStart, samplingFrequency: rateHz } = part;
        return [{ key, file, record, length, axisCount: getAxes(part).length, rateHz, unixS: timestampStart / 1e6 }];
      });
    }),
  );
  const startS = allParts.reduce((earliest, { unixS }) => Math.min(earliest, unixS), Infinity);
  if (!formatIsoTime(startS))
    throw new UserError(`${name} holds no EmbracePlus samples. Choose the files under raw_data.`);

  const tracks = SENSORS.flatMap(({ key, name: signal, unit, role }): Track[] => {
    let sampleCount = 0;
    const parts = allParts
      .filter((part) => part.key === key)
      .sort((left, right) => left.unixS - right.unixS)
      .map((part) => {
        const firstSample = sampleCount;
        sampleCount += part.length;
        return { ...part, startS: part.unixS - startS, firstSample };
      });
    const first = parts[0];
    if (!first) return [];
    const overlap = parts.findIndex(
      (part, index) => part.startS + (part.length - 1) / part.rateHz > (parts[index + 1]?.startS ?? Infinity) + 0.5,
    );
    if (overlap >= 0)
      throw new UserError(
        `${parts[overlap]!.file.name} and ${parts[overlap + 1]!.file.name} cover the same time. Import one wristband's files at a time.`,
      );
    const channels = (first.axisCount === 1 ? [signal] : ['X', 'Y', 'Z']).map((label) => ({ label, unit, role }));
    const read: Track['read'] = (firstSample, count) => {
      const values = new Float32Array(count * channels.length);
      for (const part of parts) {
        const from = Math.max(firstSample, part.firstSample);
        const to = Math.min(firstSample + count, part.firstSample + part.length);
        if (from >= to) continue;
        const data = getRecords(part.file)[part.record]![key]!;
        const scale = data.imuParams;
        const gain = !scale
          ? 1
          : scale.conversionFactor || (scale.physicalMax - scale.physicalMin) / (scale.digitalMax - scale.digitalMin);
        getAxes(data)
          .slice(0, channels.length)
          .forEach((axis, channel) => {
            for (let sample = from; sample < to; sample++)
              values[(sample - firstSample) * channels.length + channel] = gain * axis[sample - part.firstSample]!;
          });
      }
      return values;
    };
    // Timestamps use each file's measured rate, such as 63.9998 Hz. The stream has the rounded nominal rate.
    const stream = {
      ...createFileStreamInfo(DEVICE, signal, Number(first.rateHz.toPrecision(3)), channels, 'wrist'),
      jitterS: 0.02,
    };
    return [{ stream, startS: first.startS, sampleCount, read, readTimes: createRunTimesReader(parts) }];
  });
  const timesS = Float64Array.from(peaksS, (unixS) => unixS - startS).sort();
  const intervals = {
    timesS: timesS.subarray(1),
    values: Float32Array.from(timesS.subarray(1), (timeS, index) => timeS - timesS[index]!),
  };
  const intervalStream = createFileStreamInfo(
    DEVICE,
    'IBI',
    0,
    [{ label: 'IBI', unit: 's', role: 'beatInterval' }],
    'wrist',
  );
  return {
    startedAt: formatIsoTime(startS),
    tracks,
    irregularTracks: [{ stream: intervalStream, chunk: intervals }],
    annotations: [...pressesS].map((unixS) => ({ timeS: unixS - startS, durationS: 0, text: E4_BUTTON })),
  };
}

export const embraceFormat: RecordingFormat = {
  id: 'embraceplus',
  extensions: ['.avro'],
  open: (source) => openEmbraceFiles(source.name, [source]),
};
