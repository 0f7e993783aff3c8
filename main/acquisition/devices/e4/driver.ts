import { EventEmitter, once } from 'node:events';
import { UserError } from '#core/base/errors.ts';
import { ArrivalClock } from '#core/time/arrival-clock.ts';
import { E4Decoder, E4_SIGNALS, type E4Sample } from '#core/codecs/e4.ts';
import type { DriverContext } from '#main/acquisition/device.ts';
import { onData } from '#main/acquisition/transports/counted-stream.ts';
import { connectTcp } from '#main/acquisition/transports/tcp.ts';

const REPLY_TIMEOUT_MS = 3000;
const STATUS_WARNINGS: [RegExp, string][] = [
  [/^R connection lost/, 'The E4 server has lost its link to the wristband.'],
  [/^R device \S+ turned off/, 'The wristband was switched off by its button.'],
  [/^R connection re-established/, ''],
];

interface Settings {
  host: string;
  port: number;
  wristband: string;
}

function selectWristband(deviceList: string, requestedId: string): string {
  const ids = deviceList
    .split('|')
    .slice(1)
    .map((entry) => entry.trim().split(' ')[0]!);
  const matches = ids.filter((id) => requestedId === '' || id.toLowerCase() === requestedId.toLowerCase());
  if (matches.length === 0)
    throw new Error(
      requestedId
        ? `the server does not have wristband ${requestedId}`
        : 'the server has no wristband (in its manual mode, give the ID)',
    );
  if (matches.length === 1) return matches[0]!;
  throw new UserError(
    `The E4 server has ${ids.length} wristbands (${ids.join(', ')}), and none is recorded. Remove the E4, and add it again with the right ID.`,
  );
}

export async function connectE4(settings: Settings, context: DriverContext): Promise<void> {
  const socket = await connectTcp(settings.host, settings.port, context);
  const replies = new EventEmitter();
  let onSamples: (samples: E4Sample[]) => void = () => undefined;
  const decoder = new E4Decoder();
  onData<string>(socket.setEncoding('latin1'), context, (text) => {
    const { samples, replies: lines } = decoder.push(text);
    for (const line of lines) {
      const warning = STATUS_WARNINGS.find(([pattern]) => pattern.test(line));
      if (warning) context.warn?.(warning[1]);
      else replies.emit(`R ${line.split(' ')[1] ?? ''}`, line);
    }
    onSamples(samples);
  });
  // Abort pending requests on close: waiting for their timeout would delay the reconnection and lose samples.
  const closeController = new AbortController();
  socket.on('close', () => closeController.abort());
  const sendRequest = async (command: string, ...args: string[]): Promise<string> => {
    socket.write(`${[command, ...args].join(' ')}\r\n`);
    const [reply] = (await once(replies, `R ${command}`, {
      signal: AbortSignal.any([closeController.signal, AbortSignal.timeout(REPLY_TIMEOUT_MS)]),
    }).catch((error: unknown) => {
      const message = socket.destroyed
        ? 'the server closed the connection'
        : `the server did not answer "${command}" within ${REPLY_TIMEOUT_MS} ms`;
      throw new Error(message, { cause: error });
    })) as [string];
    if (reply.includes(' ERR')) throw new Error(`the server said "${reply}"`);
    return reply;
  };

  let deviceList = await sendRequest('device_list');
  // In manual mode the server connects only on request. Only a configured ID is requested, never an unknown wristband.
  if (settings.wristband && !deviceList.toLowerCase().includes(settings.wristband.toLowerCase())) {
    await sendRequest('device_connect_btle', settings.wristband, '0').catch(() => undefined);
    deviceList = await sendRequest('device_list');
  }
  // Store the ID: after a reconnection, the only wristband on the server may belong to another participant.
  settings.wristband = selectWristband(deviceList, settings.wristband);
  await sendRequest('device_connect', settings.wristband);
  const signals = Object.values(E4_SIGNALS);
  const sinks = new Map(
    signals.map((signal) => [signal, context.declare({ ...signal.stream, origin: { serial: settings.wristband } })]),
  );
  const arrivalClock = new ArrivalClock();
  onSamples = (samples) => {
    const bySignal = Map.groupBy(samples, ({ signal }) => signal);
    // BVP has the highest rate and so the lowest latency. All signals use the server's clock.
    const newest = bySignal.get(E4_SIGNALS.BVP)?.at(-1);
    const offset = newest && arrivalClock.addObservation(newest.unixTimeS, context.clock.nowS());
    if (offset) for (const sink of sinks.values()) sink.pushClockOffset(offset);
    for (const [signal, signalSamples] of bySignal) {
      sinks.get(signal)!.pushSamples({
        timesS: Float64Array.from(signalSamples, ({ unixTimeS }) => unixTimeS),
        values: Float32Array.from(signalSamples.flatMap(({ values }) => values)),
      });
    }
  };
  await sendRequest('pause', 'ON');
  for (const subscription of new Set(signals.map((signal) => signal.subscription)))
    await sendRequest('device_subscribe', subscription, 'ON');
  await sendRequest('pause', 'OFF');
}
