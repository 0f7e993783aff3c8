import type { Device } from '#main/acquisition/device.ts';
import { actiview } from './actiview.ts';
import { bitalino } from './bitalino/index.ts';
import { cyton } from './cyton/index.ts';
import { e4 } from './e4/index.ts';
import { egi } from './egi/index.ts';
import { lslStream } from './lsl-stream.ts';
import { emotibit, polarH10, shimmer } from './presets/index.ts';
import { rda } from './rda.ts';
import { respiban } from './respiban/lsl.ts';
import { respibanTcp } from './respiban/tcp.ts';
import { triggerBox } from './trigger-box.ts';

export const DEVICES: readonly Device[] = [
  lslStream,
  egi,
  rda,
  actiview,
  cyton,
  respiban,
  respibanTcp,
  e4,
  polarH10,
  emotibit,
  shimmer,
  bitalino,
  triggerBox,
];
