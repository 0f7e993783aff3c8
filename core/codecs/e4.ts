import type { Role, StreamInfo } from '#core/signal/stream.ts';

/** One of the Empatica E4's signals, with its names on the streaming server and in an export. */
export interface E4Signal {
  stream: StreamInfo;
  subscription: string;
  /** The server sends the first tag. The others appear in Empatica's documentation. */
  tags: readonly string[];
  /** Stored values are in physical units: the device's value divided by this factor. */
  countsPerUnit: number;
}

function defineSignal(
  name: string,
  subscription: string,
  tags: string[],
  rateHz: number,
  role: Role,
  unit: string,
): E4Signal {
  const labels = role === 'acceleration' ? ['X', 'Y', 'Z'] : [name];
  const channels = labels.map((label) => ({ label, unit, role }));
  const stream: StreamInfo = { device: 'E4', name, rateHz, format: 'float32', channels, site: 'wrist', jitterS: 0 };
  return { stream, subscription, tags, countsPerUnit: role === 'acceleration' ? 64 : 1 };
}

export const E4_SIGNALS = {
  BVP: defineSignal('BVP', 'bvp', ['E4_Bvp'], 64, 'ppg', 'a.u.'),
  EDA: defineSignal('EDA', 'gsr', ['E4_Gsr'], 4, 'eda', 'µS'),
  TEMP: defineSignal('TEMP', 'tmp', ['E4_Temperature', 'E4_Temp'], 4, 'temperature', '°C'),
  ACC: defineSignal('ACC', 'acc', ['E4_Acc'], 32, 'acceleration', 'g'),
  IBI: defineSignal('IBI', 'ibi', ['E4_Ibi'], 0, 'beatInterval', 's'),
  HR: defineSignal('HR', 'ibi', ['E4_Hr'], 0, 'heartRate', 'bpm'),
  BATTERY: defineSignal('Battery', 'bat', ['E4_Battery'], 0, 'battery', 'fraction'),
  TAG: defineSignal('Tag', 'tag', ['E4_Tag'], 0, 'marker', ''),
} as const;

/** The event text for a press of the wristband's button. */
export const E4_BUTTON = 'Wristband button';

export const E4_SAMPLED_SIGNALS = [E4_SIGNALS.BVP, E4_SIGNALS.EDA, E4_SIGNALS.TEMP, E4_SIGNALS.ACC];

export interface E4Sample {
  signal: E4Signal;
  unixTimeS: number;
  values: number[];
}

const SIGNALS_BY_TAG = new Map(Object.values(E4_SIGNALS).flatMap((signal) => signal.tags.map((tag) => [tag, signal])));
const DECIMAL_PATTERN = /^-?\d+([.,]\d+)?(e[-+]?\d+)?$/i;

/** Parses one data line of the streaming server. Returns undefined for any other or malformed line. */
export function parseE4Sample(line: string): E4Sample | undefined {
  const [tag = '', ...fields] = line.trim().split(' ');
  const signal = SIGNALS_BY_TAG.get(tag);
  // A button press has no value field.
  if (signal === E4_SIGNALS.TAG) fields.push('1');
  if (signal?.stream.channels.length !== fields.length - 1 || !fields.every((field) => DECIMAL_PATTERN.test(field)))
    return undefined;
  // Under some Windows locales the server writes decimal commas.
  const [unixTimeS, ...counts] = fields.map((field) => Number(field.replace(',', '.')));
  return { signal, unixTimeS: unixTimeS!, values: counts.map((count) => count / signal.countsPerUnit) };
}

const MAX_LINE_LENGTH = 1000;
/** Beat intervals lag the other signals by several seconds. */
const MAX_TIME_STEP_S = 30;

/** Decodes the server's text stream. A timestamp step over `MAX_TIME_STEP_S` must be confirmed by the next line. */
export class E4Decoder {
  private partialLine = '';
  private acceptedS = NaN;
  private previousS = NaN;

  push(text: string): { samples: E4Sample[]; replies: string[] } {
    const lines = (this.partialLine + text).split('\n');
    this.partialLine = lines.pop()!.slice(-MAX_LINE_LENGTH);
    const samples = lines
      .flatMap((line) => parseE4Sample(line) ?? [])
      .filter(({ unixTimeS, values }) => {
        const isNear = (referenceS: number): boolean => !(Math.abs(unixTimeS - referenceS) > MAX_TIME_STEP_S);
        const isValid =
          [unixTimeS, ...values].every(Number.isFinite) && (isNear(this.acceptedS) || isNear(this.previousS));
        this.previousS = unixTimeS;
        if (isValid) this.acceptedS = unixTimeS;
        return isValid;
      });
    return { samples, replies: lines.filter((line) => line.startsWith('R ')).map((line) => line.trim()) };
  }
}

export function formatE4Sample({ signal, unixTimeS, values }: E4Sample): string {
  const counts = values.map((value) =>
    signal.countsPerUnit === 1 ? Number(value.toPrecision(7)) : Math.round(value * signal.countsPerUnit),
  );
  return `${signal.tags[0]!} ${Number(unixTimeS.toFixed(5))} ${counts.join(' ')}`.trim() + '\r\n';
}
