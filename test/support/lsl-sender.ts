// A separate process, because liblsl reads its configuration from the environment. Sends once it has consumers.
import { setTimeout as sleep } from 'node:timers/promises';
import { loadLiblsl } from '#native/lsl/library.ts';
import { Outlet } from '#native/lsl/outlet.ts';

const lsl = loadLiblsl(process.env.STRESSLAB_LIBLSL ?? 'liblsl.so');
const common = { type: 'Test', channels: [{ label: 'Größe <1>' }] };
const numbers = new Outlet(lsl, { ...common, name: "Lab's numbers", sourceId: 'n', rateHz: 100, format: 'double64' });
const markers = new Outlet(lsl, { ...common, name: 'Markers', sourceId: '', rateHz: 0, format: 'string' });
while (!numbers.hasConsumers || !markers.hasConsumers) await sleep(5);

const startS = lsl.local_clock();
// Samples 50 to 99 are never sent.
const sampleIndexes = Float64Array.from({ length: 100 }, (_, index) => (index < 50 ? index : index + 50));
numbers.push(
  sampleIndexes.map((index) => startS + index / 100),
  sampleIndexes.map((index) => index + 2 ** -40),
);
markers.push(Float64Array.of(startS), ['=größer, "ja"']);
await sleep(60_000);
