import { beforeEach, expect, it } from 'vitest';
import { convert } from '../../../src/convert/convert.ts';
import { migrate } from '../../../src/migrate/migrate.ts';
import { createTemporaryDirectory, readFiles } from '../../support/files.ts';
import { getCodes, stubHome } from './project.ts';

beforeEach(stubHome);

const createProject = (settings) =>
  createTemporaryDirectory({
    'opencode.json': { mcp: { db: { type: 'local', command: ['db'] } }, ...settings },
    '.opencode/commands/go.md': 'Go.',
    '.opencode/tools/drop.ts': 'export default { description: "Drops.", args: {}, execute: async () => "dropped" };',
    '.opencode/skills/old/SKILL.md': '---\nname: old\ndescription: Old.\n---\nOld.',
  });
const DENY_ALL = { tools: { drop: false, 'db*': false }, permission: { skill: { old: 'deny' } } };
const createPolicy = (action, resource, effect = 'deny') => ({ action, resource, effect });
const allowingAgent = { description: 'A', mode: 'subagent', prompt: 'A', tools: { drop: true, db_read: true } };

it.each([
  [DENY_ALL, []],
  [{ permission: { '*': 'deny', skill: 'allow' } }, ['old']],
  [{ permission: { 'db_*': 'deny', db_read: 'allow', skill: { '*': 'deny' } } }, ['db', 'drop']],
  [{ ...DENY_ALL, agent: { a: allowingAgent } }, ['db', 'drop']],
  [{ permission: { drop: 'ask', db_wipe: 'deny' } }, ['old', 'db', 'drop']],
  [{ policies: [createPolicy('mcp.use', '*'), createPolicy('skill.use', 'old')] }, ['drop']],
  [{ policies: [createPolicy('mcp.use', '*'), createPolicy('mcp.use', 'db', 'allow')] }, ['old', 'db', 'drop']],
  [{ experimental: { policies: [createPolicy('integration.use', 'mcp:db')] } }, ['old', 'drop']],
  [{ policies: [createPolicy('tool.use', 'drop:*')], agent: { a: allowingAgent } }, ['old', 'db']],
  [{ ...DENY_ALL, policies: [createPolicy('tool.use', '*', 'allow')] }, []],
])('with the top-level rules %j, a port has only %j', async (settings, expected) => {
  const { plugins } = await convert(createProject(settings), { to: 'claude', out: createTemporaryDirectory() });
  const ported = plugins[0].components.filter(({ fate }) => fate !== 'dropped').map(({ name }) => name);
  expect(ported.filter((name) => ['old', 'db', 'drop'].includes(name))).toEqual(expected);
});

it('migrate translates a tool policy like a permission rule', async () => {
  const project = createProject({ policies: [createPolicy('tool.use', 'shell:git push *')] });
  const result = await migrate(project, { name: 't', to: 'claude', out: createTemporaryDirectory() });
  expect(JSON.stringify(result)).toContain('Bash(git push *)');
});

it('an OpenCode 2 shell hook that throws is a lost guard', async () => {
  const hook = 'ctx.shell.hook("create.before", ({ command }) => { if (command === "rm") throw new Error("no"); })';
  const source = { '.opencode/plugins/p.js': `export default { id: "p", async setup(ctx) { await ${hook}; } };` };
  const result = await convert(createTemporaryDirectory(source), { to: 'claude', out: createTemporaryDirectory() });
  expect(getCodes(result)).toContain('unsafe-port');
});

it('--remove-original leaves a denied skill and tool in the project', async () => {
  const [project, out] = [createProject(DENY_ALL), createTemporaryDirectory()];
  const { removal } = await migrate(project, { name: 't', out, removeOriginal: true });
  expect(removal.deleted).toEqual(['.opencode/commands/go.md']);
  expect(Object.keys(readFiles(out)).join()).not.toMatch(/drop|old/);
});

it.each([
  ['if (input.command === "deploy") throw new Error("no");', true],
  ['console.log(input.command);', false],
])('a command.execute.before hook with `%s` is a lost guard: %s', async (body, isGuard) => {
  const module = `export const P = async () => ({ "command.execute.before": async (input) => { ${body} } });`;
  const result = await convert(createTemporaryDirectory({ '.opencode/plugins/p.js': module }), {
    to: 'claude',
    out: createTemporaryDirectory(),
  });
  expect(getCodes(result).includes('unsafe-port')).toBe(isGuard);
});
