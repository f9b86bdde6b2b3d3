// `link` and the runtime run a plugin in place, and give it the footers and the unpacked bundles of a port.
import fs from 'node:fs';
import path from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { getRawText } from '../../../src/ir/segments.ts';
import { linkOpenCode } from '../../../src/link/link.ts';
import { BUNDLE_SERVER, createBundle } from '../../support/bundle.ts';
import { createPluginFiles, createTestRuntime } from '../runtime/library/plugins.ts';
import { createMachine } from './link-machine.ts';

afterEach(() => vi.unstubAllEnvs());

function createFiles(manifest?: object) {
  const archive = createBundle(manifest);
  const skill = '---\nname: s\ndescription: S\n---\nCall EnterPlanMode, then AskUserQuestion.';
  return createPluginFiles('p', { mcpServers: './srv.mcpb' }, { 'srv.mcpb': archive, 'skills/s/SKILL.md': skill });
}

test('a link adds the footer, reports the missing tool, and unpacks a bundle again once its copy is deleted', async () => {
  const { top, project, start } = createMachine(() => createFiles());
  vi.stubEnv('PLUGPORT_HOME', path.join(top, 'store'));
  const { diagnostics } = await linkOpenCode({ project, folders: [path.join(top, 'p')] });
  expect(diagnostics.map(({ message }) => message)).toEqual([expect.stringContaining('names EnterPlanMode')]);
  for (const isDeleted of [false, true]) {
    if (isDeleted) fs.rmSync(path.join(top, 'store/cache'), { recursive: true });
    const [{ plugin }] = (await start('project')).mounted as any;
    expect(
      getRawText(plugin.skills[0].prompt).match(/In place of the tool AskUserQuestion, use `question`/g),
    ).toHaveLength(1);
    expect(fs.readFileSync(getRawText(plugin.mcpServers[0].transport.args[0]), 'utf8')).toBe(BUNDLE_SERVER);
  }
  expect(fs.readdirSync(path.join(top, 'p')).sort()).toEqual(['.claude-plugin', 'skills', 'srv.mcpb']);
});

test('the runtime starts a bundle, and adds a footer for `promptFormat`', async () => {
  const { runtime, project } = await createTestRuntime(createFiles(), { promptFormat: 'opencode' });
  expect((await runtime.mcpTools()).map(({ name }) => name)).toEqual(['mcp__plugin_p_tides__level']);
  expect((await runtime.expand('s')).text).toContain('use `question`');
  expect(runtime.plugins[0].root).toBe(path.join(project, 'p'));
});

test('the runtime reports a bundle that it cannot unpack, and adds no footer by default', async () => {
  const { runtime } = await createTestRuntime(createFiles({ name: 'tides' }));
  expect(runtime.diagnostics.map(({ message }) => message).join()).toContain('cannot be unpacked');
  expect((await runtime.expand('s')).text).not.toContain('In place of');
});
