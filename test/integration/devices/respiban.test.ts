import { expect, test } from 'vitest';
import { startDeviceStation } from '#test/support/devices.ts';

test.for([
  ['respiban', 'converted', 'as the stream says', 'V'],
  ['respiban', 'converted', 'converted units', 'V'],
  ['respiban', undefined, 'as the stream says', '%'],
  ['respiban', 'no units', 'converted units', ''],
  ['respiban-tcp', 'converted', 'as the stream says', ''],
] as const)('%s (%s) with Values "%s" gives respiration in "%s"', async ([kind, variant, values, unit]) => {
  await using bench = await startDeviceStation();
  await bench.call('devices.add', { kind, settings: { values }, emulator: { faults: { variant } } });
  await expect
    .poll(() => bench.state.streams.flatMap(({ channels }) => channels).find(({ role }) => role === 'respiration'))
    .toMatchObject({ unit });
});
