import * as fc from 'fast-check';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { UserError } from '#core/base/errors.ts';
import { parseYamlFile } from '#core/base/yaml-file.ts';
import { protocolDefinitionSchema, resolveProtocol } from '#core/protocol/definition.ts';
import { paths } from '#main/platform/paths.ts';

const YAML_HEADER = 'id: mine\nname: Mine\nphases:\n';
const formatPhase = (id: string) => `{ id: ${id}, name: ${id}, label: other }`;
const resolvePhaseIds = (text: string, allocationIndex: number) =>
  resolveProtocol(
    parseYamlFile(protocolDefinitionSchema, YAML_HEADER + text, 'mine.yaml'),
    { allocationIndex, visit: 1 },
    [],
  ).phases.map(({ id }) => id);

describe('a validation error names the line and the correction', () => {
  test.for([
    ['  - id: a\n    name: A\n    label: stres', /line 6: set "label" to one of: baseline, stress/],
    ['  - id: a\n    name: A\n    label: rest\n    duration: 5', /line 7: "duration" is not a setting here/],
    ['  - id: a\n    name: A\n    label: rest\n    durationS: 5 min', /line 7: make "durationS" a number/],
    ['  - id: a\n    label: rest', /line 4: add "name", which is missing/],
    ['  - id: a\n    name: Say: hello\n    label: rest', /line 5: .*put quotes around text/],
    [
      '  - repeat: 2\n    phases:\n      - id: a\n        name: A\n        label: rest\n        screen: { task: stroop, condition: hard }',
      /line 9: set "condition" to one of/,
    ],
    [
      `  - ${formatPhase('a')}\n  - group: C\n    phases: [${formatPhase('b')}]`,
      /line 5: .*add "C" to the protocol's groups/,
    ],
    [`  - { repeat: 5000, phases: [${formatPhase('a')}] }`, /keep it to 1000 phases/],
  ] as const)('%j', ([text, message]) => {
    expect(() => parseYamlFile(protocolDefinitionSchema, YAML_HEADER + text, 'mine.yaml')).toThrow(message);
  });

  test('an arbitrary edit gives a valid protocol or a UserError with a line number', async () => {
    const text = readFileSync(join(paths.protocols, 'stroop-paced.yaml'), 'utf8');
    await fc.assert(
      fc.property(
        fc.nat(text.length),
        fc.nat(30),
        fc.constantFrom('', ':', '*x', '&a [*a]', '\n- ', '"', '\t', '{'),
        (offset, deleteCount, inserted) => {
          const isHandled = (() => {
            try {
              return (
                parseYamlFile(
                  protocolDefinitionSchema,
                  text.slice(0, offset) + inserted + text.slice(offset + deleteCount),
                  'p.yaml',
                ).phases.length > 0
              );
            } catch (error) {
              return error instanceof UserError && /^p\.yaml, line \d+: /.test(error.message);
            }
          })();
          expect(isHandled).toBe(true);
        },
      ),
      { numRuns: 100 },
    );
  });
});

describe('phase order', () => {
  test('repeated phases get distinct IDs', () => {
    expect(resolvePhaseIds(`  - { repeat: 2, phases: [${formatPhase('a')}, ${formatPhase('b')}] }`, 0)).toEqual([
      'a',
      'b',
      'a-2',
      'b-2',
    ]);
  });

  test('a random order is determined by the allocation index', () => {
    const text = `  - { order: random, phases: [${['a', 'b', 'c', 'd', 'e'].map(formatPhase).join(', ')}] }`;
    expect(resolvePhaseIds(text, 3)).toEqual(resolvePhaseIds(text, 3));
    expect(resolvePhaseIds(text, 3)).not.toEqual(resolvePhaseIds(text, 4));
  });
});
