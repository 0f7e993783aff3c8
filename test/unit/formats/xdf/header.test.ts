import { describe, expect, test } from 'vitest';
import { createByteSource } from '#core/formats/source.ts';
import { XdfEncoder } from '#core/formats/xdf/encoder.ts';
import { buildInfoXml, parseStreamXml } from '#core/formats/xdf/header.ts';
import { XdfReader } from '#core/formats/xdf/reader.ts';

const createDescription = (channel: object) =>
  buildInfoXml({
    name: 'OpenSignals',
    type: '00:07:80:00:00:00',
    channel_count: 1,
    nominal_srate: 700,
    channel_format: 'float32',
    desc: { channels: { channel: [channel] } },
  });

test.for([
  [{ label: 'cACC0' }, 'acceleration'],
  [{ label: 'RIP1' }, 'respiration'],
  [{ label: 'CH1', sensor: 'ECG' }, 'ecg'],
  [{ label: 'Ripple' }, 'other'],
] as const)('the LSL channel %j has the role %s', ([channel, role]) => {
  expect(parseStreamXml(createDescription(channel), 'stream').stream.channels[0]!.role).toBe(role);
});

describe('legacy RespiBAN headers', () => {
  test.for([
    ['by OpenSignals', '%', 'V', 'V'],
    ['by OpenSignals', '%', '', '%'],
    ['by OpenSignals', 'cm', 'V', 'cm'],
    ['from counts, by the WESAD transfer functions', '%', 'V', '%'],
  ] as const)(
    'respiration that 0.2.0 stored with conversion "%s" as "%s", from a sender of "%s", reads as "%s"',
    ([conversion, storedUnit, senderUnit, expectedUnit]) => {
      const bytes: Uint8Array[] = [];
      new XdfEncoder((chunk) => bytes.push(chunk), undefined).addStream(1, {
        device: 'RespiBAN',
        name: 'RespiBAN',
        rateHz: 700,
        format: 'float32',
        channels: [{ label: 'RESPIRATION0', role: 'respiration', unit: storedUnit }],
        site: 'chest',
        jitterS: 0.25,
        origin: { conversion, lsl_description: createDescription({ label: 'RESPIRATION0', unit: senderUnit }) },
      });
      const { streams } = new XdfReader(createByteSource(Buffer.concat(bytes), 'a.xdf'));
      expect(streams[0]!.channels[0]!.unit).toBe(expectedUnit);
    },
  );
});
