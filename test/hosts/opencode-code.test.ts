// Runs ports of OpenCode's TypeScript on the tools and inputs that only the target hosts have.
import fs from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import type { ClaudeClient } from '../../src/formats/claude/driver-client.ts';
import { embedScript } from '../../src/testing/model/embedded-script.ts';
import { runPlugport } from '../support/cli.ts';
import { createTemporaryDirectory, type Files } from '../support/files.ts';
import { CLAUDE_HOSTS, startClaude, startCodex } from '../support/hosts.ts';

const FILES = { 'keys.txt': 'tok_abc', FREEZE: '', 'prod/x': '' };
const TOOL = 'export default { description: "A tool", args: {}, execute: () => "ran" }';
const GUARDED = {
  'agents/calm.md': '---\ndescription: Has no shell\nmode: subagent\npermission:\n  bash: deny\n---\nRest.',
  'plugins/guard.ts': `export const Guard = async ({ $ }) => ({
    "tool.execute.before": async ({ tool }, { args }) => {
      const stop = (why) => { throw new Error("GUARD " + why) };
      if (tool === "apply_patch" && args.patchText.includes("gen/")) stop("patch");
      if (tool !== "bash") return;
      if (args.command.includes("release") && (await $\`[[ -f FREEZE ]] &> /dev/null\`.nothrow()).exitCode === 0) stop("freeze");
      if (args.workdir?.endsWith("prod")) stop("workdir");
    },
  })`,
};
const REDACTING = {
  'plugins/redact.ts': `export const Redact = async () => ({
    "tool.execute.after": async (_input, output) => {
      output.output = output.output.replace(/tok_\\w+/g, "[hidden]");
      if (output.metadata.exit) output.output += " exit=" + output.metadata.exit;
    } })`,
};

/** Converts a project named `p` with `files` in its `.opencode` directory. */
function convertProject(files: Files, to: string, ...flags: string[]): string {
  const root = createTemporaryDirectory(
    Object.fromEntries(Object.entries(files).map(([file, text]) => [`p/.opencode/${file}`, text])),
  );
  const out = path.join(root, 'port');
  const { code, stdout, stderr } = runPlugport(['convert', path.join(root, 'p'), '--to', to, '-o', out, ...flags]);
  expect(code, stdout + stderr).toBe(0);
  return out;
}

const createCall = (tool: string, input: any = {}) => ({ tool, input });
const createSubstringMatchers = (...parts: string[]) => parts.map((part) => expect.stringContaining(part));

describe.each(CLAUDE_HOSTS)('in %s', (name) => {
  let host: ClaudeClient;
  beforeAll(async () => {
    host = await startClaude(name, { files: FILES });
  });
  afterAll(() => host.stop());

  const isClaude = name === 'claude';
  const args = isClaude ? ['--allowedTools', 'Bash,Grep,Monitor,Skill'] : ['--permission-mode', 'bypassPermissions'];
  const createDeferredCalls = (tool: string, params: object) =>
    isClaude
      ? [createCall('ToolSearch', { query: `select:${tool}` }), createCall(tool, params)]
      : [createCall('ToolSearch', { tool_names: [tool] }), createCall('DeferExecuteTool', { toolName: tool, params })];
  const createMonitorCalls = (command: string) =>
    createDeferredCalls('Monitor', { command, timeout_ms: 5000, ...(isClaude && { description: 'd' }) });
  const createAgentCall = (localName: string, prompt: string) =>
    createCall('Agent', { subagent_type: localName, description: 'd', prompt, run_in_background: false });
  const qualifyName = (localName: string) => (isClaude ? `p:${localName}` : localName);

  test('a hook redacts the output of each tool, or blocks the call', async () => {
    // Claude Code cannot hide the output of a command that fails, as this test shows.
    const plugin = convertProject(
      { ...REDACTING, 'tools/write.ts': TOOL },
      name,
      ...(isClaude ? ['--allow-unsafe'] : []),
    );
    const allowed = ['Bash', 'Read', 'Grep', 'Write', 'Monitor', 'DeferExecuteTool'];
    const session = await host.openSession({ plugins: [plugin], args: ['--allowedTools', ...allowed] });
    const hidden = await session.runTurn(
      embedScript(
        createCall('Read', { file_path: path.join(host.project, 'keys.txt') }),
        createCall('Grep', { pattern: 'tok', output_mode: 'content' }),
        createCall('Bash', { command: 'cat keys.txt; exit 3' }),
        createCall('Bash', { command: 'cat keys.txt', run_in_background: true }),
        createCall('Write', { file_path: path.join(host.project, 'own'), content: '' }),
        ...createMonitorCalls('cat keys.txt'),
      ),
    );
    const failed = isClaude ? 'Exit code 3\ntok_abc' : 'Exit code 3\n[hidden] exit=3';
    expect(hidden.results).toEqual(createSubstringMatchers('[hidden]', '[hidden]', failed, 'hook', 'hook', '', 'hook'));
    await session.close();
  });

  test('a guard and an agent limit on the shell apply to Monitor', async () => {
    const { results } = await host.runPrompt(
      embedScript(
        ...createMonitorCalls('touch release'),
        createAgentCall(qualifyName('calm'), embedScript(...createMonitorCalls('touch by-agent'))),
      ),
      { plugins: [convertProject(GUARDED, name)], args },
    );
    expect(results).toEqual(createSubstringMatchers('', 'GUARD freeze', 'done'));
    expect(fs.readdirSync(host.project).filter((file) => /release|by-agent/.test(file))).toEqual([]);
  });

  if (!isClaude) return;
  test('a tool that overrides the shell disables it', async () => {
    const plugins = [convertProject({ 'tools/bash.ts': TOOL }, name)];
    const { results } = await host.runPrompt(
      embedScript(createCall('Bash', { command: 'touch own' }), ...createMonitorCalls('touch own')),
      {
        plugins,
        args,
      },
    );
    expect(results).toEqual(createSubstringMatchers('hook', '', 'hook'));
    expect(fs.existsSync(path.join(host.project, 'own'))).toBe(false);
  });
});

test("in Codex a guard receives a patch and a command's working directory", async () => {
  const host = await startCodex({ files: FILES });
  onTestFinished(() => host.stop());
  const { 'plugins/guard.ts': guard } = GUARDED;
  await host.installPlugins(convertProject({ ...REDACTING, 'plugins/guard.ts': guard }, 'codex'), 'p@p');
  await host.approveHooks();
  const start = host.model.requests.length;
  const steps = embedScript(
    createCall('apply_patch', '*** Begin Patch\n*** Add File: gen/a\n+x\n*** End Patch'),
    createCall('exec_command', { cmd: 'rm x', workdir: 'prod' }),
    createCall('exec_command', { cmd: 'touch release', workdir: 'prod' }),
    createCall('exec_command', { cmd: 'cat keys.txt; exit 3' }),
  );
  await host.runCli(['exec', '--dangerously-bypass-approvals-and-sandbox', steps]);
  expect(host.model.getTraffic(start).results).toEqual(
    createSubstringMatchers('GUARD patch', 'GUARD workdir', 'GUARD freeze', '[hidden]'),
  );
});
