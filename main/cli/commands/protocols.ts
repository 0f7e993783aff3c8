import { Command } from 'commander';
import type { ProtocolListing } from '#core/api/study.ts';
import { defineCommand } from '#main/cli/command.ts';

export const protocolsCommand = defineCommand<{ schema?: boolean }, ProtocolListing[] | object>(
  new Command('protocols')
    .description("list the shipped protocols, and the study's own")
    .option('--schema', 'print the JSON Schema of a protocol file instead'),
  async ({ study, schema }) => {
    const { ProtocolRepository, createProtocolJsonSchema: protocolJsonSchema } =
      await import('#main/station/study/protocol-repository.ts');
    if (schema) return protocolJsonSchema();
    const repository = new ProtocolRepository(study);
    const protocols = repository.listProtocols();
    if (repository.errors.size > 0) throw new Error([...repository.errors].join('\n'));
    return protocols;
  },
  (result) =>
    Array.isArray(result)
      ? result.map(({ id, name }: ProtocolListing) => `${id.padEnd(24)} ${name}`).join('\n')
      : JSON.stringify(result, undefined, 2),
);
