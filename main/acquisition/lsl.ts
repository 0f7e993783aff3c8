import { setTimeout as sleep } from 'node:timers/promises';
import type { LslStatus } from '#core/api/devices.ts';
import { UserError, getErrorMessage } from '#core/base/errors.ts';
import { loadLiblsl, type Liblsl } from '#native/lsl/library.ts';
import { Resolver } from '#native/lsl/resolver.ts';
import { log } from '#main/platform/log.ts';
import { LIBLSL_FILE } from '#main/platform/paths.ts';

const path = process.env.STRESSLAB_LIBLSL ?? LIBLSL_FILE;
/** Long enough for every reachable stream to respond, so that duplicate names are detected. */
const INITIAL_DISCOVERY_MS = 700;

let library: Liblsl | undefined;
let resolver: Promise<Resolver> | undefined;

export function getLiblsl(): Liblsl {
  try {
    if (library) return library;
    library = loadLiblsl(path);
    log.info('lsl.loaded', { version: library.library_version() });
    return library;
  } catch (error) {
    log.warn('lsl.unavailable', { error });
    throw new UserError(
      `LSL is unavailable, because liblsl did not load (${getErrorMessage(error)}). Other devices still work. ` +
        'Install micromamba and run "stresslab doctor", or set STRESSLAB_LIBLSL to a liblsl of your own.',
      { cause: error },
    );
  }
}

export function getLslStatus(): LslStatus {
  try {
    const version = getLiblsl().library_version();
    return { available: true, path, version: `${Math.floor(version / 100)}.${version % 100}` };
  } catch (error) {
    return { available: false, message: getErrorMessage(error) };
  }
}

export function getSharedResolver(): Promise<Resolver> {
  resolver ??= sleep(INITIAL_DISCOVERY_MS, new Resolver(getLiblsl()));
  return resolver;
}
