import { configureGlobal } from 'fast-check';
import { afterAll } from 'vitest';
import { removeTemporaryDirectories, createTemporaryDirectory } from './temporary-directories.ts';

configureGlobal({ seed: 20_270_102, numRuns: 200 });
// Tests must not read or change the user's settings, and must keep LSL on loopback.
process.env.STRESSLAB_HOME = createTemporaryDirectory();
delete process.env.LSLAPICFG;
afterAll(removeTemporaryDirectories);
