import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ChannelRanges, EdfWriter } from '#core/formats/edf/writer.ts';
import { SyntheticParticipant } from '#core/simulation/participant.ts';
import { E4_SAMPLED_SIGNALS } from '#core/codecs/e4.ts';
import { OutputFile } from '#main/jobs/output-file.ts';
import { encodeE4Archive } from '#test/support/sample-files.ts';
import { createStreamInfo } from '#test/support/stored-session.ts';

const LOOP_S = 300;
const FIRST_UNIX_S = 1.8e9;

/** Writes a manifest that divides each file into equal phases, of baseline and stress in turn. */
function writeManifest(directory: string, files: string[], durationS: number, phaseCount: number): string {
  const rows = files.flatMap((file, person) =>
    Array.from({ length: phaseCount }, (_, phase) => {
      const edgesS = [phase, phase + 1].map((edge) => (edge * durationS) / phaseCount);
      return [`P${person + 1}`, file, `phase-${phase + 1}`, phase % 2 ? 'stress' : 'baseline', ...edgesS].join();
    }),
  );
  writeFileSync(join(directory, 'manifest.csv'), ['participant,file,phase,label,start_s,end_s', ...rows].join('\n'));
  return join(directory, 'manifest.csv');
}

/** E4 archives of the synthetic participant, five minutes played over and over. Returns their manifest. */
export function writeWristArchives(directory: string, count: number, durationS: number): string {
  mkdirSync(directory, { recursive: true });
  const participant = new SyntheticParticipant(1, () => 0);
  const loops = E4_SAMPLED_SIGNALS.map(({ stream, countsPerUnit }) => {
    const channelCount = stream.channels.length;
    const decimals = countsPerUnit > 1 ? 0 : stream.name === 'EDA' ? 6 : 2;
    const cells = Array.from(
      participant.open(stream)(LOOP_S * stream.rateHz),
      (value, index) => (value * countsPerUnit).toFixed(decimals) + ((index + 1) % channelCount ? ',' : '\n'),
    );
    return { stream, width: channelCount, text: cells.join('') };
  });
  const files = Array.from({ length: count }, (_, index) => {
    const members = loops.map(({ stream, width: channelCount, text }): [string, string] => {
      const header = [FIRST_UNIX_S + 86_400 * index, stream.rateHz].map((value) =>
        Array(channelCount).fill(value).join(),
      );
      // The extra row keeps the two halves different; identical halves are detected as a duplicated recording.
      const rows = text.repeat(durationS / LOOP_S) + text.slice(0, text.indexOf('\n') + 1);
      return [`${stream.name}.csv`, `${header.join('\n')}\n${rows}`];
    });
    writeFileSync(join(directory, `${index}.zip`), encodeE4Archive(Object.fromEntries(members)));
    return `${index}.zip`;
  });
  return writeManifest(directory, files, durationS, Math.max(2, durationS / 1800));
}

/** A BDF file of 256 channels at 2 kHz, two seconds of the synthetic participant played over and over. Returns its manifest. */
export function writeDenseEeg(directory: string, durationS: number): string {
  mkdirSync(directory, { recursive: true });
  const sites = 'Fp1 Fp2 F7 F3 Fz F4 F8 T7 C3 Cz C4 T8 P7 P3 Pz P4 P8 O1 O2'.split(' ');
  const stream = createStreamInfo(
    'EEG',
    2000,
    Array.from({ length: 256 }, (_, index) => [sites[index] ?? `EEG ${index + 1}`, 'µV', 'eeg']),
  );
  const loop = new SyntheticParticipant(1, () => 0).open(stream)(2 * stream.rateHz);
  const ranges = new ChannelRanges(stream.channels.length);
  ranges.add(loop);
  const file = new OutputFile(join(directory, 'eeg.bdf'));
  const contents = { stream, rowCount: durationS * stream.rateHz, ranges, markers: [], startedAt: null };
  const writer = new EdfWriter('bdf', contents, file.write);
  for (let timeS = 0; timeS < durationS; timeS += 2) writer.add(loop);
  file.close();
  return writeManifest(directory, ['eeg.bdf'], durationS, 1);
}
