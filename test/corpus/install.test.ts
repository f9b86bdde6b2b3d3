import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { readPlugins } from '../../src/convert/read-source.ts';
import { install, update } from '../../src/install/index.ts';
import { listInventory } from '../../src/ir/inventory.ts';
import type { Plugin } from '../../src/ir/types.ts';
import { fetchEntry } from '../../src/store/fetch.ts';
import { loadInstalledPlugins } from '../../src/store/installed.ts';
import { getCorpus, listRepositories } from '../support/corpus.ts';
import { createTemporaryDirectory } from '../support/files.ts';

const sources = listRepositories('claude').map((name) => path.join(getCorpus(), name));
const summarizePlugin = (plugin: Plugin) => [
  listInventory(plugin).map(({ name }) => name),
  plugin.files.map((file) => file.path),
];

test('a plugin is unchanged by installation, and an update finds no change', async () => {
  // A dependency may be a remote entry. Without git on PATH, nothing can reach the network.
  vi.stubEnv('PATH', createTemporaryDirectory());
  let installed = 0;
  for (const source of sources) {
    const home = createTemporaryDirectory();
    await install(source, { home, trust: true });
    const read = new Map((await readPlugins(source)).plugins.map((plugin) => [plugin.name, plugin]));
    for (const { name, plugin } of loadInstalledPlugins({ home }))
      expect(summarizePlugin(plugin)).toEqual(summarizePlugin(read.get(name)));
    const { ok, plugins } = await update(undefined, { home });
    expect([ok, plugins.filter(({ action }) => action !== 'unchanged')], source).toEqual([true, []]);
    installed += plugins.length;
  }
  expect(installed).toBeGreaterThan(100);
});

test('every remote entry passes the checks that run before git', async () => {
  vi.stubEnv('PATH', createTemporaryDirectory());
  const home = createTemporaryDirectory();
  let remote = 0;
  for (const source of sources) {
    for (const entry of (await readPlugins(source)).marketplace?.entries ?? []) {
      if (entry.source.type !== 'git' && entry.source.type !== 'github') continue;
      await expect(fetchEntry(entry.source, { home })).rejects.toThrow('git is not installed');
      remote++;
    }
  }
  expect(remote).toBeGreaterThan(200);
});
