// Compares the host definitions with the lists that the pinned hosts ship. After an upgrade, a failure names what is new.
import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { HOOK_KEYS } from '../../src/formats/code/hook-keys.ts';
import { splitWords } from '../../src/formats/dialect.ts';
import { getKeyEffect } from '../../src/formats/key-tables.ts';
import { copilotDriver } from '../../src/formats/copilot/driver.ts';
import { formatEventName } from '../../src/formats/event-names.ts';
import { HOSTS } from '../../src/formats/registry.ts';
import type { KeyScope } from '../../src/formats/keys.ts';
import type { Format } from '../../src/ir/types.ts';
import { createTemporaryDirectory } from '../support/files.ts';
import { createPinnedEnvironment, startClaude, startCodex } from '../support/hosts.ts';

const readPackageFile = (file: string) =>
  fs.readFileSync(path.join(import.meta.dirname, 'programs/node_modules', file), 'utf8');

/** Returns the text from `start` up to the next `end`. */
function sliceText(text: string, start: string, end: string) {
  const index = text.indexOf(start);
  expect(index, start).not.toBe(-1);
  return text.slice(index, text.indexOf(end, index));
}

/** `omitted` are the host's names that the definition leaves out on purpose. */
function expectSameNames(hostNames: Iterable<string> | null, defined: readonly string[], omitted = '') {
  expect([...new Set(hostNames)].sort()).toEqual([...defined, ...(omitted ? splitWords(omitted) : [])].sort());
}

const expectEvents = (format: Format, hostNames: Iterable<string> | null, omitted?: string) =>
  expectSameNames(
    hostNames,
    HOSTS[format].dialect.events.map((event) => formatEventName(event, HOSTS[format].dialect)),
    omitted,
  );

/** Returns the first script in `directory` that contains `text`. The names of a bundle's chunks change with each release. */
function readChunk(directory: string, text: string) {
  const names = fs.readdirSync(path.join(import.meta.dirname, 'programs/node_modules', directory));
  const scripts = names.filter((name) => name.endsWith('.js')).values();
  return scripts.map((name) => readPackageFile(`${directory}/${name}`)).find((script) => script.includes(text)) ?? '';
}

const listUnknownKeys = (format: Format, scope: KeyScope, keys: Iterable<string> | null) =>
  [...new Set(keys)].filter(
    (key) => !['active', 'restriction', 'descriptive'].includes(getKeyEffect({ format, key, value: true }, scope)),
  );

test('`claude doctor` lists the defined events', async () => {
  const claude = await startClaude('claude');
  onTestFinished(() => claude.stop());
  claude.writeFiles({ '.claude/settings.json': { hooks: { ControlEvent: [] } } });
  const { stdout, stderr } = await claude.runCli(['doctor']);
  expectEvents(
    'claude',
    sliceText(`${stdout}${stderr}\n`, 'Valid events: ', '\n').slice('Valid events: '.length).match(/\w+/g),
  );
});

test("CodeBuddy's bundle has the defined events and hook keys", () => {
  const bundle = readPackageFile('@tencent-ai/codebuddy-code/dist/codebuddy-headless.js');
  const events = sliceText(bundle, '.PRE_TOOL_USE="PreToolUse"', '}').match(/(?<==")\w+/g);
  expectEvents('codebuddy', events);

  const schemaStart = bundle.lastIndexOf('{timeout:', bundle.search(/asyncRewake:\w+\.z\./));
  const schema = sliceText(bundle.slice(schemaStart), '{timeout:', 'discriminatedUnion');
  const keys = schema.match(/\w+(?=:\w+\.z\.)/g)!;
  const isIgnored = (key: string) => getKeyEffect({ format: 'codebuddy', key, value: true }, 'hook') === 'ignored';
  const [modelled, internal] = ['type command prompt model url headers', 'pluginRoot pluginData pluginOptions'];
  expectSameNames(keys.filter(isIgnored), ['asyncRewake'], `${modelled} ${internal}`);
  // The schema accepts it and the executor is passed it, but nothing reads it.
  expect(bundle.match(/\.asyncRewake\b/g)).toHaveLength(1);
});

test("Codex's protocol schema has the defined events and hook keys", async () => {
  const codex = await startCodex();
  onTestFinished(() => codex.stop());
  const out = createTemporaryDirectory();
  await codex.getCliOutput(['app-server', 'generate-json-schema', '--out', out]);
  const { definitions } = JSON.parse(fs.readFileSync(`${out}/codex_app_server_protocol.v2.schemas.json`, 'utf8'));
  const events = definitions.HookEventName.enum.map((name: string) => name[0]!.toUpperCase() + name.slice(1));
  expectEvents('codex', events, 'PreModelRequest PostModelRequest');
  const keys = definitions.ConfiguredHookHandler.oneOf.flatMap(({ properties }: any) => Object.keys(properties));
  const isIgnored = (key: string) => getKeyEffect({ format: 'codex', key, value: true }, 'hook') === 'ignored';
  // `timeoutSec` is the protocol's name for `timeout`.
  expectSameNames(keys.filter(isIgnored), [], 'type command server tool input timeoutSec');
});

test("OpenCode 1's type declarations have the defined hooks and agent keys", () => {
  const listMembers = (file: string, start: string) =>
    sliceText(readPackageFile(file), start, '\n}').match(/(?<=^ {4}"?)[\w.]+/gm);
  expectSameNames(
    listMembers('@opencode-ai/plugin/dist/index.d.ts', 'export interface Hooks'),
    Object.keys(HOOK_KEYS).filter((key) => !key.includes(':')),
    // The reader reports each of these as unsupported, except for `event` and `tool`, which it reads by their members.
    `event tool config auth provider chat.params chat.headers permission.ask command.execute.before shell.env
    tool.definition experimental.chat.messages.transform experimental.provider.small_model
    experimental.compaction.autocontinue experimental.text.complete`,
  );
  const agentKeys = listMembers('@opencode-ai/sdk/dist/v2/gen/types.gen.d.ts', 'export type AgentConfig = ')!;
  expect(agentKeys.filter((key) => !HOSTS.opencode.dialect.fields.agent.includes(key))).toEqual(['prompt']);
});

test("OpenCode 2's type declarations and configuration schema have the defined hooks and keys", () => {
  const hooks = ['Session', 'Tool', 'Permission', 'Shell'].flatMap((name) => {
    const domain = name.toLowerCase();
    const declarations = readPackageFile(`@opencode/plugin/dist/promise/${domain}.d.ts`);
    const members = sliceText(declarations, `interface ${name}Hooks`, '\n}').match(/(?<=^ {4}readonly "?)[\w.]+/gm)!;
    return members.map((member) => `${domain}:${member}`);
  });
  expectSameNames(
    hooks,
    Object.keys(HOOK_KEYS).filter((key) => /^(?!event)\w+:/.test(key)),
    // The reader reports each of these as unsupported.
    `shell:create.before session:fork session:compaction session:generate session:title session:retry
    session:model.request session:http.request session:http.response session:experimental.model.resolve
    session:experimental.ws.handshake session:experimental.ws.send session:experimental.ws.receive
    session:experimental.step session:experimental.idle`,
  );

  const readSchema = (file: string) => readPackageFile(`@opencode/schema/dist/${file}.js`);
  const listKeys = (file: string, name: string) =>
    sliceText(readSchema(file), `class ${name} `, '\n}').match(/(?<=^ {4})[\w$]+(?=:)/gm)!;
  // Besides the dialect's fields, the readers take the keys in the last argument.
  expectSameNames(listUnknownKeys('opencode', 'agent', listKeys('config/agent', 'Info')), [], 'system');
  expectSameNames(listUnknownKeys('opencode', 'command', listKeys('config/command', 'Info')), [], 'template');
  expectSameNames(
    listUnknownKeys('opencode', 'mcp', [...listKeys('mcp', 'LocalConfig'), ...listKeys('mcp', 'RemoteConfig')]),
    [],
    'type command cwd environment url headers oauth disabled timeout',
  );
  expectSameNames(listKeys('config/lsp', 'Server'), splitWords('command extensions disabled env initialization'));
  expectSameNames(
    listKeys('config', 'Info'),
    splitWords('$schema agents commands skills plugins mcp lsp permissions policies experimental'),
    // Settings, which are reported and stay in the project.
    `shell model default_agent update share enterprise username timezone automations snapshots watcher formatter media
    generate tool_output compaction instructions references websearch worktree warming providers identities`,
  );
  expectSameNames(
    sliceText(readSchema('config/policy'), 'const Action', ']').match(/(?<=^ {4}")[\w.]+/gm),
    splitWords('tool.use mcp.use skill.use integration.use'),
    `plugin.use provider.use websearch.use integration.connect experimental.tool.auto experimental.permission.save
    experimental.server.pair`,
  );
});

test("Gemini CLI's bundle has the defined events and agent keys", () => {
  const bundle = readChunk('@google/gemini-cli/bundle', 'var localAgentSchema');
  expectEvents('gemini', sliceText(bundle, '["BeforeTool"] = ', '})').match(/(?<= = ")\w+/g));
  const agentKeys = sliceText(bundle, 'var localAgentSchema', '\n})').match(/(?<=^ {2})\w+(?=:)/gm)!;
  expect(agentKeys).toContain('name');
  expect(listUnknownKeys('gemini', 'agent', agentKeys)).toEqual([]);
});

test("Qwen Code's bundle has the defined events", () => {
  const start = '.PreToolUse="PreToolUse"';
  expectEvents('qwen', sliceText(readChunk('@qwen-code/qwen-code/chunks', start), start, ')').match(/(?<==")\w+/g));
});

test("Copilot CLI's API schema has the defined events and server keys", async () => {
  const copilot = await createPinnedEnvironment(copilotDriver, 'copilot');
  onTestFinished(() => copilot.stop());
  // The program unpacks the schema with its code.
  await copilot.getCliOutput(['--help']);
  const [file] = fs.globSync(
    `${copilot.env.COPILOT_PKG_CACHE_HOME}/pkg/*/${HOSTS.copilot.knownKeys.version}/schemas/api.schema.json`,
  );
  const { definitions } = JSON.parse(fs.readFileSync(file!, 'utf8'));
  expectEvents('copilot', definitions.HookType.enum, 'postResult prePRDescription');
  const keys = ['Stdio', 'Http'].flatMap((type) => Object.keys(definitions[`McpServerConfig${type}`].properties));
  // The host itself sets those in `internal`.
  const internal =
    'source sourcePlugin sourcePluginVersion sourcePluginSpec sourcePath configWarnings isDefaultServer safeForTelemetry';
  expectSameNames(listUnknownKeys('copilot', 'mcp', keys), [], `type command args env url ${internal}`);
});
