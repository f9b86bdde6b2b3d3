import path from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { embedScript } from '../../../src/testing/model/embedded-script.ts';
import { getCaseInput, readFiles } from '../../support/files.ts';
import { OPENCODE_VERSIONS } from '../../support/hosts.ts';
import { createPortedProject, createStepBuilders, useOpenCode } from './ported.ts';

const TOGETHER = [
  'custom-and-nested-paths',
  'flat-mcp-with-variables',
  'guard-blocks-edit',
  'hook-needs-whole-plugin',
  'host-only-agent-fields',
  'lenient-frontmatter',
  'read-only-agent',
  'references-in-prose',
  'two-plugins-same-names',
  'existing-user-config',
];
const getSourcePath = (name: string) => path.join(getCaseInput(name), name === 'existing-user-config' ? 'plugin' : '');

describe.each(OPENCODE_VERSIONS)('the fixtures in OpenCode %i, started from a subdirectory', (version) => {
  const { shell, agent, patch } = createStepBuilders(version);
  let ported: Awaited<ReturnType<typeof createPortedProject>>;
  const host = useOpenCode(version, async () => {
    vi.stubEnv('SHELF_LABEL', 'early');
    ported = await createPortedProject(TOGETHER.map(getSourcePath));
    const files = {
      'package.json': { type: 'module' },
      'opencode.json': { agent: { patcher: { mode: 'primary', model: 'mock/gpt-5' } } },
      '.opencode/commands/tidy.md': 'The tidy of the user.',
    };
    return { project: ported.project, subdirectory: 'deep/down', files, env: { SHELF_LABEL: 'late' } };
  });
  const findComponent = (name: string, kind?: string) =>
    ported.results
      .flatMap(({ plugins }) => plugins.flatMap(({ components }) => components))
      .find((one) => one.name === name && (!kind || one.kind === kind))!;
  const getQualifiedName = (name: string, kind?: string) => findComponent(name, kind).as!;
  const readLocalFile = (file: string) => host.readFile(`deep/down/${file}`);
  const getAgentRequest = async (name: string) =>
    (await host.runTurn({ text: embedScript(agent(getQualifiedName(name), 'Go.')) })).requests.find(({ user }) =>
      user.join().includes('Go.'),
    )!;

  test('every reported name is listed, and none contains a colon', async () => {
    const components = ported.results.flatMap(({ plugins }) => plugins.flatMap((plugin) => plugin.components));
    for (const kind of ['command', 'skill', 'agent', 'mcp'] as const) {
      const reported = components.filter((one) => one.kind === kind).map(({ as }) => as);
      expect(reported.length).toBeGreaterThan(1);
      expect(await host.listNames(kind)).toEqual(expect.arrayContaining(reported));
      expect(new Set(reported).size).toBe(reported.length);
    }
    expect(Object.keys(readFiles(path.join(host.project, '.opencode'))).join()).not.toContain(':');
  });

  test('hook-needs-whole-plugin and two-plugins-same-names: one call fires each hook once', async () => {
    const { results } = await host.runTurn({ text: embedScript(shell('echo plain')) });
    expect(results.map((text) => text.trim())).toEqual(['plain']);
    expect(readLocalFile('stamp.log')).toBe('1.0.0 Bash\n');
    expect(readLocalFile('fired.log').split('\n').sort()).toEqual(['', 'apple', 'pear']);
  });

  test('two-plugins-same-names: each command references its own agent, and the built-in agent is unchanged', async () => {
    for (const fruit of ['apple', 'pear']) {
      expect((await host.runTurn({ command: `${fruit}/help` })).user).toEqual([
        `Ask the ${fruit}/plan agent for help.`,
      ]);
    }
    const own = (await host.listResources('agent')).find((one: any) => (one.id ?? one.name) === 'plan');
    expect(own.mode).toBe('primary');
    expect(JSON.stringify(own)).not.toMatch(/apple work|pear work/);
  });

  test('guard-blocks-edit: a patch is blocked if one of its files is', async () => {
    const both = patch('*** Add File: other.txt', '+a', '*** Add File: frozen.txt', '+b');
    const session = await host.createSession('patcher');
    if (version === 2)
      await host.request('POST', `/api/session/${session}/model`, { model: { providerID: 'mock', id: 'gpt-5' } });
    const patched = await host.runTurn({
      session,
      agent: 'patcher',
      text: embedScript(both, patch('*** Add File: third.txt', '+c')),
    });
    expect(patched.results[0]).toContain('frozen.txt is frozen');
    expect(['other.txt', 'frozen.txt', 'third.txt'].map(readLocalFile)).toEqual([undefined, undefined, 'c\n']);
  });

  test('flat-mcp-with-variables: the port does not contain the value that a variable had at conversion', async () => {
    const server = ported.results[1].plugins[0].components[0].as;
    const { results } = await host.runTurn({ text: embedScript({ tool: `${server}_peek`, input: {} }) });
    expect(results).toEqual(['peek label=late size=small']);
    expect(Object.values(readFiles(path.join(host.project, '.opencode'))).join()).not.toMatch(/\bearly\b/);
  });

  test('host-only-agent-fields: no host-specific field reaches the provider', async () => {
    for (const name of ['follower', 'painter']) {
      const { body } = await getAgentRequest(name);
      expect(body.model).toBe('m');
      expect(JSON.stringify(body)).not.toMatch(/team-owner|"temperature"/);
    }
    expect(findComponent('painter').codes).toEqual(['model-unmapped']);
    // OpenCode 2 reserves a step for the response.
    expect(
      (await host.listResources('agent')).find((one: any) => (one.id ?? one.name) === getQualifiedName('painter'))
        .steps,
    ).toBe(version === 1 ? 4 : 5);
  });

  test('references-in-prose: a prompt has the names that OpenCode lists', async () => {
    const [prompt] = (await host.runTurn({ command: getQualifiedName('draft') })).user;
    expect(prompt).toContain(`Load the ${getQualifiedName('house-style')} skill.`);
    expect(prompt).toContain(`subagent_type="general" to draft and subagent_type="${getQualifiedName('checker')}"`);
  });

  test('existing-user-config: both commands are listed', async () => {
    expect((await host.runTurn({ command: 'tidy' })).user).toEqual(['The tidy of the user.']);
    expect((await host.runTurn({ command: getQualifiedName('tidy') })).user[0]).not.toContain('of the user');
  });
});
