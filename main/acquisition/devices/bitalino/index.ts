import { defineDevice } from '#main/acquisition/device.ts';
import { connectBitalino } from './driver.ts';
import { emulateBitalino } from './emulator.ts';
import { DEFAULT_SETTINGS, createBitalinoLayout, settingsSchema } from './layout.ts';

export const bitalino = defineDevice({
  id: 'bitalino',
  name: 'BITalino',
  summary: 'A BITalino (r)evolution board on a serial or paired Bluetooth port.',
  settings: settingsSchema,
  suggestedAction: 'Check that the board is on and paired, and that no other program has its port open.',
  defaultStreams: [createBitalinoLayout(DEFAULT_SETTINGS).stream],
  playsFile: 'a recording with ECG, EDA or EMG',
  connect: connectBitalino,
  emulate: emulateBitalino,
});
