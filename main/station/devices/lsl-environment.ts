import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { delimiter, dirname, join, resolve } from 'node:path';
import type { Network } from '#core/api/devices.ts';
import { CONFIGURATION_FILE_NAME, isAscii } from '#native/lsl/configuration.ts';
import { readText } from '#main/platform/files.ts';
import { log } from '#main/platform/log.ts';
import { paths } from '#main/platform/paths.ts';
import { writeFileAtomic } from '#main/station/runtime/atomic-write.ts';

export const LOOPBACK_NETWORK: Network = { labNetwork: false, peers: [] };

export function formatLslConfiguration({ labNetwork, peers }: Network): string {
  const scope = labNetwork
    ? []
    : ['[multicast]', 'ResolveScope = machine', 'ListenAddress = 127.0.0.1', 'Interfaces = {127.0.0.1}'];
  // All streams on a host share one multicast port, so loopback must be a known peer to discover more than one.
  const knownPeers = ['127.0.0.1', ...peers].join(', ');
  return [
    '[ports]',
    'IPv6 = disable',
    // Each outlet and reconnecting inlet uses a port, and outlets beyond the range are not found. The default is only
    // 32.
    'PortRange = 96',
    ...scope,
    '[lab]',
    `KnownPeers = {${knownPeers}}`,
    '[log]',
    'level = -3',
    '',
  ].join('\n');
}

/** Writes the LSL configuration and returns the environment for a child process. `customFile` overrides `network`. */
export function prepareLslEnvironment(network: Network, customFile?: string): NodeJS.ProcessEnv {
  const text = customFile ? readText(customFile) : formatLslConfiguration(network);
  const directory = resolve(paths.home, `lsl-${createHash('sha256').update(text).digest('hex').slice(0, 8)}`);
  const file = join(directory, CONFIGURATION_FILE_NAME);
  try {
    // Skip an unchanged file: on Windows, replacing it could fail a concurrent read by a process that is loading
    // liblsl.
    if (!existsSync(file) || readFileSync(file, 'utf8') !== text) writeFileAtomic(file, text);
  } catch (error) {
    // Without the file liblsl is not loaded, and the other devices still work.
    log.warn('lsl.configurationNotWritten', { error });
    if (existsSync(file)) throw error;
  }
  const { STRESSLAB_LIBLSL: library, LD_LIBRARY_PATH: searchPath } = process.env;
  // conda's liblsl needs the C++ runtime in its own directory, and Node would otherwise load the system's first.
  const linuxEnvironment =
    library && process.platform === 'linux'
      ? { LD_LIBRARY_PATH: [dirname(library), searchPath].filter(Boolean).join(delimiter) }
      : {};
  return {
    LSLAPICFG: isAscii(file) ? file : CONFIGURATION_FILE_NAME,
    STRESSLAB_LSL_DIRECTORY: directory,
    ...linuxEnvironment,
  };
}
