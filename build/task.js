// Implements the npm scripts: `node build/task.js NAME [ARGUMENTS]`.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { buildWhenStale, installWhenStale, resolvePackageFile, root } from './checkout.js';
import { makeInstaller } from './installer/make.js';
import { openDesktop } from './open-desktop.js';
import { provideTestElectron } from './test-electron.js';
import { provideBenchTools, provideTestTools } from './test-tools.js';
import { fail, getLiblslEnvironment, prependToPath, findCompatibleNode } from './tools.js';

const [task = '', ...extraArgs] = process.argv.slice(2);
const node = findCompatibleNode();

/** @param {string[]} args @returns {void} */
function runNode(...args) {
  const { status } = spawnSync(node, args, { cwd: root, stdio: 'inherit' });
  if (status !== 0) process.exit(status ?? 1);
}

/** @returns {void} */
function prepareToRun() {
  buildWhenStale(node);
  Object.assign(process.env, getLiblslEnvironment(true));
}

/** @type {Record<string, () => void | Promise<void>>} */
const tasks = {
  prepare: () => {
    buildWhenStale(node);
  },
  start: async () => {
    prepareToRun();
    // Ctrl+C reaches the child too. This process must outlive it, so that the terminal waits for the files to close.
    process.on('SIGINT', () => undefined);
    const failure = await openDesktop(node, extraArgs);
    if (!failure) return;
    console.error(`${failure}\nThe console opens in your browser instead.`);
    runNode(join(root, 'out', 'main', 'cli.js'), 'serve', '--open', ...extraArgs);
  },
  test: () => {
    prepareToRun();
    provideTestTools();
    provideTestElectron(node);
    runNode(resolvePackageFile('vitest/vitest.mjs'), 'run', ...extraArgs);
  },
  bench: () => {
    prepareToRun();
    provideBenchTools();
    provideTestElectron(node);
    runNode('--import', 'tsx', 'bench/run.ts', ...extraArgs);
  },
  installer: () => {
    buildWhenStale(node);
    prependToPath(node);
    makeInstaller(extraArgs);
  },
  papers: () => {
    prepareToRun();
    runNode('--import', 'tsx', 'bench/papers.ts', ...extraArgs);
  },
  models: () => {
    runNode('--import', 'tsx', 'models/train.ts', ...extraArgs);
  },
  lint: () => {
    runNode(resolvePackageFile('eslint/bin/eslint.js'), '--max-warnings', '0', '.');
    runNode(resolvePackageFile('prettier/bin/prettier.cjs'), '--check', '--log-level', 'warn', '.');
    runNode(
      resolvePackageFile('dependency-cruiser/bin/dependency-cruiser.mjs'),
      'core',
      'main',
      'native',
      'preload',
      'renderer',
    );
  },
  typecheck: () => {
    for (const project of ['core', 'renderer', 'tsconfig.source.json']) {
      runNode(resolvePackageFile('vue-tsc/bin/vue-tsc.js'), '-p', project);
    }
  },
  format: () => {
    runNode(resolvePackageFile('prettier/bin/prettier.cjs'), '--write', '--log-level', 'warn', '.');
  },
};

const run = tasks[task] ?? fail(`Unknown task "${task}". The tasks are: ${Object.keys(tasks).join(', ')}.`);
installWhenStale(node, task === 'prepare');
await run();
