import { expect, test } from 'vitest';
import { createPlugin, planPort } from '../../../support/port.ts';

const NAMES = Array.from({ length: 9 }, (_, index) => `agent-${index}.md`);

async function listChangedPaths(script: string) {
  const command = 'sh "${CLAUDE_PLUGIN_ROOT}/hooks/start.sh"';
  const plugin = await createPlugin('claude', {
    ...Object.fromEntries(NAMES.map((name) => [`agents/${name}`, '---\ndescription: Checks\ntools: Read\n---\nA'])),
    'hooks/hooks.json': { hooks: { SessionStart: [{ hooks: [{ type: 'command', command }] }] } },
    'hooks/start.sh': script,
  });
  const { diagnostics } = await planPort(plugin, 'gemini');
  return diagnostics.flatMap(({ code, args }) => (code === 'used-file-changed' ? args.path : []));
}

test.each(NAMES)('a hook whose script names the rewritten prompt %s is reported', async (name) => {
  expect(await listChangedPaths(`cd agents && cat "${name}"`)).toEqual([`agents/${name}`]);
});

test('a longer file name, or a name without its directory, is not reported', async () => {
  expect(await listChangedPaths('cd agents && cat "my-agent-1.md"')).toEqual([]);
  expect(await listChangedPaths('cat "agent-1.md"')).toEqual([]);
});
