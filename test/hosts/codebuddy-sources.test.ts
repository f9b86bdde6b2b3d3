// Compares plugport's reader with CodeBuddy on plugins that are written for CodeBuddy. A built plugin shares its start.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { build } from '../../src/build/build.ts';
import { readPlugins } from '../../src/convert/read-source.ts';
import type { ClaudeClient } from '../../src/formats/claude/driver-client.ts';
import { createTemporaryDirectory } from '../support/files.ts';
import { startClaude } from '../support/hosts.ts';
import { getInventory } from './inventory.ts';

const COMMAND_FILES = ['x/one.md', 'top.md', 'commands/in.md', 'commands/sub/two.md', 'commands/plain.md'];
const commandPlugin = createTemporaryDirectory({
  '.codebuddy-plugin/plugin.json': {
    name: 'p',
    commands: ['./x/one.md', 'top.md', './commands/in.md', './commands/sub'],
  },
  ...Object.fromEntries(COMMAND_FILES.map((file) => [file, 'Hi'])),
});
const flagPlugin = createTemporaryDirectory({
  '.claude-plugin/plugin.json': { name: 'flags' },
  ...Object.fromEntries(
    Object.entries({ one: '1', zero: '0', word: 'no' }).map(([name, value]) => [
      `skills/${name}/SKILL.md`,
      `---\nname: ${name}\ndescription: d\ndisable-model-invocation: ${value}\n---\nDo it.\n`,
    ]),
  ),
});
const builtPlugin = createTemporaryDirectory({
  '.claude-plugin/plugin.json': { name: 'built' },
  'skills/shells/SKILL.md': '---\nname: shells\ndescription: d\n---\nPrint ${CODEBUDDY_API_KEY}.\n',
});

let host: ClaudeClient;
let inventory: Awaited<ReturnType<typeof getInventory>>;
beforeAll(async () => {
  host = await startClaude('codebuddy');
  await build(builtPlugin, { to: ['codebuddy'] });
  const input = { skill: 'built:shells', path: `${builtPlugin}/skills/shells/SKILL.md` };
  host.model.respond = ({ body, results }) =>
    results.length === 0 && JSON.stringify(body).includes(input.skill) ? { tool: 'Skill', input } : undefined;
  const plugins = [commandPlugin, flagPlugin, builtPlugin];
  inventory = await getInventory(host, { plugins, args: ['--allowedTools', 'Skill'] });
});
afterAll(() => host?.stop());

test('commands listed in a manifest get the same names as in CodeBuddy', async () => {
  const { plugins } = await readPlugins(commandPlugin);
  const names = plugins.flatMap((plugin) => plugin.commands.map(({ name }) => `p:${name}`));
  expect(names).toHaveLength(COMMAND_FILES.length);
  expect(inventory.commands.filter((name) => name.startsWith('p:')).toSorted()).toEqual(names.toSorted());
});

test('CodeBuddy reads the frontmatter flag `no` as true', () => {
  expect(inventory.skills).toEqual(['zero', 'built:shells']);
});

test('a call with the path of a shadowed skill loads its port, in which no variable is interpolated', () => {
  const results = new Set(host.model.requests.flatMap((request) => request.results));
  expect([...results]).toEqual([expect.stringMatching(/codebuddy-shells\nPrint \$\{CODEBUDDY_API_KEY\}\./)]);
});
