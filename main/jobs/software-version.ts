import { readJson } from '#main/platform/files.ts';
import { paths } from '#main/platform/paths.ts';

export const SOFTWARE_VERSION = (readJson(paths.packageJson) as { version: string }).version;
