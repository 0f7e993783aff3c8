import { Command } from 'commander';
import { compileKernels } from '#main/platform/kernels.ts';
import { defineCommand, withStation } from '#main/cli/command.ts';

export const doctorCommand = defineCommand(
  new Command('doctor').description('check the installation'),
  () =>
    withStation(undefined, async (station) => {
      const [{ ProtocolRepository }, { listModels }, { getSqliteVersion: sqliteVersion }] = await Promise.all([
        import('#main/station/study/protocol-repository.ts'),
        import('#main/station/study/model-files.ts'),
        import('#main/station/study/database/study.ts'),
      ]);
      const deviceManager = await station.devices.replaceManager({});
      const { lsl } = await deviceManager.acquisition.call('describe');
      return {
        node: process.versions.node,
        sqlite: sqliteVersion(),
        liblsl: lsl.available
          ? { path: lsl.path, version: lsl.version }
          : { path: null, version: null, problem: lsl.message },
        kernels: WebAssembly.Module.exports(compileKernels()).filter(({ kind }) => kind === 'function').length,
        models: listModels().models.length,
        protocols: new ProtocolRepository(undefined).listProtocols().length,
      };
    }),
  ({ node, sqlite, liblsl, kernels, models, protocols }) =>
    [
      `Node ${node}, SQLite ${sqlite}`,
      liblsl.path === null ? liblsl.problem : `liblsl ${liblsl.version} at ${liblsl.path}`,
      `${kernels} SIMD kernels, ${models} models, ${protocols} protocols`,
    ].join('\n'),
);
