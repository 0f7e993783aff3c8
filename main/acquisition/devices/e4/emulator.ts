import type { Socket } from 'node:net';
import { SampleScheduler } from '#core/simulation/sample-scheduler.ts';
import { E4_SAMPLED_SIGNALS, E4_SIGNALS, formatE4Sample, type E4Signal } from '#core/codecs/e4.ts';
import type { EmulatorContext } from '#main/acquisition/device.ts';
import { onLines, serveTcp, type TcpAddress } from '#main/acquisition/transports/tcp.ts';

export const E4_VARIANTS = ['decimal commas', 'manual mode', 'two wristbands', 'silent', 'button presses'] as const;
const WRISTBAND_ID = 'e40001';
const BATTERY = { intervalS: 2, chargeFraction: 0.8 };
/** Samples per burst for the low-rate signals. */
const BURST_SIZES = new Map([
  [E4_SIGNALS.EDA, 6],
  [E4_SIGNALS.TEMP, 4],
]);

interface Client {
  socket: Socket;
  isBound: boolean;
  isPaused: boolean;
  subscriptions: Set<string>;
}

function handleCommand(client: Client, [command = '', firstArgument = '', secondArgument]: string[]): string {
  if (command === 'device_connect') {
    client.isBound = firstArgument === WRISTBAND_ID;
    return client.isBound ? 'OK' : 'ERR the requested device is not available';
  }
  if (!client.isBound) return 'ERR You are not connected to any device';
  if (command === 'pause') {
    client.isPaused = firstArgument === 'ON';
    return firstArgument;
  }
  if (command !== 'device_subscribe') return 'ERR unknown command';
  if (secondArgument === 'ON') client.subscriptions.add(firstArgument);
  else client.subscriptions.delete(firstArgument);
  return `${firstArgument} OK`;
}

export async function emulateE4(context: EmulatorContext): Promise<TcpAddress & { wristband?: string }> {
  const { variant } = context;
  const clients = new Set<Client>();
  const unixMinusDeviceS = Date.now() / 1000 - context.toComputerTime(context.clock.nowS());
  const linkedIds =
    variant === 'manual mode' ? [] : variant === 'two wristbands' ? [WRISTBAND_ID, 'e40002'] : [WRISTBAND_ID];
  let schedulers: [E4Signal, SampleScheduler][] | undefined;
  let isLinkDown = false;
  let lastBatteryReportS = -Infinity;

  context.onTick(() => {
    const nowS = context.clock.nowS();
    const subscribers = [...clients].filter(({ isPaused, subscriptions }) => !isPaused && subscriptions.size > 0);
    if (variant === 'silent' || (!schedulers && subscribers.length === 0)) return;
    const send = (signal: E4Signal, timeS: number, values: number[]): void => {
      const line = formatE4Sample({ signal, unixTimeS: timeS + unixMinusDeviceS, values });
      for (const { socket, subscriptions } of subscribers)
        if (subscriptions.has(signal.subscription))
          context.send(socket, variant === 'decimal commas' ? line.replaceAll('.', ',') : line);
    };
    if (isLinkDown !== context.isDroppingSamples()) {
      isLinkDown = !isLinkDown;
      for (const { socket } of subscribers)
        socket.write(`R connection ${isLinkDown ? 'lost' : 're-established'} to device ${WRISTBAND_ID}\r\n`);
    }
    // Playback starts when the first client subscribes.
    schedulers ??= E4_SAMPLED_SIGNALS.map((signal) => [
      signal,
      new SampleScheduler(context.source, signal.stream, nowS),
    ]);
    for (const { socket } of subscribers) socket.cork();
    for (const [signal, scheduler] of schedulers) {
      const { timesS, values } = scheduler.takeDueSamples(nowS, BURST_SIZES.get(signal));
      const channelCount = signal.stream.channels.length;
      timesS.forEach((timeS, sample) =>
        send(signal, timeS, [...values.subarray(sample * channelCount, (sample + 1) * channelCount)]),
      );
    }
    if (nowS - lastBatteryReportS > BATTERY.intervalS) {
      lastBatteryReportS = nowS;
      send(E4_SIGNALS.BATTERY, nowS, [BATTERY.chargeFraction]);
      if (variant === 'button presses') send(E4_SIGNALS.TAG, nowS, []);
    }
    for (const { socket } of subscribers) socket.uncork();
  });

  const address = await serveTcp(context, (socket) => {
    const client: Client = { socket, isBound: false, isPaused: false, subscriptions: new Set() };
    clients.add(client);
    socket.on('close', () => clients.delete(client));
    onLines(socket, (line) => {
      const tokens = line.trim().split(' ');
      const reply = (text: string): boolean => socket.write(`R ${tokens[0]!} ${text}\r\n`);
      if (tokens[0] === 'device_list')
        return reply([linkedIds.length, ...linkedIds.map((id) => `${id} Empatica_E4`)].join(' | '));
      if (tokens[0] !== 'device_connect_btle') return reply(handleCommand(client, tokens));
      if (tokens[1] !== WRISTBAND_ID) return reply('ERR The device has not been discovered yet');
      linkedIds.push(WRISTBAND_ID);
      return reply('OK');
    });
  });
  return variant === 'manual mode' ? { ...address, wristband: WRISTBAND_ID } : address;
}
