import path from 'node:path';
import { expect, test } from 'vitest';
import { formatConvertResult } from '../../../src/cli/reporters/convert.ts';
import { formatDiagnostics } from '../../../src/cli/reporters/diagnostics.ts';
import { formatInspection } from '../../../src/cli/reporters/inspect.ts';
import { formatPortMatrix } from '../../../src/cli/reporters/port-matrix.ts';
import { render } from '../../../src/cli/reporters/validate/text.ts';
import { convert } from '../../../src/convert/convert.ts';
import { readPlugins } from '../../../src/convert/read-source.ts';
import { hookDiffers } from '../../../src/diagnostics/codes/hooks.ts';
import { FORMATS } from '../../../src/ir/format.ts';
import { validate } from '../../../src/validate/validate.ts';
import { createTemporaryDirectory, writeFiles } from '../../support/files.ts';

const createAgent = (model: string) => `---\nname: helper\ndescription: Helps\nmodel: ${model}\n---\nHelp.\n`;

function createMarketplace() {
  const names = ['plain', 'tides', 'charts', 'winds'];
  return createTemporaryDirectory({
    '.git/HEAD': '',
    '.claude-plugin/marketplace.json': {
      name: 'harbor',
      owner: { name: 'Harbor' },
      plugins: names.map((name) => ({ name, source: `./${name}` })),
    },
    'plain/skills/greet/SKILL.md': '---\nname: greet\ndescription: Greets\n---\nGreet.\n',
    'tides/agents/helper.md': createAgent('haiku'),
    'charts/agents/helper.md': createAgent('haiku'),
    'winds/agents/helper.md': createAgent('opus'),
  });
}

async function formatConversion(source: string, options) {
  return formatConvertResult(await convert(source, options), options).join('\n');
}

test('a marketplace report starts with targets and plugins, then has one section per target', async () => {
  const out = createTemporaryDirectory();
  const report = await formatConversion(createMarketplace(), { to: ['codebuddy', 'opencode', 'codex'], out });
  expect(report).toMatch(/^4 plugins: Claude Code → 3 targets\n\nTarget +exact +adapted +partial +dropped +Output\n/);
  expect(report).toMatch(/^Plugin +codebuddy +opencode +codex\ntides +1\/1 +1\/1 +1\/1$/m);
  expect(report).toContain(
    '1/1 means 1 partial or dropped out of 1 component. Not listed: 1 plugin without differences.',
  );
  expect(report).toMatch(/warnings: CodeBuddy\n.*no model `haiku`.*\n +and 2 more in charts, winds: `opus`\n/);
  expect(report).toContain('warnings: OpenCode\n  The same as for a target above: model-unmapped (3)\n');
  expect(report).toContain('Next: Codex\n  codex plugin marketplace add');
  expect(report).toContain('# Install each other plugin in the same way.');
  expect(report).not.toMatch(/\.git\b|\/hooks/);
});

test('--verbose lists every plugin and every finding', async () => {
  const options = { to: ['codebuddy', 'opencode'], dryRun: true, verbose: true };
  const report = await formatConversion(createMarketplace(), options);
  expect(report).toMatch(/^plain +ok +ok$/m);
  expect(report.match(/\[model-unmapped\]/g)).toHaveLength(6);
});

test('--check prints only the outdated file', async () => {
  const [source, out] = [createMarketplace(), createTemporaryDirectory()];
  await convert(source, { to: 'codebuddy', out });
  writeFiles(source, { 'plain/skills/greet/notes.txt': 'new' });
  const report = await formatConversion(source, { to: 'codebuddy', out, check: true });
  expect(report.split('\n')).toEqual([
    `4 plugins: Claude Code → CodeBuddy, ${out} is out of date`,
    '',
    'Errors',
    `  ${path.join(out, 'plugins/plain/skills/greet/notes.txt')}  Out of date: this file would be added. [output-drift]`,
    '    Run the same command without --check.',
  ]);
});

test('validate --to and inspect start with the plugin-by-target summary', async () => {
  const source = createMarketplace();
  const result = await validate([source], { to: ['codebuddy', 'opencode'] });
  const report = render(result, result.diagnostics).join('\n');
  expect(report).toMatch(/^Plugin +codebuddy +opencode\n/);
  expect(report.match(/\[model-unmapped\]/g)).toHaveLength(1);
  const [, header] = await formatInspection(await readPlugins(source), source);
  expect(header.split(/ +/)).toEqual(['Plugin', ...FORMATS]);
});

test('the summary lists refused plugins first, and counts the rows that it omits', () => {
  const ports = Array.from({ length: 30 }, (_, index) => ({
    name: `plugin-${index}`,
    to: 'codex' as const,
    isRefused: index === 29,
    components: [{ fate: 'partial' as const }, { fate: 'exact' as const }],
  }));
  const lines = formatPortMatrix(ports);
  expect(lines.slice(2, 4)).toEqual(['plugin-29  refused', 'plugin-0   1/2']);
  expect(lines.at(-1)).toContain('Not listed: 10 plugins');
});

const location = { file: 'hooks/hooks.json', line: 2, column: 3 };

test('each cause of one code is printed', () => {
  const repeats = ['a', 'b', 'c'].map((name) => hookDiffers(location, { difference: `No \`${name}\`.`, hint: 'A.' }));
  const other = hookDiffers(location, { difference: 'It runs late.', hint: 'B.' });
  expect(formatDiagnostics([...repeats, other]).slice(2)).toEqual([
    '  hooks/hooks.json:2:3  No `a`. [hook-differs]',
    '    and 2 more: `b`, `c`',
    '    A.',
    '  hooks/hooks.json:2:3  It runs late. [hook-differs]',
    '    B.',
  ]);
});

test("a location that does not contain the plugin's name is prefixed with it", () => {
  const diagnostic = { ...hookDiffers(location, { difference: 'It runs late.' }), plugin: 'fetched' };
  expect(formatDiagnostics([diagnostic], false, true)[2]).toMatch(/^ {2}\(fetched\) hooks\/hooks\.json:2:3 /);
});

test('a repeated finding without names lists its other files', () => {
  const repeats = ['a.md', 'b.md', 'c.md'].map((file) => hookDiffers({ ...location, file }, { difference: 'Late.' }));
  expect(formatDiagnostics(repeats)[3]).toBe('    and 2 more in b.md, c.md');
});

test('a refused port shows its other differences only with --verbose', async () => {
  const source = createTemporaryDirectory({
    '.claude-plugin/plugin.json': { name: 'p' },
    'agents/helper.md': createAgent('haiku'),
    'hooks/hooks.json': { hooks: { PreToolUse: [{ hooks: [{ type: 'prompt', prompt: 'Is it safe?' }] }] } },
  });
  const options = { to: 'codex', dryRun: true };
  expect((await formatConversion(source, options)).match(/\[[a-z-]+\]/g)).toEqual(['[unsafe-port]']);
  expect(await formatConversion(source, { ...options, verbose: true })).toContain('[model-unmapped]');
});
