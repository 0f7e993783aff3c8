import { defineDevice } from '#main/acquisition/device.ts';
import { connectEgi } from './driver.ts';
import { EGI_VARIANTS, emulateEgi } from './emulator.ts';
import { createEgiStream, settingsSchema } from './layout.ts';

export const egi = defineDevice({
  id: 'egi',
  name: 'EGI Net Amps',
  summary: 'A Net Amps 300, 400 or 410 through Amp Server, alone or beside Net Station.',
  settings: settingsSchema,
  getBindingName: () => 'Net Amps',
  suggestedAction:
    'Check that the amplifier is on and that this computer is on its network. After a shutdown, switch it off and on.',
  defaultStreams: [createEgiStream(128, 500)],
  playsFile: 'a recording with EEG',
  variants: EGI_VARIANTS,
  connect: connectEgi,
  emulate: emulateEgi,
});
