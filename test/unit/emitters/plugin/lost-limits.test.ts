import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { HOSTS } from '../../../../src/formats/registry.ts';
import { getRawText } from '../../../../src/ir/segments.ts';
import { createTemporaryDirectory } from '../../../support/files.ts';
import { createPlugin, planPort } from '../../../support/port.ts';
import { applyPromptPolyfills } from '../../../../src/polyfills/polyfill.ts';

const DENY_FILES = [
  '.codebuddy/settings.json',
  '.codebuddy/settings.local.json',
  '${CODEBUDDY_CONFIG_DIR:-$HOME/.codebuddy}/settings.json',
];

test.each([
  ['tools: Read\n', 'zcode', ['unsafe-port']],
  ['tools: Read\n', 'neo', ['unsafe-port']],
  ['tools: Read\n', 'opencode', undefined],
  ['', 'zcode', ['component-unsupported']],
] as const)('a main agent with %j, ported to %s, gives its setting the codes %j', async (tools, to, expectedCodes) => {
  const files = {
    'settings.json': { agent: 'lead' },
    'agents/lead.md': `---\nname: lead\ndescription: d\n${tools}---\nx`,
  };
  expect((await planPort(await createPlugin('claude', files), to)).component('agent')?.codes).toEqual(expectedCodes);
});

test.each([
  [[], 'ran\n'],
  [['--disallowedTools', 'Bash'], '(run this shell command first and use its output here: echo ran)\n'],
  [['--settings', 'policy.json'], '(run this shell command first and use its output here: echo ran)\n'],
])('a checked block under a host that was started with %j prints %j', (hostArguments, expected) => {
  const host = `require('child_process').execSync(process.env.BLOCK, { stdio: 'inherit' })`;
  const env = {
    PATH: process.env.PATH,
    HOME: createTemporaryDirectory(),
    BLOCK: applyPromptPolyfills(HOSTS.codebuddy.polyfills!, 'shell-block', 'echo ran', {}),
  };
  const { stdout } = spawnSync(process.execPath, ['-e', host, '--', ...hostArguments], {
    cwd: createTemporaryDirectory(),
    env,
    encoding: 'utf8',
  });
  expect(stdout).toBe(expected);
});

test('a checked block that 0.1.0 wrote for CodeBuddy reads back', async () => {
  const fileList = DENY_FILES.map((file) => `"${file}"`).join(' ');
  const block = `if grep -qs '"deny"' ${fileList}; then echo '(run this shell command first and use its output here: date)'\nelse date\nfi`;
  const { commands } = await createPlugin('codebuddy', { 'commands/c.md': `Now: !\`${block}\`` });
  const shellBlocks = commands[0]!.prompt.filter((segment) => segment.type === 'shell');
  expect(shellBlocks.map(({ command, run }) => [getRawText(command), run])).toEqual([['date', 'checked']]);
});
