// Damages a valid scenario file, configuration and lockfile. Every input must yield a result or a located diagnostic.
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { collectRefusal, type Diagnostic } from '../../src/diagnostics/diagnostic.ts';
import { listReachablePlugins, parseLockfile, serializeLock } from '../../src/install/sync/lockfile.ts';
import { createEmptyPlugin, createFileLocation } from '../../src/ir/constructors.ts';
import { checkScenarios } from '../../src/testing/scenarios/check-references.ts';
import { parseScenarios } from '../../src/testing/scenarios/parse.ts';
import { parseJson } from '../../src/syntax/json.ts';
import { parseToml } from '../../src/syntax/toml.ts';
import { parseConfig } from '../../src/validate/config-schema.ts';
import { assertProperty, createTextArbitrary } from '../support/properties.ts';

const SCENARIO = `name: blocks writes
files:
  notes.txt: |
    hello
ignore: [a+]
turns:
  - prompt: Update the files
    model:
      - { tool: write, input: { path: frozen.txt, content: x }, expect: { blocked: true } }
      - text: done
hosts:
  codex: { knownDifferences: [hook-differs] }
expect:
  modelReceives: [frozen]
  files: { frozen.txt: null }
`;
const LOCK = {
  lockfileVersion: 1,
  plugins: {
    guard: {
      source: { type: 'github', repo: 'team/plugins', ref: 'main' },
      pin: 'a'.repeat(40),
      digest: `sha256-${'b'.repeat(64)}`,
      dependencies: { local: '*' },
    },
    local: { source: { type: 'local', path: 'plugins/local' }, dependencies: { guard: '^1' } },
  },
};
const CONFIG = {
  version: 1,
  rules: { 'link-dead': 'off' },
  models: { opencode: { haiku: 'anthropic/claude-haiku-4-5' } },
  targets: ['codex'],
  overrides: { codex: { selfContained: true, plugins: { guard: { skip: true } } } },
  hosts: ['opencode'],
  plugins: { guard: 'team/plugins#main', notes: { source: './notes', from: 'codebuddy' } },
};
const TOKENS = [
  ...': - , [ ] { } " \' # | &a *a <<: !!binary ? --- null 1 \\ / .. ( ${ =======\n'.split(' '),
  ' ',
  '\n',
  '\t',
  '\r',
];
const KEYS = ['__proto__', 'constructor', '', '../a', 'name', 'tool', 'text', 'type', 'definition', 'entrySource'];

/** Replaces a short range of `text` with tokens. */
const createTextMutations = (text: string) =>
  fc
    .tuple(fc.nat(text.length), fc.nat(12), createTextArbitrary(TOKENS, 3))
    .map(([offset, length, inserted]) => text.slice(0, offset) + inserted + text.slice(offset + length));

/** Replaces one value or one key of `document`, and serializes the result as JSON, which is also YAML. */
function createValueMutations(document: object) {
  const replacement = fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.constantFrom(...KEYS, 'catalogue', '('));
  const nodeCount = JSON.stringify(document).split(/[:,]/).length;
  return fc
    .tuple(fc.nat(nodeCount), replacement, fc.option(fc.constantFrom(...KEYS), { freq: 2 }))
    .map(([target, value, key]) => {
      let index = 0;
      return JSON.stringify(
        document,
        (_, member) => {
          if (index++ !== target) return member;
          const [first, ...others] = member && typeof member === 'object' ? Object.entries(member) : [];
          return key !== null && first ? Object.fromEntries([[key, first[1]], ...others]) : value;
        },
        1,
      );
    });
}

function expectLocated(diagnostics: Diagnostic[], file: string) {
  for (const diagnostic of diagnostics) {
    expect(diagnostic).toMatchObject({ file, severity: 'error', line: expect.toSatisfy((line) => line >= 1) });
    expect(diagnostic.message).not.toMatch(/\[object Object\]|(?:be|is) undefined/);
  }
}

function readScenarios(text: string) {
  const diagnostics: Diagnostic[] = [];
  const scenarios = parseScenarios(text, 'a.plugport.yaml', diagnostics);
  diagnostics.push(...checkScenarios(scenarios, createEmptyPlugin('p', 'claude', createFileLocation('plugin.json'))));
  return { scenarios: JSON.parse(JSON.stringify(scenarios)), diagnostics };
}

describe('a scenario file', () => {
  test('gives scenarios or diagnostics after any damage', async () => {
    expect(readScenarios(SCENARIO).diagnostics).toEqual([]);
    await assertProperty(
      fc.property(fc.oneof(createTextMutations(SCENARIO), createValueMutations(parse(SCENARIO))), (text) => {
        const { scenarios, diagnostics } = readScenarios(text);
        expect(scenarios.length + diagnostics.length).toBeGreaterThan(0);
        expectLocated(diagnostics, 'a.plugport.yaml');
      }),
      300,
    );
  });

  test.each(['\r\n', '\r'])('is the same with %j line ends', (lineEnd) => {
    expect(readScenarios(SCENARIO.replaceAll('\n', lineEnd))).toEqual(readScenarios(SCENARIO));
  });

  test.each([
    [`\`\`\`yaml\n${SCENARIO}\`\`\`\n`, 1, 'code fence'],
    [SCENARIO.replace('ignore: ', 'ignore:\u00a0'), 5, 'no-break space'],
    [SCENARIO.replace(' blocks writes', ''), 1, '`name` has no value'],
  ])('has an error that names the cause (%#)', (text, line, cause) => {
    expect(readScenarios(text).diagnostics).toMatchObject([{ line, message: expect.stringContaining(cause) }]);
  });
});

describe('a configuration file', () => {
  const text = JSON.stringify(CONFIG, null, 2);
  function readConfig(configText: string) {
    const diagnostics: Diagnostic[] = [];
    const parseText = () => parseConfig(parseJson(configText, 'plugport.config.json', { relaxed: true }));
    return { config: collectRefusal(diagnostics, parseText), diagnostics };
  }

  test('gives a configuration or a diagnostic after any damage', async () => {
    expect(readConfig(text).config).toEqual(CONFIG);
    await assertProperty(
      fc.property(fc.oneof(createTextMutations(text), createValueMutations(CONFIG)), (damaged) => {
        const { config, diagnostics } = readConfig(damaged);
        expect(diagnostics).toHaveLength(config ? 0 : 1);
        expectLocated(diagnostics, 'plugport.config.json');
      }),
    );
  });

  test.each([
    ['"codex"\n', '"codx"\n', '`targets[0]` cannot be `codx`', 'Did you mean `codex`?'],
    ['"codex":', '"codx":', '`overrides` cannot have the key `codx`', 'Did you mean `codex`?'],
    ['selfContained', 'selfcontained', '`overrides.codex` cannot have the key', 'Did you mean `selfContained`?'],
    ['"source"', '"sorce"', '`plugins.notes` cannot have the key `sorce`', 'Did you mean `source`?'],
    ['"off"', '"no"', '`rules.link-dead` cannot be `no`', 'The valid values are off, info, warning, error.'],
    ['"version": 1', '"version": "1"', '`version` cannot be `"1"`', 'reads only version 1'],
    ['{', '```json\n{', 'Markdown code fence', 'Remove the lines'],
    ['"version": 1', '"version": 2, "next": 1', '`version` cannot be `2`', 'reads only version 1'],
  ])('with %j replaced by %j has an error that gives the fix', (original, replacement, cause, hint) => {
    expect(readConfig(text.replace(original, replacement)).diagnostics).toMatchObject([
      { message: expect.stringContaining(cause), hint: expect.stringContaining(hint) },
    ]);
  });
});

test('a damaged lockfile is refused, or keeps its plugins when it is written again', async () => {
  const readLock = (text: string) => parseLockfile({ path: 'plugport.lock.json', text });
  const text = JSON.stringify(LOCK, null, 2);
  expect(serializeLock(readLock(text))).toEqual(LOCK);
  await assertProperty(
    fc.property(fc.oneof(createTextMutations(text), createValueMutations(LOCK)), (damaged) => {
      const diagnostics: Diagnostic[] = [];
      const lock = collectRefusal(diagnostics, () => readLock(damaged));
      if (!lock) return expectLocated(diagnostics, 'plugport.lock.json');
      expect(readLock(JSON.stringify(serializeLock(lock)))).toEqual(lock);
      expect(listReachablePlugins(lock, lock.keys())).toEqual(expect.arrayContaining([...lock.keys()]));
    }),
  );
});

test.each([
  ['```toml\nprompt = "a"\n```\n', 'Markdown code fence'],
  ['prompt =\u00a0"a"\n', 'no-break space'],
])('the pasted TOML %j has an error that names the cause', (text, cause) => {
  expect(() => parseToml(text, 'a.toml')).toThrow(cause);
});
