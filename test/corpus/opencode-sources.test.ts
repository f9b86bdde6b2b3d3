import path from 'node:path';
import { expect, test } from 'vitest';
import { convert } from '../../src/convert/convert.ts';
import { readPlugins } from '../../src/convert/read-source.ts';
import { restrictsTools } from '../../src/ir/inventory.ts';
import { getRawText } from '../../src/ir/segments.ts';
import type { Plugin } from '../../src/ir/types.ts';
import { getCorpus } from '../support/corpus.ts';
import { createTemporaryDirectory } from '../support/files.ts';

const normalizePlugin = ({ commands, agents, skills, mcpServers }: Plugin) => ({
  prompts: [...commands, ...agents, ...skills]
    .map(({ name, description, prompt, tools: { only, denied, ask } }) =>
      JSON.stringify([name, description, getRawText(prompt), only, denied, ask]),
    )
    .sort(),
  servers: mcpServers.map(({ name, transport }) => [name, transport]),
});

test.each([
  ['darrenhinde--OpenAgentsControl', { commands: 18, agents: 28, skills: 2, servers: 0, restricted: 8 }],
  ['dyoshikawa--rulesync', { commands: 0, agents: 3, skills: 0, servers: 2, restricted: 1 }],
  ['v1truv1us--ai-eng-system', { commands: 15, agents: 24, skills: 5, servers: 0, restricted: 0 }],
  [
    'v1truv1us--ai-eng-system-2026/packages/core/opencode',
    { commands: 42, agents: 42, skills: 0, servers: 0, restricted: 14 },
  ],
])('%s is read completely, is equivalent in OpenCode and converts to Claude Code', async (project, counts) => {
  const source = path.join(getCorpus(), 'opencode', project);
  const { plugins, diagnostics } = await readPlugins(source);
  expect([plugins.length, diagnostics.filter(({ severity }) => severity === 'error')]).toEqual([1, []]);
  const { commands, agents, skills, mcpServers } = plugins[0]!;
  const restricted = agents.filter(({ tools }) => restrictsTools(tools)).length;
  expect({
    commands: commands.length,
    agents: agents.length,
    skills: skills.length,
    servers: mcpServers.length,
    restricted,
  }).toEqual(counts);

  const out = createTemporaryDirectory();
  const result = await convert(source, { to: ['opencode', 'claude'], out });
  expect(result.plugins.map(({ written }) => written)).toEqual([true, true]);
  const back = await readPlugins(path.join(out, 'opencode'));
  expect(back.plugins.map(normalizePlugin)).toEqual(plugins.map(normalizePlugin));
});
