import type { Socket } from 'node:net';
import type { z } from 'zod';
import { SampleScheduler } from '#core/simulation/sample-scheduler.ts';
import {
  EGI_EMULATOR_SERIAL,
  EGI_MIN_PACKET_RATE_HZ,
  EGI_MODELS,
  encodeBlock,
  type EgiPacket,
} from '#core/codecs/egi.ts';
import { getEmulatedKiloohms } from '#core/codecs/impedance.ts';
import type { EmulatorContext } from '#main/acquisition/device.ts';
import { onLines, serveTcp } from '#main/acquisition/transports/tcp.ts';
import { DRIVE_HZ, REFERENCE_KILOOHMS } from './impedances.ts';
import { createEgiStream, type settingsSchema } from './layout.ts';

export const EGI_VARIANTS = ['NA300', 'run by Net Station'] as const;
const CHANNEL_COUNT = 128;
const HYDROCEL_128_NET_CODE = 5;
const DRIVE_MICROVOLTS = 2500;
const NET_STATION_RATE_HZ = 250;

/** Emulates an Amp Server whose DIN 1 pulses once per second. The Net Station variant rejects all control commands. */
export async function emulateEgi(context: EmulatorContext): Promise<z.input<typeof settingsSchema>> {
  const [model, format] = context.variant === 'NA300' ? (['NA300', 1] as const) : (['NA400', 2] as const);
  const isShared = context.variant === 'run by Net Station';
  const scale = EGI_MODELS[model].microvoltsPerCount;
  const listeners = new Set<Socket>();
  const undrivenChannels = new Set<number>();
  let rateHz = NET_STATION_RATE_HZ;
  let counter = 0;
  let isDriving = false;
  const createScheduler = (): SampleScheduler =>
    new SampleScheduler(context.source, createEgiStream(CHANNEL_COUNT, rateHz), context.clock.nowS());
  let scheduler = isShared ? createScheduler() : undefined;

  const handleCommand = (name: string, channel: number, value: number): string => {
    if (name === 'GetAmpDetails')
      return `complete) (amp_details (serial_number ${EGI_EMULATOR_SERIAL}) (amp_type ${model}) (legacy_board false) (packet_format ${format}) (number_of_channels 256)`;
    if (isShared) return 'error';
    if (name === 'Start' || name === 'Stop') scheduler = name === 'Start' ? createScheduler() : undefined;
    else if (name === 'SetDecimatedRate' || name === 'SetNativeRate') rateHz = value;
    else if (name === 'SetOscillatorGate' || name === 'DefaultAcquisitionState') isDriving = value === 1;
    else if (name === 'TurnChannel10KOhms') undrivenChannels.add(channel);
    else if (name === 'TurnAll10KOhms') undrivenChannels.clear();
    return 'complete';
  };
  const computeDriveMicrovolts = (channel: number, timeS: number): number =>
    (DRIVE_MICROVOLTS * Math.sin(2 * Math.PI * DRIVE_HZ * timeS)) /
    (undrivenChannels.has(channel) ? 1 + getEmulatedKiloohms(channel) / REFERENCE_KILOOHMS : 1);

  context.onTick(() => {
    if (!scheduler) return;
    const { timesS, values } = scheduler.takeDueSamples(context.clock.nowS());
    const packets = Array.from(timesS).flatMap((timeS, sample) => {
      const getEegCount = (channel: number): number =>
        Math.round(
          (values[sample * CHANNEL_COUNT + channel]! + (isDriving ? computeDriveMicrovolts(channel, timeS) : 0)) /
            scale,
        );
      counter++;
      const inputs = Number(counter % rateHz < 3);
      const packet: EgiPacket = {
        inputs,
        netCode: HYDROCEL_128_NET_CODE,
        counter,
        timeUs: Math.abs(1e6 * timeS),
        readEeg: getEegCount,
      };
      return Array<EgiPacket>(Math.max(1, EGI_MIN_PACKET_RATE_HZ / rateHz)).fill(packet);
    });
    for (const socket of packets.length > 0 ? listeners : [])
      context.send(socket, encodeBlock(packets, CHANNEL_COUNT, format));
  });

  const commandAddress = await serveTcp(context, (socket) =>
    onLines(socket, (line) => {
      const [, name = '', channel, value] = /^\(sendCommand cmd_(\w+) \d+ (\d+) (\d+)\)/.exec(line) ?? [];
      socket.write(`(sendCommand_return (status ${handleCommand(name, Number(channel), Number(value))}))\n`);
    }),
  );
  const dataAddress = await serveTcp(context, (socket) => {
    onLines(socket, (line) => {
      if (line.includes('cmd_ListenToAmp')) listeners.add(socket);
    });
    socket.on('close', () => listeners.delete(socket));
  });
  return { host: commandAddress.host, commandPort: commandAddress.port, dataPort: dataAddress.port };
}
