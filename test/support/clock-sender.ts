// Standalone LSL sender. Arguments: name, channel count, rate in Hz, offset in seconds of its clock from the
// recorder's, and offset in seconds of its timestamps from its own clock. The first channel contains each sample's
// time on the recorder's clock modulo 1000 s; the others contain noise. It also publishes an empty marker stream.
import { createSeededRandom } from '#core/base/random.ts';
import { createRegularTimes } from '#core/signal/stream.ts';
import { loadLiblsl } from '#native/lsl/library.ts';
import { Outlet } from '#native/lsl/outlet.ts';

const name = process.argv[2]!;
const [channelCount = 1, rateHz = 100, clockOffsetS = 0, timestampOffsetS = 0] = process.argv.slice(3).map(Number);
const lsl = loadLiblsl(process.env.STRESSLAB_LIBLSL ?? 'liblsl.so');
const channels = Array.from({ length: channelCount }, (_, index) => ({ label: `C${index + 1}` }));
const outlet = new Outlet(lsl, { name, type: 'Test', sourceId: name, rateHz, format: 'float32', channels });
new Outlet(lsl, {
  name: `${name} markers`,
  type: 'Markers',
  sourceId: '',
  rateHz: 0,
  format: 'string',
  channels: [{}],
});

const random = createSeededRandom(1);
const noise = Float32Array.from({ length: 1 << 20 }, () => 10 * random.nextNormal());

const startS = lsl.local_clock();
let sentCount = 0;
setInterval(() => {
  const timesS = createRegularTimes(
    startS,
    rateHz,
    sentCount,
    Math.floor((lsl.local_clock() - startS) * rateHz) - sentCount,
  );
  const values = new Float32Array(timesS.length * channelCount);
  const noiseOffset = Math.floor((random.nextUniform() * noise.length) / 2);
  values.set(noise.subarray(noiseOffset, noiseOffset + values.length));
  timesS.forEach((timeS, sample) => {
    values[sample * channelCount] = (timeS - clockOffsetS) % 1000;
  });
  outlet.push(
    timesS.map((timeS) => timeS + timestampOffsetS),
    values,
  );
  sentCount += timesS.length;
}, 10);
