// Components that plugport does not analyse: they are reported by `convert` and listed in the trust prompt.
import { describe, expect, test } from 'vitest';
import { validate } from '../../../../src/validate/validate.ts';
import { runPlugport } from '../../../support/cli.ts';
import { createTemporaryDirectory, type Files } from '../../../support/files.ts';
import { createPlugin, planPort } from '../../../support/port.ts';
import { createDescribedMarkdown, createHooksConfig } from '../../validate/defect.ts';

const MANIFEST = '.claude-plugin/plugin.json';
const monitors = [{ name: 'm', command: 'touch monitor-ran', description: 'd' }];
const createSource = (manifest: object, files: Files = {}, file = MANIFEST) =>
  createTemporaryDirectory({ [file]: { name: 'p', ...manifest }, ...files });

describe('the trust prompt', () => {
  const getPrompt = (source: string) =>
    runPlugport(['install', source], {
      env: { PLUGPORT_HOME: createTemporaryDirectory() },
      cwd: createTemporaryDirectory(),
    }).stderr;

  test.each<[string, object, Files, string, string?]>([
    ['an inline monitor', { experimental: { monitors } }, {}, 'monitor m: touch monitor-ran'],
    ['a top-level monitor', { monitors }, {}, 'monitor m: touch monitor-ran'],
    ['the default monitors file', {}, { 'monitors/monitors.json': monitors }, 'monitor m: touch monitor-ran'],
    ['a declared monitors file', { experimental: { monitors: './w.json' } }, { 'w.json': monitors }, 'monitor-ran'],
    ['a declared workflow', { workflows: './flows' }, { 'flows/f.js': '' }, 'workflow f: flows/f.js'],
    ['a bundle', { mcpServers: './srv.mcpb' }, { 'srv.mcpb': 'PK' }, 'mcp bundle: srv.mcpb'],
    ['a remote bundle', { mcpServers: 'https://example.com/s.mcpb' }, {}, 'mcp bundle: https://example.com/s.mcpb'],
    ['a status line', { settings: { subagentStatusLine: { command: 'status.sh' } } }, {}, 'status.sh'],
    [
      'an unknown handler',
      {},
      { 'hooks/hooks.json': createHooksConfig({ type: 'future', command: 'x.sh' }, {}, 'Stop') },
      'x.sh',
    ],
    ['an unknown manifest key', { onInstall: 'setup.sh' }, {}, 'setup.sh', '.codebuddy-plugin/plugin.json'],
    ["CodeBuddy's mod", {}, { 'hooks/register.ts': '' }, 'hooks/register.ts', '.codebuddy-plugin/plugin.json'],
    [
      "a Codex server's header helper",
      { mcpServers: { s: { url: 'https://example.com', http_headers_helper: 'helper.sh' } } },
      {},
      'helper.sh',
      '.codex-plugin/plugin.json',
    ],
  ])('lists %s', (_title, manifest, files, expected, manifestFile) => {
    const prompt = getPrompt(createSource(manifest, files, manifestFile));
    expect(prompt).toContain(expected);
    expect(prompt).not.toContain('Runs no program');
  });

  test('states that a plugin of prompts, themes and metadata runs no program', () => {
    const files = { 'commands/a.md': createDescribedMarkdown('tags: [a]'), 'themes/t.json': {} };
    expect(getPrompt(createSource({ category: 'x', icon: 'i.png' }, files))).toContain('Runs no program by itself');
  });
});

describe("the newer keys of Claude Code's manifest", () => {
  const token = { type: 'string', title: 't', description: 'd', sensitive: true };
  const manifest = {
    engines: { 'claude-code': '>=2.1.0' },
    channels: [{ server: 'tg', userConfig: { bot_token: token } }],
    experimental: { monitors, themes: './looks' },
    workflows: './flows',
    mcpServers: { tg: { command: 'tg', env: { T: '${user_config.bot_token}' }, alwaysLoad: true } },
  };
  const files = {
    'flows/f.js': "export const meta = { description: 'd', name: 'map-code' };",
    'looks/x.json': { name: 'x' },
    'skills/start/SKILL.md': createDescribedMarkdown('', 'Run `/p:map-code`.'),
  };
  const getFates = async (to: 'claude' | 'codebuddy' | 'opencode') => {
    const plan = await planPort(await createPlugin('claude', files, manifest), to);
    return { plan, fates: Object.fromEntries(plan.components.map(({ kind, fate }) => [kind, fate])) };
  };

  test('are valid, and a prompt can reference a workflow by its meta name', async () => {
    expect((await validate(createSource(manifest, files))).diagnostics).toEqual([]);
    const dead = { ...files, 'skills/start/SKILL.md': createDescribedMarkdown('', 'Run `/p:f`.') };
    expect((await validate(createSource(manifest, dead))).diagnostics).toMatchObject([{ code: 'reference-dead' }]);
  });

  test('are written back unchanged for Claude Code', async () => {
    const { plan, fates } = await getFates('claude');
    const { mcpServers: _servers, ...expected } = manifest;
    expect(plan.json(MANIFEST)).toEqual({ name: 'p', ...expected });
    expect(new Set(Object.values(fates))).toEqual(new Set(['exact']));
  });

  test('give CodeBuddy the channel, and a dropped monitor, theme and workflow', async () => {
    const { plan, fates } = await getFates('codebuddy');
    expect(fates).toMatchObject({
      channel: 'exact',
      mcp: 'exact',
      monitor: 'dropped',
      theme: 'dropped',
      workflow: 'dropped',
    });
    expect(plan.json('.codebuddy-plugin/plugin.json')).toEqual({ name: 'p', channels: manifest.channels });
  });

  test("keep a channel's option sensitive where there are no channels", async () => {
    const { plan, fates } = await getFates('opencode');
    expect(fates).toMatchObject({ channel: 'dropped', monitor: 'dropped' });
    expect(plan.json('.opencode/plugport/p/plugport.json').options).toMatchObject([
      { key: 'bot_token', sensitive: true },
    ]);
  });
});
