import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parseYamlFile } from '#core/base/yaml-file.ts';
import { protocolDefinitionSchema, resolveProtocol } from '#core/protocol/definition.ts';
import { paths } from '#main/platform/paths.ts';
import { ProtocolRepository, createProtocolJsonSchema } from '#main/station/study/protocol-repository.ts';
import { ROOT } from '#test/support/data.ts';

const repository = new ProtocolRepository(undefined);

test('the WESAD protocol has the two published orders', () => {
  const orders = [0, 1].map((allocationIndex) => repository.getProtocol('wesad', { allocationIndex, visit: 1 }));
  const conditions = orders.map(({ group, phases }) => [
    group,
    phases
      .filter(({ id }) => /^(baseline|amusement|meditation-\d|speech|rest)$/.test(id))
      .map(({ id }) => id)
      .join(' '),
  ]);
  expect(Object.fromEntries(conditions)).toEqual({
    A: 'baseline amusement meditation-1 speech rest meditation-2',
    B: 'baseline speech rest meditation-1 amusement meditation-2',
  });
});

describe.for(repository.readContents('protocol'))('the $id protocol', ({ id, unconfirmed }) => {
  const { phases, needsConsent } = repository.getProtocol(id);

  test('begins with required consent', () => {
    expect([needsConsent, phases[0]!.id]).toEqual([true, 'consent']);
  });

  test('ends with a debriefing', () => {
    expect(phases.at(-1)!.debriefing).toBe(true);
  });

  test('lists its unconfirmed details', () => {
    expect(unconfirmed.length > 0).toBe(true);
  });
});

test('the shipped JSON Schema equals the output of `stresslab protocols --schema`', () => {
  expect(JSON.parse(readFileSync(join(paths.protocols, 'protocol.schema.json'), 'utf8'))).toEqual(
    createProtocolJsonSchema(),
  );
});

test('the example in the manual resolves for both groups', () => {
  const design = parseYamlFile(
    protocolDefinitionSchema,
    /```yaml\n(.*?)```/s.exec(readFileSync(join(ROOT, 'docs/protocols.md'), 'utf8'))![1]!,
    'example',
  );
  const labels = [0, 1].map(
    (allocationIndex) =>
      resolveProtocol(design, { allocationIndex, visit: 1, language: 'de' }, repository.readContents('questionnaire'))
        .phases[1]!.label,
  );
  expect(labels.sort()).toEqual(['control', 'stress']);
});
