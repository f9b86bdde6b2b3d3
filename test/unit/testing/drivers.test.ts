import { expect, onTestFinished, test, vi } from 'vitest';
import * as claude from '../../../src/formats/claude/driver.ts';
import * as codex from '../../../src/formats/codex/driver.ts';
import { HOSTS } from '../../../src/formats/registry.ts';
import { createEnvironment } from '../../../src/testing/environment/environment.ts';
import { listDrivableFormats } from '../../../src/testing/find-hosts.ts';

test.each(listDrivableFormats())(
  "the driver of %s names no directory of the user but plugport's cache",
  async (format) => {
    onTestFinished(() => void vi.unstubAllEnvs());
    for (const name of ['HOME', 'XDG_CACHE_HOME', 'COPILOT_PKG_CACHE_HOME']) vi.stubEnv(name, `/user/${name}`);
    const environment = await createEnvironment(await HOSTS[format].loadDriver!(), { command: ['true'] });
    await environment.stop();
    const userPaths = Object.values(environment.env).filter((value) => value.startsWith('/user/'));
    expect(userPaths).toEqual(format === 'copilot' ? ['/user/XDG_CACHE_HOME/plugport/copilot'] : []);
  },
);

test.each([
  ['PreToolUse:Edit hook error: [guard.sh]: Frozen.\n\nThis hook comes from the kit@inline plugin.', 'Frozen.'],
  ['PreToolUse:Edit hook error: [guard.sh]: No stderr output\nThis hook comes from the kit@inline plugin.', ''],
  ['File does not exist.', undefined],
])("the driver of Claude Code removes the host's text from %j", (resultText, expectedReason) => {
  expect(claude.extractBlockReason(resultText)).toBe(expectedReason);
});

test.each([
  ['Command blocked by PreToolUse hook: Frozen.\nAsk first', 'Frozen.\nAsk first'],
  ['Tool call blocked by PreToolUse hook: Too many agents. Tool: spawn_agent', 'Too many agents'],
  ['unsupported call', undefined],
])("the driver of Codex removes the host's text from %j", (resultText, expectedReason) => {
  expect(codex.extractBlockReason(resultText)).toBe(expectedReason);
});
