import { createSeededRandom } from '#core/base/random.ts';
import type { Dataset, TrainingSample } from '#core/training/dataset.ts';

export const ALL_SETTINGS = { trainOn: 'any', testOn: 'any' } as const;

/** Each visit has 30 calm and then 20 stress windows, 30 s apart. Only the third of six features separates the classes. */
export function createDataset(visits: [participant: string, isHeldOut?: boolean][]): Dataset {
  const random = createSeededRandom(1);
  const samples = visits.flatMap(([participant, isHeldOut = false], visit) =>
    Array.from({ length: 50 }, (_, index): TrainingSample => {
      const classIndex = Number(index >= 30);
      return {
        ...{ participant, visit: String(visit), isHeldOut, setting: visit % 2 ? 'daily' : 'lab', phase: '' },
        ...{ classIndex, isStress: classIndex === 1, label: classIndex ? 'stress' : 'rest' },
        ...{ endS: 30 * index, intoSpanS: 0 },
        row: Float32Array.from(
          { length: 6 },
          (_cell, column) => random.nextNormal() + (column === 2 ? 3 * classIndex : 0),
        ),
      };
    }),
  );
  return { samples, classNames: ['calm', 'stress'], stepS: 30, separationS: 120 };
}
