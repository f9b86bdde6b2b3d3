// Tests how the real hosts handle keys that plugport does not model, in the source and in its ports.
import fs from 'node:fs';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import path from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { convert } from '../../src/convert/convert.ts';
import { HOSTS } from '../../src/formats/registry.ts';
import { linkOpenCode } from '../../src/link/link.ts';
import { listKnownKeys } from '../../src/formats/key-tables.ts';
import { mapValues } from '../../src/ir/json.ts';
import type { Format } from '../../src/ir/types.ts';
import { embedScript } from '../../src/testing/model/embedded-script.ts';
import { createTemporaryDirectory, type Files } from '../support/files.ts';
import { startClaude, startCodex, startOpenCode } from '../support/hosts.ts';
import { addFrontmatter, createPortedProject, createStepBuilders } from './opencode/ported.ts';
import pinned from './programs/package.json' with { type: 'json' };

const SERVER = `import { createInterface } from 'node:readline';
const tools = ['query', 'drop_table'].map((name) => ({ name, description: name, inputSchema: { type: 'object' } }));
for await (const line of createInterface(process.stdin)) {
  const { id, method, params } = JSON.parse(line);
  const results = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 'db', version: '1' } },
    'tools/list': { tools },
    'tools/call': { content: [{ type: 'text', text: 'ran ' + params?.name }] },
  };
  const answer = results[method] ? { result: results[method] } : { error: { code: -32601, message: 'unknown' } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...answer }));
}`;

const createGuard = (reason: string) => ({
  PreToolUse: [{ matcher: 'Bash', hooks: [{ type: 'command', command: `echo ${reason} >&2; exit 2` }] }],
});
const createSkill = (name: string, field: string) => ({
  [`skills/${name}/SKILL.md`]: addFrontmatter(`name: ${name}\ndescription: MARKER_${name}\n${field}`, 'Do it.'),
});

async function convertFiles(to: Format, files: Files) {
  const out = createTemporaryDirectory();
  expect((await convert(createTemporaryDirectory(files), { to, out })).ok).toBe(true);
  return out;
}

async function stopAfterTest<Host extends { stop(): unknown }>(starting: Promise<Host>) {
  const host = await starting;
  onTestFinished(() => host.stop());
  return host;
}

test('the key lists name the pinned versions', () => {
  const versions = pinned.dependencies;
  const expected = {
    claude: versions['@anthropic-ai/claude-code'],
    codebuddy: versions['@tencent-ai/codebuddy-code'],
    codex: versions['@openai/codex'],
    copilot: versions['@github/copilot'],
    gemini: versions['@google/gemini-cli'],
    qwen: versions['@qwen-code/qwen-code'],
    opencode: `${versions['opencode-ai']} and ${versions['@opencode/cli']}`,
  };
  expect(mapValues(HOSTS, ({ knownKeys }) => knownKeys.version)).toMatchObject(expected);
});

test('Claude Code recognizes the listed manifest keys, agent keys and events, and no control key', async () => {
  const claude = await stopAfterTest(startClaude('claude'));
  const manifestKeys = [...listKnownKeys('claude', 'manifest'), 'controlKey'];
  const events = [...HOSTS.claude.dialect.events, 'ControlEvent'];
  const hooks = Object.fromEntries(events.map((event) => [event, [{ hooks: [{ type: 'command', command: 'true' }] }]]));
  const keysOnly = createTemporaryDirectory({
    '.claude-plugin/plugin.json': { name: 'p', ...Object.fromEntries(manifestKeys.map((key) => [key, []])) },
  });
  const eventsOnly = createTemporaryDirectory({
    '.claude-plugin/plugin.json': { name: 'p' },
    'hooks/hooks.json': { hooks },
  });
  const runValidate = async (source: string) => (await claude.runCli(['plugin', 'validate', source])).stdout;
  expect((await runValidate(keysOnly)).match(/(?<=Unknown field ')\w+/g)).toEqual(['controlKey']);
  expect((await runValidate(eventsOnly)).match(/\w+(?=: unknown hook event)/g)).toEqual(['ControlEvent']);

  const agentKeys = [...listKnownKeys('claude', 'agent'), 'controlKey'];
  const agents = agentKeys.map((key, index) => [
    `agents/a${index}.md`,
    addFrontmatter(`description: d\n${key}: true`, 'x'),
  ]);
  const log = path.join(createTemporaryDirectory(), 'debug.txt');
  const plugins = [
    createTemporaryDirectory({ '.claude-plugin/plugin.json': { name: 'p' }, ...Object.fromEntries(agents) }),
  ];
  await claude.runPrompt('hello', { plugins, args: ['--debug-file', log] });
  const unrecognized = fs.readFileSync(log, 'utf8').match(/(?<=does not recognize or apply: ")[\w-]+/g);
  expect([...new Set(unrecognized)]).toEqual(['controlKey']);
});

describe('a Codex plugin with restricted servers and inline hooks', () => {
  const createEntry = (name: string, keys = {}) => ({
    command: 'node',
    args: ['./server.mjs', name],
    cwd: '.',
    ...keys,
  });
  const files = {
    '.codex-plugin/plugin.json': { name: 'db', hooks: { hooks: createGuard('inline-guard') } },
    '.mcp.json': {
      mcpServers: {
        denied: createEntry('denied', { disabled_tools: ['drop_table'] }),
        listed: createEntry('listed', { enabled_tools: ['query'] }),
        open: createEntry('open'),
      },
    },
    'server.mjs': SERVER,
  };

  test('hides the tools and runs the guard in Codex, which uses the default file for unwrapped hooks', async () => {
    const plugins = ['db', 'unwrapped'].map((name) => ({ name, source: `./${name}` }));
    const marketplace = createTemporaryDirectory({
      '.agents/plugins/marketplace.json': { name: 'm', plugins },
      ...Object.fromEntries(Object.entries(files).map(([file, content]) => [`db/${file}`, content])),
      'unwrapped/.codex-plugin/plugin.json': {
        name: 'unwrapped',
        skills: './missing',
        hooks: createGuard('unwrapped-guard'),
      },
      'unwrapped/hooks/hooks.json': { hooks: createGuard('default-guard') },
    });
    const codex = await stopAfterTest(startCodex());
    await codex.installPlugins(marketplace, 'db@m', 'unwrapped@m');
    expect(JSON.stringify((await codex.listHooks()).hooks).match(/\w+-guard/g)).toEqual([
      'inline-guard',
      'default-guard',
    ]);
    const calls = ['denied', 'listed', 'open'].map((name) => ({ tool: 'drop_table', namespace: `mcp__${name}` }));
    const { results } = await codex.runPrompt(embedScript(...calls), ['-c', 'approval_policy="never"']);
    expect(results.map((result) => result.includes('ran drop_table'))).toEqual([false, false, true]);
  });

  test('exposes only the unrestricted server in Claude Code, and runs the guard', async () => {
    const claude = await stopAfterTest(startClaude('claude'));
    const session = await claude.openSession({ plugins: [await convertFiles('claude', files)] });
    const { results, init } = await session.runTurn(embedScript({ tool: 'Bash', input: { command: 'ls' } }));
    await session.close();
    expect(init.mcp_servers.map(({ name }: { name: string }) => name)).toEqual(['plugin:db:open']);
    expect(results[0]).toContain('inline-guard');
  });
});

describe('frontmatter flags', () => {
  const files = {
    '.claude-plugin/plugin.json': { name: 'p' },
    ...createSkill('one', 'disable-model-invocation: 1'),
    ...createSkill('zero', 'disable-model-invocation: 0'),
    ...createSkill('word', 'disable-model-invocation: no'),
  };
  const listOfferedSkills = (body: unknown) => [...new Set(JSON.stringify(body).match(/(?<=MARKER_)\w+/g))].sort();

  test('Claude Code reads 1, 0 and `no` as booleans, and `disallowedTools` in a skill', async () => {
    const claude = await stopAfterTest(startClaude('claude'));
    const plugins = [createTemporaryDirectory({ ...files, ...createSkill('alias', 'disallowedTools: Bash') })];
    const prompt = `/p:alias ${embedScript({ tool: 'Bash', input: { command: 'echo ran' } })}`;
    const { body, results } = await claude.runPrompt(prompt, { plugins, args: ['--allowedTools', 'Bash'] });
    expect(listOfferedSkills(body)).toEqual(['alias', 'word', 'zero']);
    expect(results[0]).toContain('denied');
  });
});

test('a plugin that is disabled by default runs its guard neither in Claude Code nor, converted or linked, in OpenCode 2', async () => {
  const marketplace = createTemporaryDirectory({
    '.claude-plugin/marketplace.json': {
      name: 'm',
      owner: { name: 'A' },
      plugins: ['off', 'on'].map((name) => ({ name, source: `./${name}` })),
    },
    'off/.claude-plugin/plugin.json': { name: 'off', defaultEnabled: false },
    'off/hooks/hooks.json': { hooks: createGuard('off-guard') },
    'on/.claude-plugin/plugin.json': { name: 'on' },
    'on/hooks/hooks.json': { hooks: createGuard('on-guard') },
  });
  const claude = await stopAfterTest(startClaude('claude'));
  const plugins = ['off', 'on'].map((name) => path.join(marketplace, name));
  const original = await claude.runPrompt(embedScript({ tool: 'Bash', input: { command: 'ls' } }), { plugins });
  expect([...new Set(original.results[0]?.match(/\w+-guard/g))]).toEqual(['on-guard']);

  const { project } = await createPortedProject([marketplace]);
  expect((await linkOpenCode({ project, folders: [plugins[0]!] })).linked).toBe(true);
  const openCode = await stopAfterTest(startOpenCode(2, { project }));
  const { results } = await openCode.runTurn({ text: embedScript(createStepBuilders(2).shell('ls')) });
  expect([...new Set(results[0]?.match(/\w+-guard/g))]).toEqual(['on-guard']);
});

test("Codex signs in with a ported server's OAuth client, callback port and scopes", async () => {
  const authorizationServer = createServer((request, response) => {
    const origin = `http://${request.headers.host}`;
    const isMetadata = request.url?.includes('oauth-authorization-server');
    response.writeHead(isMetadata ? 200 : request.url === '/mcp' ? 401 : 404, { 'content-type': 'application/json' });
    const endpoints = { authorization_endpoint: `${origin}/authorize`, token_endpoint: `${origin}/token` };
    response.end(
      JSON.stringify(isMetadata ? { issuer: `${origin}/mcp`, ...endpoints, response_types_supported: ['code'] } : {}),
    );
  }).listen(0, '127.0.0.1');
  onTestFinished(() => void authorizationServer.close());
  await once(authorizationServer, 'listening');
  const url = `http://127.0.0.1:${(authorizationServer.address() as AddressInfo).port}/mcp`;
  const oauth = { clientId: '1234.5678', callbackPort: 3118, scopes: 'rooms:read rooms:write' };
  const out = await convertFiles('codex', {
    '.claude-plugin/plugin.json': { name: 'chat' },
    '.mcp.json': { mcpServers: { rooms: { type: 'http', url, oauth } } },
  });
  const codex = await stopAfterTest(startCodex());
  await codex.installPlugins(out, 'chat@chat');
  const login = codex.spawn(['mcp', 'login', 'rooms']);
  const authorizationUrl = await login.waitFor('it printed the authorization URL', () => {
    const { stdout, stderr } = login.getOutput();
    return /http\S+\/authorize\?\S+(?=\s)/.exec(stdout + stderr)?.[0];
  });
  const parameters = new URL(authorizationUrl).searchParams;
  expect(parameters.get('client_id')).toBe(oauth.clientId);
  expect(new URL(parameters.get('redirect_uri')!).port).toBe('3118');
  expect(parameters.get('scope')).toBe(oauth.scopes);
});
