// Emulates a photodiode on LSL. Reads flash times from stdin, and outputs 1 for 250 ms, starting 40 ms after each.
import { createInterface } from 'node:readline';
import { loadLiblsl } from '#native/lsl/library.ts';
import { Outlet } from '#native/lsl/outlet.ts';

const lsl = loadLiblsl(process.env.STRESSLAB_LIBLSL ?? 'liblsl.so');
const outlet = new Outlet(lsl, {
  name: 'Light',
  type: 'Light',
  sourceId: 'light',
  rateHz: 1000,
  format: 'float32',
  channels: [{ label: 'Diode' }],
});
const flashesS: number[] = [];
createInterface(process.stdin)
  .on('line', (line) => flashesS.push(Number(line)))
  .on('close', () => process.exit());

// The output lags by 1 s, so that each flash time arrives before its samples are generated.
let nextS = lsl.local_clock() - 1;
setInterval(() => {
  const timesS = Float64Array.from({ length: Math.floor((lsl.local_clock() - 1 - nextS) * 1000) }, () => {
    nextS += 0.001;
    return nextS;
  });
  outlet.push(
    timesS,
    Float32Array.from(timesS, (timeS) =>
      Number(flashesS.some((flashS) => timeS >= flashS + 0.04 && timeS < flashS + 0.29)),
    ),
  );
}, 20);
