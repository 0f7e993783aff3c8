import { z } from 'zod';
import { E4_SAMPLED_SIGNALS } from '#core/codecs/e4.ts';
import { defineDevice } from '#main/acquisition/device.ts';
import { createTcpAddressFields } from '#main/acquisition/transports/tcp.ts';
import { connectE4 } from './driver.ts';
import { E4_VARIANTS, emulateE4 } from './emulator.ts';

export const e4 = defineDevice({
  id: 'e4',
  name: 'Empatica E4',
  summary: 'The wristband, through the E4 streaming server.',
  settings: z.object({
    ...createTcpAddressFields(28000),
    wristband: z
      .string()
      .regex(/^[0-9a-f]*$/i, 'use the six-digit ID that the server shows')
      .default('')
      .meta({
        title: 'Wristband ID',
        description: 'Needed only if the server has more than one wristband, or is in manual mode.',
      }),
  }),
  getBindingName: () => 'E4',
  suggestedAction:
    'Check that the streaming server is running and shows the wristband, and move the wristband closer to its dongle.',
  defaultStreams: E4_SAMPLED_SIGNALS.map(({ stream }) => stream),
  playsFile: 'an E4 archive (.zip)',
  variants: E4_VARIANTS,
  connect: connectE4,
  emulate: emulateE4,
});
