import { UserError } from '#core/base/errors.ts';
import type { LabelledSegment } from '#core/events/import-events.ts';
import { WESAD_PHASES } from './recording.ts';

/** A condition, timed from the start of the RespiBAN text file, with the scores of the subsequent questionnaires. */
export interface RatedPhase extends LabelledSegment {
  scores: Record<string, Record<string, number>>;
}

/** WESAD's questionnaires have their own item order, so the standard scoring keys do not apply. Items are 1-based. */
const PANAS_POSITIVE = [1, 3, 4, 6, 10, 11, 13, 15, 17, 18];
const PANAS_NEGATIVE = [2, 5, 7, 8, 9, 12, 14, 16, 19, 20];
const STAI_REVERSED = [1, 4, 6];

export const isWesadQuestionnaire = (text: string): boolean => /^"?#\s*Subj\b/.test(text);

/** Times are `minutes.seconds` without trailing zeros, so 50.3 is 50:30. */
function parseSeconds(cell: string): number {
  const [, minutes, seconds = ''] = /^(\d+)(?:[.,](\d{1,2}))?$/.exec(cell) ?? [];
  return 60 * Number(minutes) + Number(seconds.padEnd(2, '0'));
}

/** Parses a file such as S2_quest.csv. A score with a missing item is omitted. */
export function parseWesadQuestionnaire(text: string, fileName: string): { subject: string; phases: RatedPhase[] } {
  const rows = text
    .split(/[\r\n]+/)
    .map((line) => line.split(text.includes(';') ? ';' : ',').map((cell) => cell.replaceAll('"', '').trim()));
  const findRows = (name: string): string[][] =>
    rows.flatMap(([first = '', ...cells]) => (first.replace(/^#\s*/, '') === name ? [cells] : []));
  const [order = [], starts = [], ends = []] = ['ORDER', 'START', 'END'].map((name) => findRows(name)[0]);
  const conditions = order.flatMap((phase, column) => {
    const label = WESAD_PHASES.find((candidate) => phase.startsWith(candidate.phase))?.label;
    return label
      ? [{ phase, label, startS: parseSeconds(starts[column] ?? ''), endS: parseSeconds(ends[column] ?? '') }]
      : [];
  });
  if (conditions.length === 0 || conditions.some(({ startS, endS }) => !(startS < endS)))
    throw new UserError(
      `${fileName} does not give the order and times of the conditions. Use the file as WESAD distributes it.`,
    );

  const phases = conditions.map((condition, index) => {
    const getItem = (form: string, number: number, row = index): number =>
      Number(findRows(form)[row]?.[number - 1] || NaN);
    const sumItems = (form: string, numbers: number[], row = index): number =>
      numbers.reduce((total, itemNumber) => total + getItem(form, itemNumber, row), 0);
    const forms = {
      'wesad-panas': {
        positive: sumItems('PANAS', PANAS_POSITIVE),
        negative: sumItems('PANAS', PANAS_NEGATIVE),
        stressed: getItem('PANAS', 21),
      },
      'wesad-stai': { total: 5 * STAI_REVERSED.length - sumItems('STAI', STAI_REVERSED) + sumItems('STAI', [2, 3, 5]) },
      sam: { valence: getItem('DIM', 1), arousal: getItem('DIM', 2) },
      'wesad-sssq':
        condition.label === 'stress'
          ? {
              engagement: sumItems('SSSQ', [1, 2, 3], 0),
              worry: sumItems('SSSQ', [4, 5, 6], 0),
              distress: sumItems('PANAS', [5, 24, 25]),
            }
          : {},
    };
    const scores = Object.entries(forms).flatMap(([form, formScores]) => {
      const validScores = Object.entries<number>(formScores as Record<string, number>).filter(([, score]) =>
        Number.isFinite(score),
      );
      return validScores.length > 0 ? [[form, Object.fromEntries(validScores)] as const] : [];
    });
    return { ...condition, scores: Object.fromEntries(scores) };
  });
  return { subject: findRows('Subj')[0]?.[0] ?? '', phases };
}
