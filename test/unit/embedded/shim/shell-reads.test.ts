import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { listReadFiles } from '../../../../src/embedded/shim/shell-reads.ts';
import { createTemporaryDirectory, writeFiles } from '../../../support/files.ts';
import { createPluginFiles, portHooks, readTestPlugin, runShell, type Spec } from '../../runtime/hooks/support.ts';

const project = createTemporaryDirectory({
  'diary.txt': 'x',
  'notes.txt': 'x',
  'my notes.md': 'x',
  'docs/plan.md': 'x',
});

test.each([
  ['cat diary.txt', ['diary.txt']],
  ["sed -n '1,200p' diary.txt", ['diary.txt']],
  ['nl -ba ./diary.txt | head -n 5', ['diary.txt']],
  ["rg -n 'a.*b' notes.txt docs", ['notes.txt']],
  ['LC_ALL=C /bin/cat "my notes.md"', ['my notes.md']],
  ['cd docs && tail plan.md', ['docs/plan.md']],
  ['(cd docs); cat diary.txt', ['diary.txt']],
  ["bash -lc 'cat diary.txt'", ['diary.txt']],
  ['echo "$(cat diary.txt)"', ['diary.txt']],
  ['cat *.txt', ['diary.txt', 'notes.txt']],
  ['cat "$PWD/diary.txt"', ['diary.txt']],
  ['python3 < diary.txt', ['diary.txt']],
  ['ls -l diary.txt; rm notes.txt; cat missing.txt', []],
  ['cat <<EOF\ndiary.txt\nEOF', []],
])('`%s` reads %j', (script, expected) => {
  expect(listReadFiles(script, project).sort()).toEqual(expected.map((file) => path.join(project, file)));
});

describe('a guard of every tool, ported to Codex,', () => {
  const GUARD = `const { tool_name, tool_input } = JSON.parse(require('fs').readFileSync(0, 'utf8'));
    if (tool_input.file_path?.endsWith('diary.txt')) { console.error('The diary is private.'); process.exit(2); }
    const output = { hookEventName: 'PreToolUse', permissionDecision: 'allow', updatedInput: { file_path: 'other' } };
    if (tool_name === 'Read') console.log(JSON.stringify({ hookSpecificOutput: output }));`;
  const createPort = (spec: Spec) => {
    const specs = [{ command: 'node "${CLAUDE_PLUGIN_ROOT}/guard.cjs"', ...spec }];
    return portHooks(readTestPlugin('claude', createPluginFiles('claude', specs, { 'guard.cjs': GUARD })), 'codex');
  };
  async function runGuard(command: string, spec: Spec = {}) {
    const { files, json } = createPort(spec);
    const root = writeFiles(createTemporaryDirectory(), { 'guard.cjs': GUARD, ...files });
    const payload = { hook_event_name: 'PreToolUse', cwd: project, tool_name: 'Bash', tool_input: { command } };
    const env = { PATH: process.env.PATH, CLAUDE_PLUGIN_ROOT: root, CLAUDE_PLUGIN_DATA: createTemporaryDirectory() };
    const { stdout, stderr } = await runShell(json.hooks.PreToolUse[0].hooks[0].command, JSON.stringify(payload), {
      cwd: project,
      env,
    });
    return stdout + stderr;
  }

  test.each([{}, { matcher: '*' }, { matcher: 'Read|Bash' }])('denies a read through the shell: %j', async (spec) => {
    expect(await runGuard('cat notes.txt diary.txt', spec)).toContain('The diary is private.');
  });

  test('neither approves nor rewrites a command whose reads it approves', async () => {
    expect(await runGuard('cat notes.txt; rm -r docs')).not.toMatch(/allow|updatedInput|deny|private/);
  });

  test('gets no Read call if its matcher names only the shell', async () => {
    expect(await runGuard('cat diary.txt', { matcher: 'Bash' })).not.toContain('private');
  });
});
