import { defineDevice } from '#main/acquisition/device.ts';
import { connectCyton } from './driver.ts';
import { emulateCyton } from './emulator.ts';
import { createCytonStream, settingsSchema } from './layout.ts';

export const cyton = defineDevice({
  id: 'cyton',
  name: 'OpenBCI Cyton',
  summary: 'The Cyton board, with or without a Daisy, through its USB dongle.',
  settings: settingsSchema,
  getBindingName: () => 'Cyton',
  suggestedAction: 'Set the board to PC and the dongle to GPIO 6, and close any other program that has its port open.',
  defaultStreams: [createCytonStream(false)],
  playsFile: 'a recording with EEG',
  variants: ['Daisy'],
  connect: connectCyton,
  emulate: emulateCyton,
});
