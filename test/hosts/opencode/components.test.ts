import fs from 'node:fs';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import path from 'node:path';
import { text as readText } from 'node:stream/consumers';
import { afterAll, describe, expect, test } from 'vitest';
import { convert } from '../../../src/convert/convert.ts';
import { waitUntil } from '../../../src/testing/environment/wait-until.ts';
import { embedScript } from '../../../src/testing/model/embedded-script.ts';
import { getCaseInput, createTemporaryDirectory } from '../../support/files.ts';
import { OPENCODE_VERSIONS } from '../../support/hosts.ts';
import { addFrontmatter, createPortedProject, createStepBuilders, useOpenCode } from './ported.ts';

const LANGUAGE_SERVER = String.raw`
const send = (message) => {
  const body = JSON.stringify({ jsonrpc: '2.0', ...message });
  process.stdout.write('Content-Length: ' + Buffer.byteLength(body) + '\r\n\r\n' + body);
};
let rest = '';
process.stdin.on('data', (chunk) => {
  rest += chunk;
  for (let head; (head = /^Content-Length: (\d+)\r\n\r\n/.exec(rest)) && rest.length >= head[0].length + +head[1]; ) {
    const { id, method, params } = JSON.parse(rest.substr(head[0].length, +head[1]));
    rest = rest.slice(head[0].length + +head[1]);
    if (method === 'initialize') send({ id, result: { capabilities: {} } });
    if (method === 'textDocument/hover') send({ id, result: { contents: 'hover at ' + params.position.line } });
    const { uri, text, languageId } = params?.textDocument ?? {};
    const diagnostics = [{ message: languageId + ' dislikes ' + text + ' →', range: { start: { line: 0, character: 2 } } }];
    if (method === 'textDocument/didOpen') send({ method: 'textDocument/publishDiagnostics', params: { uri, diagnostics } });
  }
});`;

const GUARD = `hooks:
  PreToolUse:
    - matcher: Bash
      hooks: [{ type: command, command: "echo HEADER-GUARD >&2; exit 2" }]`;

/** OpenCode interpolates `{env:}` and `{file:}` in its configuration. */
const LITERAL_TEXT = '{env:HOME} {file:./absent} $(echo a) 日本語';

const KIT = {
  '.claude-plugin/plugin.json': {
    name: 'kit',
    userConfig: {
      tone: { type: 'string', title: 'Tone', description: 'How to sound.', default: 'calm' },
      size: { type: 'string', title: 'Size', description: 'How much.', default: 'small' },
    },
  },
  'commands/plain.md': addFrontmatter('description: Plain one.\nargument-hint: <word>', 'Plain [$ARGUMENTS]'),
  'commands/args.md': addFrontmatter(`description: "${LITERAL_TEXT}"`, '${user_config.tone} ${user_config.size}'),
  'commands/blocks.md': addFrontmatter(
    'description: Blocks.\nallowed-tools: Bash(echo:*)',
    'A !`echo ran $0` B !`touch uncovered` C !`echo forbidden` D @notes.txt E @.env',
  ),
  'commands/session.md': addFrontmatter(
    'description: Session.\nallowed-tools: Bash',
    '!`echo $CLAUDE_CODE_SESSION_ID` $ARGUMENTS',
  ),
  'commands/checked.md': addFrontmatter(
    'description: Checked.\nallowed-tools: Bash',
    '!`test -f none && echo ok` Deploy.',
  ),
  'commands/touch.md': addFrontmatter('description: Touches.\nallowed-tools: Bash(touch:*)', '!`touch $0`'),
  'commands/show.md': addFrontmatter('description: Shows.\nallowed-tools: Bash', '!`cat ../open/a` !`cat ../fenced/a`'),
  'commands/quick.md': addFrontmatter('description: Quick.\nmodel: haiku', 'Be quick.'),
  'commands/approved.md': addFrontmatter(
    'description: Approved.\nallowed-tools: Bash(echo gated:*), Bash(touch:*)',
    '$ARGUMENTS',
  ),
  'commands/careful.md': addFrontmatter('description: Careful.\ndisallowed-tools: Write', '$ARGUMENTS'),
  'skills/static/SKILL.md': addFrontmatter(
    'name: other-name\ndescription: "Static: \\"skill\\""',
    'Costs $5.00 [$ARGUMENTS]',
  ),
  'skills/manual/SKILL.md': addFrontmatter('description: USER-SKILL\ndisable-model-invocation: true', 'MANUAL-BODY'),
  'skills/lore/SKILL.md': addFrontmatter('description: MODEL-SKILL\nuser-invocable: false', 'LORE-BODY'),
  'skills/forked/SKILL.md': addFrontmatter(
    'description: Forked.\ncontext: fork\nagent: kit:rooted',
    'FORK-BODY $ARGUMENTS',
  ),
  'skills/guarded/SKILL.md': addFrontmatter(`description: Guarded.\n${GUARD}`, '$ARGUMENTS'),
  'agents/rooted.md': addFrontmatter(
    'name: rooted\ndescription: Rooted.\ntools: Read\nskills: lore',
    'ROOT=${CLAUDE_PLUGIN_ROOT}',
  ),
  'agents/picky.md': addFrontmatter(
    'name: picky\ndescription: Picky.\ntools: Bash(echo:*), Write, mcp__plugin_kit_shelf__peek',
    'Be picky.',
  ),
  'agents/keeper.md': addFrontmatter('name: keeper\ndescription: Keeps.\ntools: Grep\nmemory: project', 'Keep notes.'),
  'agents/lead.md': addFrontmatter('name: lead\ndescription: Leads.\ntools: Agent', 'Delegate.'),
  'agents/brief.md': addFrontmatter('name: brief\ndescription: Brief.\nmaxTurns: 2', 'Be brief.'),
  'agents/mapped.md': addFrontmatter('name: mapped\ndescription: Mapped.\nmodel: haiku', 'Be mapped.'),
  'output-styles/terse.md': addFrontmatter('description: Terse.', 'TERSE-STYLE'),
  'output-styles/always.md': addFrontmatter('description: Always.\nforce-for-plugin: true', 'FORCED-STYLE'),
  'bin/kit-tool': '#!/bin/sh\necho from-bin\n',
  'server.mjs': fs.readFileSync(path.join(getCaseInput('flat-mcp-with-variables'), 'server.mjs'), 'utf8'),
  '.mcp.json': {
    shelf: { command: 'node', args: ['${CLAUDE_PLUGIN_ROOT}/server.mjs'], timeout: 20_000 },
    later: { type: 'http', url: '' },
    far: { type: 'http', url: 'http://127.0.0.1:${FAR_PORT}/mcp', headers: { 'x-tone': '${user_config.tone}' } },
  },
  'language-server.js': LANGUAGE_SERVER,
  '.lsp.json': {
    toy: {
      command: 'node',
      args: ['${CLAUDE_PLUGIN_ROOT}/language-server.js'],
      extensionToLanguage: { '.toy': 'toy' },
    },
  },
};
const PROSE = {
  '.claude-plugin/plugin.json': { name: 'prose' },
  'skills/guide/SKILL.md': addFrontmatter('description: Guide.', 'See references/more.md'),
  'skills/guide/references/more.md': 'MORE',
};

const LONG_TOOLS = ['open', 'shut'].map((verb) => `${verb}_${'long_'.repeat(11)}name`);

/** A remote MCP server whose tools return a request header. */
async function handleMcpRequest(request: IncomingMessage, response: ServerResponse) {
  const { id, method, params } = JSON.parse((await readText(request)) || '{}');
  if (id === undefined) return void response.writeHead(request.method === 'POST' ? 202 : 405).end();
  const results: Record<string, object> = {
    initialize: {
      protocolVersion: params?.protocolVersion,
      capabilities: { tools: {} },
      serverInfo: { name: 'far', version: '1' },
    },
    'tools/list': { tools: ['tone', ...LONG_TOOLS].map((name) => ({ name, inputSchema: { type: 'object' } })) },
    'tools/call': { content: [{ type: 'text', text: request.headers['x-tone'] }] },
  };
  response
    .setHeader('content-type', 'application/json')
    .end(JSON.stringify({ jsonrpc: '2.0', id, result: results[method] ?? {} }));
}
const far = createServer((request, response) => void handleMcpRequest(request, response)).listen(0, '127.0.0.1');
afterAll(() => void far.close());

const SCOUT = {
  '.claude-plugin/plugin.json': { name: 'scout' },
  'hooks/hooks.json': {
    hooks: {
      PreToolUse: [
        {
          matcher: `mcp__plugin_kit_far__${LONG_TOOLS[1]}`,
          hooks: [{ type: 'command', command: 'echo LONG-GUARD >&2; exit 2' }],
        },
      ],
    },
  },
  'agents/web.md': addFrontmatter('name: web\ndescription: Searches.\ntools: WebSearch', 'Search.'),
};
const PERSONAL = {
  '.claude/skills/tidy/SKILL.md': addFrontmatter('name: tidy\ndescription: Tidies <a> & "b" TWICE.', 'Tidy.'),
};
const searchRequests: string[] = [];
const search = createServer((request, response) => {
  void readText(request).then((body) => {
    searchRequests.push(body);
    response.end(`event: message\ndata: ${JSON.stringify({ result: { content: [{ text: 'SEARCH_RESULT' }] } })}\n\n`);
  });
}).listen(0, '127.0.0.1');
afterAll(() => void search.close());

describe.each(OPENCODE_VERSIONS)('components in OpenCode %i', (version) => {
  const { shell, write, read, skill, agent } = createStepBuilders(version);
  const host = useOpenCode(version, async () => ({
    project: (await createPortedProject([KIT, PROSE, SCOUT, PERSONAL], { models: { haiku: 'mock/m2' } })).project,
    env: {
      PLUGPORT_OPTION_KIT_SIZE: 'large',
      FAR_PORT: `${(far.address() as AddressInfo).port}`,
      PLUGPORT_WEB_SEARCH_URL: `http://127.0.0.1:${(search.address() as AddressInfo).port}`,
    },
    files: {
      'opencode.json': {
        permission: {
          bash: { 'echo gated*': 'ask', 'echo forbidden*': 'deny', 'touch *outside': 'ask', 'touch .git*': 'ask' },
          external_directory: { '*/fenced/*': 'deny' },
        },
        experimental: { subagent_depth: 2 },
      },
      '.opencode/skills/guide/SKILL.md': addFrontmatter('name: guide\ndescription: Mine.', 'USERS-GUIDE'),
      ...PERSONAL,
      '.claude/skills/other/SKILL.md': addFrontmatter('name: other\ndescription: NOT-PORTED', 'Other.'),
      'notes.txt': 'NOTES',
      '.env': 'SECRET',
    },
  }));
  const hasFile = (file: string) => fs.existsSync(path.join(host.project, file));
  const runCommand = async (command: string, args = '') => (await host.runTurn({ command, args })).user.join('\n');
  const runInSubagent = async (name: string, ...steps: Parameters<typeof embedScript>) =>
    (await host.runTurn({ text: embedScript(agent(name, embedScript(...steps))) })).requests.at(-2)!;

  test.runIf(version === 1)('only an agent that lists WebSearch can search, and only with consent', async () => {
    const text = embedScript(agent('scout/web', embedScript({ tool: 'exa_web_search', input: { query: 'tides' } })));
    const refused = await host.runTurn({ text, replyMessage: 'No.' });
    expect(refused.permissionRequests).toHaveLength(1);
    expect(refused.tools).not.toContain('exa_web_search');
    expect(searchRequests).toEqual([]);
    const { requests } = await host.runTurn({ text, reply: 'once' });
    expect(requests.at(-2)).toMatchObject({ tools: ['exa_web_search'], results: ['SEARCH_RESULT'] });
    expect(searchRequests).toEqual([expect.stringContaining('"query":"tides"')]);
  });

  test('a variable sets an option, and the API lists second names and descriptions verbatim', async () => {
    expect(await runCommand('kit/args')).toBe('calm large');
    expect(await runCommand('kit.other-name')).toContain('Costs $5.00 []');
    const described = Object.fromEntries(
      (await host.listResources('command')).map((one: any) => [one.name, one.description]),
    );
    expect(described).toMatchObject({
      'kit.static': 'Static: "skill"',
      'kit/plain': 'Plain one. <word>',
      'kit/args': LITERAL_TEXT,
    });
  });

  test("a shell block runs only if the source allows it and the user's rules do not deny it", async () => {
    const text = await runCommand('kit/blocks', '"x; touch injected"');
    expect(text).toContain('A ran x; touch injected B (run this');
    expect(text).toContain('`echo forbidden`');
    expect(text).toContain('NOTES');
    expect(text).not.toContain('SECRET');
    expect(['uncovered', 'injected'].map(hasFile)).toEqual([false, false]);
  });

  test("a shell block and the model's shell get the session ID, and a failing block aborts its command", async () => {
    const args = embedScript(shell('echo $CLAUDE_CODE_SESSION_ID'));
    const { session, user, results } = await host.runTurn({ command: 'kit/session', args });
    expect([user[0], results[0].trim()]).toEqual([`${session} ${args}`, session]);
    expect((await host.runTurn({ command: 'kit/checked' })).requests).toEqual([]);
    expect((await host.runTurn({ text: embedScript(skill('kit/checked')) })).results[0]).toMatch(
      /^kit\/checked was not run/,
    );
  });

  test('a file that the user mentions in the arguments is included, unless their rules ask first', async () => {
    expect(await runCommand('kit/plain', '@notes.txt @.env')).toMatch(/^(?![^]*SECRET)[^]*NOTES/);
  });

  test('the model can call a skill or an agent by its source host name, with the same restrictions', async () => {
    const { results, requests } = await host.runTurn({
      text: embedScript(skill('kit:lore'), skill('kit:manual'), agent('kit:rooted', 'Go.')),
    });
    expect(results.slice(0, 2)).toEqual([
      expect.stringContaining('LORE-BODY'),
      expect.stringContaining('Only the user'),
    ]);
    expect(requests.at(-2)!.tools).toEqual(['read']);
  });

  test('the model can call a skill by its unqualified name, unless a user skill has that name', async () => {
    const { results } = await host.runTurn({
      text: embedScript(...['other-name', '/kit:lore', 'manual', 'guide'].map((name) => skill(name))),
    });
    expect(results).toEqual(
      ['Costs $5.00', 'LORE-BODY', 'Only the user', 'USERS-GUIDE'].map((text) => expect.stringContaining(text)),
    );
  });

  test("CLAUDECODE is set for a plugin's commands, and not for the user's other commands", async () => {
    const show = shell('echo "[$CLAUDECODE]"');
    const { results } = await host.runTurn({
      text: embedScript(show, shell('kit-tool; echo "[$CLAUDECODE]"'), skill('kit.lore'), show),
    });
    expect([0, 1, 3].map((index) => /\[.*\]/.exec(results[index])![0])).toEqual(['[]', '[1]', '[1]']);
  });

  test('an agent delegates if the user allows nested subagents', async () => {
    const { requests } = await host.runTurn({
      text: embedScript(agent('kit/lead', embedScript(agent('kit/mapped', 'Go.')))),
    });
    expect(requests.some(({ system }) => system.includes('Be mapped.'))).toBe(true);
  });

  test('an agent stops at its turn limit', async () => {
    const files = ['turn-1', 'turn-2', 'turn-3', 'turn-4', 'turn-5'];
    await runInSubagent('kit/brief', ...files.map((file) => write(file)));
    expect(files.filter(hasFile)).toHaveLength(2);
  });

  test("a command's model applies only to its turn", async () => {
    const { session, model } = await host.runTurn({ command: 'kit/quick' });
    expect([model, (await host.runTurn({ session, text: 'next' })).model]).toEqual(['m2', 'm']);
  });

  test('the base directory of a native skill has its files', async () => {
    const { results } = await host.runTurn({ text: embedScript(skill('prose.guide')) });
    const directory = /Base directory for this skill: (.*)/.exec(results[0])![1];
    expect(fs.readFileSync(path.join(directory, 'references/more.md'), 'utf8')).toBe('MORE');
  });

  test('the API starts no turn for a model-only skill', async () => {
    expect((await host.runTurn({ command: 'kit.lore' })).requests).toEqual([]);
  });

  test("a command's tool rules apply only to its turn", async () => {
    const approved = await host.runTurn({
      command: 'kit/approved',
      args: embedScript(shell('echo gated')),
      reply: 'none',
    });
    expect(approved.results[0].trim()).toBe('gated');
    expect(
      (await host.runTurn({ session: approved.session, text: embedScript(shell('echo gated')) })).permissionRequests,
    ).toHaveLength(1);
    expect(
      (await host.runTurn({ text: embedScript(skill('kit/approved'), shell('echo gated')) })).permissionRequests,
    ).toHaveLength(1);
    const careful = await host.runTurn({ command: 'kit/careful', args: embedScript(write('careful.txt')) });
    expect([careful.tools.includes('write'), careful.tools.includes('edit'), hasFile('careful.txt')]).toEqual([
      false,
      true,
      false,
    ]);
    await host.runTurn({ session: careful.session, text: embedScript(write('careful.txt')) });
    expect(hasFile('careful.txt')).toBe(true);
  });

  test('`allowed-tools` approves no path outside the project and no change to .git, as in the source host', async () => {
    for (const file of ['../outside', '.git/planted']) {
      const { permissionRequests } = await host.runTurn({
        command: 'kit/approved',
        args: embedScript(shell(`touch ${file}`)),
      });
      expect(await runCommand('kit/touch', file)).toContain('(run this shell command first');
      expect([permissionRequests.length, hasFile(file)]).toEqual([1, false]);
    }
  });

  test('a block with unrestricted shell access cannot access a directory that the user denies', async () => {
    host.writeFiles({ '../fenced/a': 'FENCED', '../open/a': 'OPEN' });
    expect(await runCommand('kit/show')).toMatch(/^OPEN \(run this shell command first/);
  });

  test('a forked skill that the user invokes runs in its agent', async () => {
    const { requests, text } = await host.runTurn({
      command: 'kit.forked',
      args: embedScript({ text: 'FORK-ANSWER' }),
    });
    const forked = requests.find(({ user }) => user.join().includes('FORK-BODY'))!;
    expect(forked.system).toContain(`ROOT=${path.join(host.project, '.opencode/plugport/kit/root')}`);
    expect(forked.system).toContain('LORE-BODY');
    expect(forked.tools).toEqual(['read']);
    expect(text).toContain('FORK-ANSWER');
  });

  test('the frontmatter hooks of a skill that the user invokes apply to no other session', async () => {
    expect((await host.runTurn({ command: 'kit.guarded', args: embedScript(shell('echo hi')) })).results[0]).toContain(
      'HEADER-GUARD',
    );
    expect((await host.runTurn({ text: embedScript(shell('kit-tool')) })).results[0].trim()).toBe('from-bin');
  });

  test("an agent's tool list applies to patterns and MCP tools, and never overrides the user's deny rule", async () => {
    const { tools, results } = await runInSubagent(
      'kit/picky',
      ...['echo fine', 'echo a > b', 'touch c', 'echo forbidden'].map(shell),
    );
    expect(tools.sort()).toEqual([shell('').tool, 'kit_shelf_peek', 'write'].sort());
    expect(results.map((text) => /^(?:fine|forbidden)\s*$/.test(text))).toEqual([true, false, false, false]);
    expect(['b', 'c'].map(hasFile)).toEqual([false, false]);
  });

  test('an agent can write only its memory, and a mapped model is used', async () => {
    await runInSubagent(
      'kit/keeper',
      write('.claude/agent-memory/kit-keeper/MEMORY.md', 'REMEMBERED'),
      write('elsewhere.txt'),
    );
    expect(hasFile('elsewhere.txt')).toBe(false);
    expect((await runInSubagent('kit/keeper')).system).toContain('REMEMBERED');
    expect((await runInSubagent('kit/mapped')).model).toBe('m2');
  });

  test('a ported skill is offered without its original, which OpenCode also loads', async () => {
    const { text } = await host.runTurn({ text: 'Hello' });
    expect(text.match(/<name>\S*tidy<|NOT-PORTED/g)?.sort(), text).toEqual(['<name>input.tidy<', 'NOT-PORTED']);
  });

  test.runIf(version === 2)('a tool name is shortened to 64 characters, and a guard gets the full name', async () => {
    const { tools } = await host.runTurn({ text: 'Hello' });
    const shortNames = tools.filter((name) => name.endsWith('long_name'));
    expect(shortNames.map(({ length }) => length)).toEqual([64, 64]);
    const { results } = await host.runTurn({ text: embedScript(...shortNames.map((tool) => ({ tool, input: {} }))) });
    expect(results).toEqual(['calm', expect.stringContaining('LONG-GUARD')]);
  });

  test('a remote server gets its headers, and one without a URL is only listed', async () => {
    expect((await host.runTurn({ text: embedScript({ tool: 'kit_far_tone', input: {} }) })).results).toEqual(['calm']);
    expect(await host.listNames('mcp')).toContain('kit_later');
  });

  test('an output style is selected like an agent, or is always enabled', async () => {
    expect((await host.runTurn({ text: 'hi', agent: 'kit.terse' })).system).toMatch(/TERSE-STYLE[^]*FORCED-STYLE/);
    expect((await host.runTurn({ text: 'hi' })).system).toMatch(/^(?![^]*TERSE-STYLE)[^]*FORCED-STYLE/);
  });

  test('a language server reports diagnostics for an edit and responds to queries', async () => {
    const hover = { tool: 'lsp', input: { operation: 'hover', filePath: 'a.toy', line: 3, character: 1 } };
    const { results } = await host.runTurn({ text: embedScript(write('a.toy', 'this'), hover, read('a.toy')) });
    expect(results[0]).toContain('error at 1:3: toy dislikes this →');
    expect(results[1]).toContain('hover at 2');
  });

  test('an edited file and an added plugin take effect', async () => {
    host.writeFiles({ '.opencode/commands/kit/plain.md': addFrontmatter('description: Edited.', 'Edited [$1]') });
    const late = createTemporaryDirectory({
      '.claude-plugin/plugin.json': { name: 'late' },
      'settings.json': { agent: 'chief' },
      'agents/chief.md': addFrontmatter('name: chief\ndescription: Leads.\ntools: Grep', 'CHIEF'),
    });
    await convert(late, { to: 'opencode', out: host.project });
    if (version === 1) await host.stopServer();
    await waitUntil('the new agent', async () => (await host.listNames('agent')).includes('late/chief'));
    const { user, system, tools } = await host.runTurn({ command: 'kit/plain', args: 'x' });
    expect([user, tools]).toEqual([['Edited [x]'], ['grep']]);
    expect(system).toContain('CHIEF');
  });
});
