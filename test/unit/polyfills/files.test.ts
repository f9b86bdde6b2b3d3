// These polyfills are applied by the emitter and reverted by the reader, so each property ports a plugin and reads it.
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { createTextFile } from '../../../src/ir/plan.ts';
import { getRawText } from '../../../src/ir/segments.ts';
import type { Format, Plugin, PluginFile } from '../../../src/ir/types.ts';
import { applyNotLoadedSuffix, revertNotLoadedSuffix } from '../../../src/polyfills/not-loaded-suffix.ts';
import { SKILL_SETTINGS_FILE } from '../../../src/polyfills/user-only-file.ts';
import { GUARD_SCRIPT } from '../../../src/polyfills/user-only-guard.ts';
import { serializeMarkdown } from '../../../src/syntax/frontmatter/markdown.ts';
import type { Files } from '../../support/files.ts';
import { createPlugin, planPort, readPlan } from '../../support/port.ts';
import { assertProperty } from '../../support/properties.ts';

const RUN_COUNT = 20;
const name = fc.stringMatching(/^x[a-z]{1,8}$/);
const names = fc.uniqueArray(name, { minLength: 3, maxLength: 3 });
const createDocument = (fields = {}) => serializeMarkdown({ description: 'd', ...fields }, 'Do it.\n');

async function portAndRead(files: Files, to: Format, pluginName = 'p') {
  const original = await createPlugin('claude', files, { name: pluginName });
  const plan = await planPort(original, to, { allowUnsafe: true });
  return { original, paths: plan.paths, reverted: (await readPlan(plan, to, pluginName)).plugin };
}

const summarizeComponents = ({ commands, skills, agents }: Plugin) => ({
  instructions: [commands, skills].map((components) =>
    components.map(({ name, invocation, fork, tools, prompt }) => ({
      name,
      invocation,
      fork: fork === true,
      deniedTools: tools.denied.map(({ tool }) => tool),
      text: getRawText(prompt),
    })),
  ),
  agents: agents.map(({ name, prompt }) => [name, getRawText(prompt)]),
});

test.each([
  ['codex', SKILL_SETTINGS_FILE],
  ['agent-plugins', SKILL_SETTINGS_FILE],
  ['codebuddy', GUARD_SCRIPT],
] as const)('in %s, %s reverts to a user-only skill', async (to, generatedFile) => {
  await assertProperty(
    fc.asyncProperty(name, fc.boolean(), async (skill, isUserOnly) => {
      const files = { [`skills/${skill}/SKILL.md`]: createDocument({ 'disable-model-invocation': isUserOnly }) };
      const { paths, reverted } = await portAndRead(files, to);
      expect(paths.some((path) => path.endsWith(generatedFile))).toBe(isUserOnly);
      expect(reverted.skills.map(({ invocation }) => invocation.model)).toEqual([!isUserOnly]);
      expect([...reverted.hooks, ...reverted.files.filter(({ path }) => path.endsWith(generatedFile))]).toEqual([]);
    }),
    RUN_COUNT,
  );
});

test('the marketplace manifest that lists only the plugin is removed', async () => {
  const isMarketplace = (path: string) => path.endsWith('marketplace.json');
  await assertProperty(
    fc.asyncProperty(name, async (pluginName) => {
      const { paths, reverted } = await portAndRead({ 'skills/s/SKILL.md': createDocument() }, 'codex', pluginName);
      expect(paths.filter(isMarketplace)).toHaveLength(1);
      expect(reverted.files.filter(({ path }) => isMarketplace(path))).toEqual([]);
    }),
    RUN_COUNT,
  );
});

test.each(['codex', 'agent-plugins', 'zcode', 'neo'] as const)(
  'in %s, each component reverts to its kind',
  async (to) => {
    await assertProperty(
      fc.asyncProperty(names, fc.boolean(), async ([command, skill, agent], isUserOnly) => {
        const files = {
          [`commands/${command}.md`]: createDocument({ 'disable-model-invocation': true }),
          [`skills/${skill}/SKILL.md`]: createDocument({ 'disable-model-invocation': isUserOnly }),
          [`agents/${agent}.md`]: createDocument({ name: agent }),
        };
        const { original, reverted } = await portAndRead(files, to);
        const listNames = (plugin: Plugin) =>
          [plugin.commands, plugin.skills, plugin.agents].map((components) => components.map(({ name }) => name));
        expect(listNames(reverted)).toEqual(listNames(original));
      }),
      RUN_COUNT,
    );
  },
);

test('a starter command and a runner agent merge into their skill', async () => {
  const deniedTools = fc.subarray(['Write', 'WebFetch', 'Grep']);
  await assertProperty(
    fc.asyncProperty(name, deniedTools, async (skill, denied) => {
      const document = createDocument({ context: 'fork', 'disallowed-tools': denied.join(', ') || undefined });
      const { original, paths, reverted } = await portAndRead({ [`skills/${skill}/SKILL.md`]: document }, 'codebuddy');
      expect(paths).toContain(`commands/${skill}.md`);
      expect(paths.includes(`agents/p-${skill}-runner.md`)).toBe(denied.length > 0);
      expect(summarizeComponents(reverted)).toEqual(summarizeComponents(original));
    }),
    RUN_COUNT,
  );
});

test('a Markdown file with the not-loaded suffix reverts to its path', async () => {
  const path = fc.tuple(name, fc.constantFrom('.md', '.MD', '.txt', '.txt.not-loaded')).map((parts) => parts.join(''));
  await assertProperty(
    fc.property(fc.uniqueArray(path), (paths) => {
      const files = paths.map(
        (original) => createTextFile(applyNotLoadedSuffix(original) ?? original, '') as PluginFile,
      );
      expect(files.filter((file) => /\.md$/i.test(file.path))).toEqual([]);
      revertNotLoadedSuffix(files);
      expect(files.map((file) => file.path)).toEqual(paths);
    }),
    50,
  );
});
