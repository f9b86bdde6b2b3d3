import fs from 'node:fs';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { addMarketplace, install, listOutdated, sync, update } from '../../../src/index.ts';
import { runPlugport } from '../../support/cli.ts';
import { readFiles } from '../../support/files.ts';
import { createPluginFiles, createRepository } from './remotes.ts';
import { CONFIG, createClone, createMarketplaceFiles, createTeam, listErrorCodes, useStubHosts } from './sync/team.ts';

useStubHosts();

const createHooks = (event: string, command: string) => ({
  hooks: { [event]: [{ matcher: 'Bash', hooks: [{ type: 'command', command }] }] },
});
const FIRST = {
  ...createPluginFiles('guard'),
  'hooks/hooks.json': createHooks('PreToolUse', '${CLAUDE_PLUGIN_ROOT}/check.sh'),
  'check.sh': '#!/bin/sh\necho checked\n',
  'agents/reader.md': '---\nname: reader\ndescription: Reads\ntools: Read, Grep\n---\nRead.\n',
};
const SECOND = {
  ...createPluginFiles('guard', { version: '1.1.0' }),
  'hooks/hooks.json': createHooks('PostToolUse', '${CLAUDE_PLUGIN_ROOT}/check.sh --all'),
  'check.sh': '#!/bin/sh\necho \u202Edekcehc\u200B\u{E0041}\u001B[2K\n',
  'agents/reader.md': '---\nname: reader\ndescription: Reads\ntools: Read, Bash\n---\nRead.\n',
  'commands/push.md': '---\ndescription: Pushes\nallowed-tools: Bash(git push *)\n---\nPush.\n',
};
const ADDED_LINE = '+echo <U+202E>dekcehc<U+200B><U+E0041><U+001B>[2K';

test.each(['locked', 'unlocked'])(
  'a dry run describes the update of a %s plugin, and changes nothing',
  async (kind) => {
    const remote = createRepository(FIRST);
    const clone = createClone();
    await install(remote.url, { ...clone.options, save: kind === 'locked' });
    const next = remote.commit(SECOND);
    const readState = () => [readFiles(clone.project), readFiles(path.join(clone.home, 'state'))];
    const before = readState();
    const { updates } = await update('guard', { ...clone.options, dryRun: true });
    expect(readState()).toEqual(before);
    expect(updates).toMatchObject([
      { name: 'guard', previous: { version: '1.0.0', pin: remote.first }, next: { version: '1.1.0', pin: next } },
    ]);
    const { files, ...summary } = updates[0].changes;
    expect(summary).toEqual({
      components: {
        added: ['command push', 'hook PostToolUse(Bash)'],
        removed: ['hook PreToolUse(Bash)'],
        changed: ['agent reader'],
      },
      permissions: {
        gained: [
          'command push: use without a prompt of Bash(git push *)',
          'agent reader: use of Bash',
          'guard hook PreToolUse(Bash) is removed',
        ],
        lost: ['agent reader: use of Grep'],
      },
      programs: {
        added: ['hook PostToolUse(Bash): ${CLAUDE_PLUGIN_ROOT}/check.sh --all'],
        removed: ['hook PreToolUse(Bash): ${CLAUDE_PLUGIN_ROOT}/check.sh'],
      },
    });
    expect(files.find((file) => file.path === 'check.sh').diff).toBe(
      `@@ -1,2 +1,2 @@\n #!/bin/sh\n-echo checked\n${ADDED_LINE}`,
    );
  },
);

test('the dry run and the trust prompt print both commits and the diff, with no hidden character', async () => {
  const remote = createRepository(FIRST);
  const clone = createClone({ [CONFIG]: { plugins: { guard: remote.url } } });
  await sync(clone.options);
  const next = remote.commit(SECOND);
  const run = (...args: string[]) => runPlugport(args, { cwd: clone.project, env: { PLUGPORT_HOME: clone.home } });
  const [preview, refused] = [run('update', '--dry-run'), run('update')];
  for (const output of [preview.stdout, refused.stderr]) {
    for (const expected of [remote.first, next, ADDED_LINE, 'agent reader: use of Bash'])
      expect(output).toContain(expected);
    expect(output).toMatch(/^[ -~\n]*$/);
  }
  expect([preview.code, refused.code, clone.readLock().guard.pin]).toEqual([0, 1, remote.first]);
  expect(run('outdated').stdout).toMatch(
    new RegExp(`guard@git +lockfile +1.0.0 at ${remote.first.slice(0, 12)} +1.1.0`),
  );
});

test("update moves one lock entry, and a teammate's sync shows the diff", async () => {
  const { remote, lead } = createTeam();
  await sync(lead.options);
  const clone = createClone(lead.readCommittedFiles());
  await sync(clone.options);
  const next = remote.commit(createMarketplaceFiles('two'));
  await update('base', lead.options);
  expect(lead.readLock()).toMatchObject({ app: { pin: remote.first }, base: { pin: next } });

  fs.copyFileSync(path.join(lead.project, 'plugport.lock.json'), path.join(clone.project, 'plugport.lock.json'));
  const trust = vi.fn((_reviews) => true);
  await sync({ ...clone.options, frozen: true, trust });
  expect(trust.mock.calls[0][0]).toMatchObject([
    { id: 'base@team', previous: { pin: remote.first }, changes: { files: [{ diff: '@@ -1,1 +1,1 @@\n-one\n+two' }] } },
  ]);
  expect(clone.listInstalls()).toEqual(['app opencode one', 'base opencode two']);
});

test('outdated lists the locked and unlocked plugins whose content has changed, despite an unreachable one', async () => {
  const { remote, config } = createTeam();
  const gone = createRepository(createPluginFiles('gone'));
  const lead = createClone({ [CONFIG]: { ...config, plugins: { ...config.plugins, gone: gone.url } } });
  await sync(lead.options);
  await addMarketplace(remote.url, lead.options);
  await install('extra@team', { ...lead.options, to: 'codex' });
  expect(await listOutdated(lead.options)).toMatchObject({ ok: true, updates: [] });

  remote.commit({ 'base/note.txt': 'two', 'extra/note.txt': 'two' });
  fs.rmSync(gone.folder, { recursive: true });
  const state = readFiles(path.join(lead.home, 'state'));
  const result = await listOutdated(lead.options);
  expect(result.updates).toMatchObject([
    { id: 'base@team', isLocked: true },
    { id: 'extra@team', host: 'codex' },
  ]);
  expect([listErrorCodes(result), readFiles(path.join(lead.home, 'state'))]).toEqual([['fetch-failed'], state]);
});
