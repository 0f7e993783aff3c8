import { FORMAT_CODES, type Handle, type Liblsl, type FloatArray } from './library.ts';

const BUFFER_S = 120;

export interface OutletDescription {
  name: string;
  type: string;
  sourceId: string;
  rateHz: number;
  format: keyof typeof FORMAT_CODES;
  /** Each entry's fields become the children of one `channel` element. */
  channels: readonly Record<string, string>[];
}

export class Outlet {
  private readonly handle: Handle;
  private isClosed = false;

  constructor(
    private readonly lsl: Liblsl,
    { name, type, sourceId, rateHz, format, channels }: OutletDescription,
  ) {
    const info = lsl.create_streaminfo(name, type, channels.length, rateHz, FORMAT_CODES[format], sourceId);
    const list = lsl.append_child(lsl.get_desc(info), 'channels');
    for (const fields of channels) {
      const channel = lsl.append_child(list, 'channel');
      for (const [field, value] of Object.entries(fields)) lsl.append_child_value(channel, field, value);
    }
    const handle = lsl.create_outlet(info, 0, BUFFER_S);
    lsl.destroy_streaminfo(info);
    if (!handle) throw new Error(`liblsl could not create the outlet "${name}"`);
    this.handle = handle;
  }

  get hasConsumers(): boolean {
    return this.lsl.have_consumers(this.handle) !== 0;
  }

  push(timesS: Float64Array, values: FloatArray | readonly string[]): void {
    if (timesS.length === 0 || this.isClosed) return;
    if (values instanceof Float32Array) this.lsl.push_chunk_ftn(this.handle, values, values.length, timesS);
    else if (values instanceof Float64Array) this.lsl.push_chunk_dtn(this.handle, values, values.length, timesS);
    else {
      const channelCount = values.length / timesS.length;
      timesS.forEach((timeS, sample) =>
        this.lsl.push_sample_strt(this.handle, values.slice(sample * channelCount, (sample + 1) * channelCount), timeS),
      );
    }
  }

  close(): void {
    this.isClosed = true;
    this.lsl.destroy_outlet(this.handle);
  }
}
