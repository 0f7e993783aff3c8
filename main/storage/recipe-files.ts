import type { TrainingCatalogue } from '#core/api/training.ts';
import { LIVE_RECIPES } from '#core/training/live-recipes.ts';
import { planModel, recipeSchema, listVariants, type Recipe } from '#core/training/recipes.ts';
import { CLASSIFIERS } from '#core/ml/registry.ts';
import { UserError, getErrorMessage } from '#core/base/errors.ts';
import { parseYamlFile } from '#core/base/yaml-file.ts';
import { readText } from '#main/platform/files.ts';
import { log } from '#main/platform/log.ts';

function readRecipe(file: string): Recipe {
  const recipe = parseYamlFile(recipeSchema, readText(file), file);
  try {
    const [variant] = listVariants(recipe, []);
    for (const { id } of recipe.models) planModel(recipe, variant!, id);
  } catch (error) {
    throw new UserError(`${file}: ${getErrorMessage(error)}`, { cause: error });
  }
  return recipe;
}

/** Returns the live recipes, followed by those in `files`. A later recipe overrides an earlier one with the same ID. */
function readRecipes(files: readonly string[]): { recipes: Recipe[]; errors: string[] } {
  const recipes = new Map(LIVE_RECIPES.map((recipe) => [recipe.id, recipe]));
  const errors: string[] = [];
  for (const file of files) {
    try {
      const recipe = readRecipe(file);
      recipes.set(recipe.id, recipe);
    } catch (error) {
      log.warn('recipe.unreadable', { error });
      errors.push(getErrorMessage(error));
    }
  }
  return { recipes: [...recipes.values()], errors };
}

/**
 * Throws if any file is invalid: it may be a study-local override, so do not fall back silently to the shipped recipe.
 */
export function requireRecipes(files: readonly string[]): Recipe[] {
  const { recipes, errors } = readRecipes(files);
  if (errors.length > 0) throw new UserError(`${errors[0]!} Correct the file, or move it out of the folder.`);
  return recipes;
}

export function createTrainingCatalogue(files: readonly string[]): TrainingCatalogue {
  const { recipes, errors } = readRecipes(files);
  return {
    recipes: recipes.map((recipe) => {
      const { id, name, summary, choices = {} } = recipe;
      const [variant] = listVariants(recipe, []);
      const models = recipe.models.map((model) => model.id);
      return {
        id,
        name,
        summary,
        models,
        modelNames: Object.fromEntries(models.map((model) => [model, planModel(recipe, variant!, model).name])),
        choices: Object.fromEntries(Object.entries(choices).map(([choice, options]) => [choice, Object.keys(options)])),
      };
    }),
    classifiers: CLASSIFIERS.map(({ id, name }) => ({ id, name })),
    faults: errors,
  };
}
