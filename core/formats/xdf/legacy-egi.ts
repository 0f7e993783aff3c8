import type { StreamInfo } from '#core/signal/stream.ts';
import { EGI_EMULATOR_SERIAL, EGI_MODELS, type EgiModel } from '#core/codecs/egi.ts';

/** The widest input range of any model: 2³¹ counts of an NA400. */
const MAX_INPUT_MICROVOLTS = 333_334;
/** Slightly above 2⁻²⁴, the maximum relative error of rounding to float32. */
const FLOAT32_RELATIVE_ERROR = 6e-8;
const MAX_INSPECTED_VALUE_COUNT = 100_000;

/**
 * Versions 0.1.0 and 0.2.0 stored EGI packet format 1 as counts labelled µV, and did not store the packet format.
 * Format 2 was stored as integer multiples of the scale within the input range, so any other value proves format 1.
 */
export class LegacyEgiDetector {
  private inspectedValueCount = 0;
  private hasUnscaledValue = false;

  constructor(private readonly microvoltsPerCount: number) {}

  get isComplete(): boolean {
    return this.hasUnscaledValue || this.inspectedValueCount >= MAX_INSPECTED_VALUE_COUNT;
  }

  inspectValue(value: number): void {
    if (value === 0 || !Number.isFinite(value)) return;
    const magnitude = Math.abs(value);
    const residual = Math.abs(value - Math.round(value / this.microvoltsPerCount) * this.microvoltsPerCount);
    this.inspectedValueCount++;
    this.hasUnscaledValue ||= magnitude > MAX_INPUT_MICROVOLTS || residual > magnitude * FLOAT32_RELATIVE_ERROR;
  }

  /** Undefined for stored microvolts. An empty or all-zero stream is treated as counts, so resuming appends counts. */
  getMicrovoltsPerStoredUnit(): number | undefined {
    return this.hasUnscaledValue || this.inspectedValueCount === 0 ? this.microvoltsPerCount : undefined;
  }
}

/** Undefined unless the header is that of a real amplifier's EEG as 0.1.0 and 0.2.0 wrote it. */
export function createLegacyEgiDetector({ origin = {}, format, channels }: StreamInfo): LegacyEgiDetector | undefined {
  const { model = '', serial } = origin;
  const isLegacyHeader = 'filter_delay_removed_s' in origin && !('microvolts_per_count' in origin);
  const isLabelledMicrovolts = format === 'float32' && channels.some(({ unit }) => unit === 'µV');
  // The emulator of those versions sent microvolts in format 1.
  if (!isLegacyHeader || !isLabelledMicrovolts || serial === EGI_EMULATOR_SERIAL) return undefined;
  if (!Object.hasOwn(EGI_MODELS, model)) return undefined;
  return new LegacyEgiDetector(EGI_MODELS[model as EgiModel].microvoltsPerCount);
}

/** Records that the scale is applied, so that an exported or imported copy is not scaled again. */
export function markScaleApplied(origin: StreamInfo['origin'], microvoltsPerCount: number): StreamInfo['origin'] {
  return { ...origin, microvolts_per_count: String(microvoltsPerCount) };
}
