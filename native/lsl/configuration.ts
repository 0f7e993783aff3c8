// liblsl falls back to site-wide multicast if it cannot open or parse its configuration, and no function reports that.
import { readFileSync } from 'node:fs';
import { isIP } from 'node:net';

/** Every version of liblsl looks for this name in the working directory, even those that ignore `LSLAPICFG`. */
export const CONFIGURATION_FILE_NAME = 'lsl_api.cfg';

const ADDRESS_SET_KEY =
  /^multicast\.(?:(?:Machine|Link|Site|Organization|Global)Addresses|AddressesOverride|Interfaces)$/;
const VALUE_PATTERNS = new Map([
  ['log.level', /^(?:-[1-3]|\d)$/],
  ['ports.IPv6', /^(?:disabled?|allow(?:ed)?|forced?)$/],
  ['multicast.ResolveScope', /^(?:machine|link|site|organization|global)$/],
]);

/** On Windows liblsl opens files through the ANSI code page, and only ASCII is the same in all of those. */
export function isAscii(path: string): boolean {
  return /^[ -~]+$/.test(path);
}

function isValidValue(key: string, value: string): boolean {
  if (key === 'multicast.IPv6MulticastGroup') return isIP(`FF02:${value}`) === 6;
  if (!ADDRESS_SET_KEY.test(key)) return VALUE_PATTERNS.get(key)?.test(value) ?? true;
  const addresses = /^\{(.*)\}$/.exec(value)?.[1]?.split(',');
  return addresses?.map(trimBlanks).every((address) => address === '' || isIP(address) !== 0) ?? false;
}

/** `String.trim` also removes Unicode spaces, which liblsl keeps. */
function trimBlanks(text: string): string {
  return text.replace(/^[ \t\r]+|[ \t\r]+$/g, '');
}

/** Throws for text that some version of liblsl would discard as a whole. */
export function validateConfiguration(text: string): void {
  const keys = new Set<string>();
  let section = '';
  for (const [index, line] of text.split('\n').entries()) {
    if (line.startsWith(';') || trimBlanks(line) === '') continue;
    const location = `line ${index + 1} of the LSL configuration`;
    const header = /^\[([^\]]*)\]/.exec(line);
    if (header) {
      section = header[1]!;
      continue;
    }
    const [, name = '', value = ''] = (/^(?!\[)([^=]*)=([^]*)$/.exec(line) ?? []).map(trimBlanks);
    if (!name || !value) throw new Error(`${location} is not "[section]", "key = value" or "; comment"`);
    const key = `${section}.${name}`;
    if (keys.has(key)) throw new Error(`${location} repeats the key ${key}`);
    if (!isValidValue(key, value)) throw new Error(`${location} has the invalid value "${value}" for ${key}`);
    keys.add(key);
  }
}

function tryGetWorkingDirectory(): string | undefined {
  try {
    return process.cwd();
  } catch {
    // The working directory has been deleted, so it cannot be restored.
    return undefined;
  }
}

/**
 * Checks the file that `LSLAPICFG` names, and calls `readConfiguration`, in which liblsl must read it. Meanwhile the
 * working directory is `STRESSLAB_LSL_DIRECTORY`, so that a relative ASCII name reaches a file under any Unicode path.
 */
export function applyConfiguration(readConfiguration: () => void): void {
  const { LSLAPICFG: file = '', STRESSLAB_LSL_DIRECTORY: directory } = process.env;
  if (!isAscii(file)) throw new Error(`LSLAPICFG must be an ASCII path, but is "${file}"`);
  const previousDirectory = tryGetWorkingDirectory();
  if (directory) process.chdir(directory);
  try {
    validateConfiguration(readFileSync(file, 'utf8'));
    readConfiguration();
  } finally {
    if (directory && previousDirectory) process.chdir(previousDirectory);
  }
}
