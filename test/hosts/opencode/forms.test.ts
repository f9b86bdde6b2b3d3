// Tests the other output forms and OpenCode's own configuration in one project.
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { convert } from '../../../src/convert/convert.ts';
import { embedScript } from '../../../src/testing/model/embedded-script.ts';
import { getCaseInput, REPO, createTemporaryDirectory, writeFiles, type Files } from '../../support/files.ts';
import { OPENCODE_VERSIONS } from '../../support/hosts.ts';
import { addFrontmatter, createPortedProject, createStepBuilders, useOpenCode } from './ported.ts';

const DESCRIPTION = 'Reads | reports\n“читает” 日本語';
const createNamedPlugin = (name: string): Files => ({
  '.claude-plugin/plugin.json': { name, version: '1.2.3' },
  'agents/reader.md': addFrontmatter(
    `name: reader\ndescription: ${JSON.stringify(DESCRIPTION)}\ntools: Read`,
    `READER of ${name}`,
  ),
  'commands/hello.md': addFrontmatter(`description: ${JSON.stringify(DESCRIPTION)}`, 'Hello $ARGUMENTS'),
  'skills/tip/SKILL.md': addFrontmatter('description: A tip.', `TIP of ${name}`),
  'hooks/hooks.json': {
    hooks: {
      PreToolUse: [{ matcher: 'Bash', hooks: [{ type: 'command', command: '"${CLAUDE_PLUGIN_ROOT}/guard.sh"' }] }],
      TeammateIdle: [{ hooks: [{ type: 'command', command: 'echo "*/ idle\n"' }] }],
    },
  },
  'guard.sh': `#!/bin/sh\nif grep -q "no-${name}"; then echo "guard of ${name}" >&2; exit 2; fi\n`,
});

const OWN = {
  'opencode.json': {
    permission: { bash: { 'touch *': 'deny' } },
    command: { inline: { template: 'Inline $1', description: 'Inline.' } },
    mcp: {
      shelf: { type: 'local', command: ['node', '.opencode/server.mjs'], environment: { LABEL: '{env:OWN_LABEL}' } },
    },
  },
  '.opencode/server.mjs': fs.readFileSync(path.join(getCaseInput('flat-mcp-with-variables'), 'server.mjs'), 'utf8'),
  '.opencode/agent/team/checker.md': addFrontmatter(
    'description: Checks.\nmode: subagent\nhidden: false\npermission:\n  edit: deny',
    'CHECKER',
  ),
  '.opencode/command/ship.md': addFrontmatter('description: Ships.\nowner: me', 'Ship $1 !`echo now`'),
  '.opencode/tool/echo.ts': `export default { description: 'Echoes.', args: {}, execute: async () => 'own tool' };\n`,
  '.opencode/plugin/mark.ts': `import fs from 'node:fs';
const mark = async () => (fs.writeFileSync(new URL('../../marked', import.meta.url), 'yes'), {});
export default { id: 'mark', server: mark, setup: async () => void (await mark()) };\n`,
};

async function createProjectWithAllForms() {
  const { project } = await createPortedProject([OWN]);
  await convert(createTemporaryDirectory(createNamedPlugin('tabled')), {
    to: 'opencode',
    out: project,
    frontmatter: 'table',
  });
  await convert(createTemporaryDirectory(createNamedPlugin('ejected')), { to: 'opencode', out: project, eject: true });
  const built = createTemporaryDirectory();
  await convert(createTemporaryDirectory(createNamedPlugin('packed')), { to: 'opencode', out: built, package: true });
  // Only the files that npm would publish.
  const [{ filename }] = JSON.parse(
    execFileSync('npm', ['pack', '--json', '--offline'], { cwd: built, encoding: 'utf8' }),
  );
  execFileSync('tar', ['-xf', path.join(built, filename), '-C', project]);
  const ejected = path.join(project, '.opencode/plugins/ejected.ts');
  const edit = `if (event.call?.input.command === 'echo edited') return { decision: 'deny', reason: 'by hand' };\n  return run(`;
  fs.writeFileSync(ejected, fs.readFileSync(ejected, 'utf8').replace('return run(', edit));
  return writeFiles(project, { 'opencode.json': { plugin: ['./package'] } });
}

test('the plugin files type-check against the typings of both versions', async () => {
  const project = await createProjectWithAllForms();
  fs.symlinkSync(path.join(REPO, 'test/hosts/programs/node_modules'), path.join(project, 'node_modules'));
  const compilerOptions = {
    strict: true,
    noEmit: true,
    noUnusedLocals: true,
    skipLibCheck: true,
    module: 'preserve',
    target: 'esnext',
    types: [],
  };
  writeFiles(project, {
    'tsconfig.json': {
      compilerOptions,
      files: ['.opencode/plugins/ejected.ts', '.opencode/plugins/plugport.ts', 'check.ts'],
    },
    'check.ts': `import type { Plugin } from '@opencode-ai/plugin';
import type { Plugin as Two } from '@opencode/plugin';
import ejected from './.opencode/plugins/ejected.js';
export const both: [Plugin, Two.Plugin] = [ejected.server, ejected];
// @ts-expect-error The types must not have decayed to any.
export const wrong: number = ejected;\n`,
  });
  const { stdout, status } = spawnSync(path.join(REPO, 'node_modules/.bin/tsc'), { cwd: project, encoding: 'utf8' });
  expect([stdout, status]).toEqual(['', 0]);
});

describe.each(OPENCODE_VERSIONS)('output forms in OpenCode %i', (version) => {
  const { shell, skill, agent } = createStepBuilders(version);
  const host = useOpenCode(version, async () => ({
    project: await createProjectWithAllForms(),
    env: { OWN_LABEL: 'own' },
  }));

  test.each(['tabled', 'ejected', 'packed'])(
    '%s: descriptions, prompts, restrictions and guards are preserved',
    async (name) => {
      const { requests, results } = await host.runTurn({
        text: embedScript(agent(`${name}/reader`, 'Go.'), shell(`echo no-${name}`), skill(`${name}.tip`)),
      });
      expect(requests[1].tools).toEqual(['read']);
      expect(requests[1].system).toMatch(new RegExp(`^READER of ${name}`));
      expect(results[1]).toContain(`guard of ${name}`);
      expect(results[2]).toContain(`TIP of ${name}`);
      expect((await host.runTurn({ command: `${name}/hello`, args: 'you' })).user).toEqual(['Hello you']);
      for (const [kind, own] of [
        ['command', 'hello'],
        ['agent', 'reader'],
      ] as const) {
        const listed = (await host.listResources(kind)).find((one: any) => (one.id ?? one.name) === `${name}/${own}`);
        expect(listed.description).toBe(DESCRIPTION);
      }
    },
  );

  test('an edit to an ejected handler takes effect', async () => {
    const { results } = await host.runTurn({ text: embedScript(shell('echo edited'), shell('echo free')) });
    expect(results[0]).toContain('by hand');
    expect(results[1].trim()).toBe('free');
  });

  test("OpenCode's own configuration keeps its names, code, servers and restrictions", async () => {
    expect((await host.runTurn({ command: 'ship', args: 'it' })).user[0].trim()).toBe('Ship it now');
    expect((await host.runTurn({ command: 'inline', args: 'it' })).user).toEqual(['Inline it']);
    const { requests, results, tools } = await host.runTurn({
      text: embedScript({ tool: 'shelf_peek', input: {} }, agent('team/checker', embedScript(shell('touch made')))),
    });
    expect(results[0]).toContain('label=own');
    expect(requests[2].system).toContain('CHECKER');
    expect(requests[2].tools).not.toContain('edit');
    expect([host.readFile('marked'), fs.existsSync(path.join(host.project, 'made'))]).toEqual(['yes', false]);
    // OpenCode 2 loads no tool files, from the source or from the port.
    expect(tools.includes('echo')).toBe(version === 1);
  });
});
