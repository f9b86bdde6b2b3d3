import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import type { ComponentReport } from '../../../src/ir/plan.ts';
import { getCorpus } from '../../support/corpus.ts';
import { readFiles } from '../../support/files.ts';
import { OPENCODE_VERSIONS } from '../../support/hosts.ts';
import { createPortedProject, useOpenCode } from './ported.ts';

/** Corpus code must not run: removes hooks, and leaves servers listed but disabled. */
function disableExecution(project: string) {
  const directory = path.join(project, '.opencode/plugport');
  for (const file of fs.readdirSync(directory).map((name) => path.join(directory, name, 'plugport.json'))) {
    if (!fs.existsSync(file)) continue;
    const descriptor = JSON.parse(fs.readFileSync(file, 'utf8'), (key, value) =>
      key === 'hooks' || key === 'lspServers' ? undefined : value,
    );
    for (const server of descriptor.mcpServers ?? []) server.disabled = true;
    fs.writeFileSync(file, JSON.stringify(descriptor));
  }
}

describe.each(['anthropics--claude-plugins-official', 'wshobson--agents'])('%s in one project', (repository) => {
  let ported: Promise<{ project: string; components: ComponentReport[] }> | undefined;
  async function convertRepository() {
    const { project, results } = await createPortedProject([path.join(getCorpus(), 'claude', repository)]);
    disableExecution(project);
    return { project, components: results[0].plugins.flatMap((plugin) => plugin.components) };
  }

  test('no prompt has an unresolved plugin root variable', async () => {
    const files = Object.entries(readFiles(path.join((await (ported ??= convertRepository())).project, '.opencode')));
    const prompts = files.filter(([file]) =>
      /^(?:agents|commands)\/|^skills\/[^/]+\/SKILL\.md$|^plugport\/[^/]+\/(?!root\/).*\.md$/.test(file),
    );
    expect(prompts.length).toBeGreaterThan(50);
    expect(prompts.filter(([, text]) => text.includes('${CLAUDE_PLUGIN_ROOT}')).map(([file]) => file)).toEqual([]);
  });

  describe.each(OPENCODE_VERSIONS)('OpenCode %i', (version) => {
    const host = useOpenCode(version, () => (ported ??= convertRepository()));

    test('lists every reported name', async () => {
      const { components } = await ported!;
      const lists = {
        command: 'command',
        skill: 'skill',
        agent: 'agent',
        'output-style': 'agent',
        mcp: 'mcp',
      } as const;
      for (const [kind, list] of Object.entries(lists)) {
        const listed = await host.listNames(list);
        const reported = components.flatMap((one) => (one.kind === kind && one.as) || []);
        expect(
          reported.filter((name) => !listed.includes(name)),
          kind,
        ).toEqual([]);
        expect(new Set(reported).size).toBe(reported.length);
      }
      expect(components.filter(({ as }) => as).length).toBeGreaterThan(50);
      expect(
        JSON.stringify(
          await Promise.all([host.listResources('agent'), host.listResources('skill'), host.listResources('command')]),
        ),
      ).not.toContain('{{@');
    });
  });
});
