import { join } from 'node:path';
import type { TrainingCatalogue } from '#core/api/training.ts';
import { paths } from '#main/platform/paths.ts';
import { listFiles } from '#main/station/study/protocol-repository.ts';

const YAML_FILE_PATTERN = /\.ya?ml$/i;

export function listStudyRecipeFiles(studyDirectory: string | undefined): string[] {
  return studyDirectory ? listFiles(join(studyDirectory, 'recipes'), YAML_FILE_PATTERN) : [];
}

/** Lists the shipped recipe files, followed by the study-local ones. */
export function listRecipeFiles(studyDirectory: string | undefined): string[] {
  return [...listFiles(paths.recipes, YAML_FILE_PATTERN), ...listStudyRecipeFiles(studyDirectory)];
}

export async function loadTrainingCatalogue(studyDirectory: string | undefined): Promise<TrainingCatalogue> {
  // Imported on demand, because loading the classifiers would slow the station's start-up.
  const { createTrainingCatalogue: catalogueOf } = await import('#main/storage/recipe-files.ts');
  return catalogueOf(listRecipeFiles(studyDirectory));
}
