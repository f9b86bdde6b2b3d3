import { expect, test, vi } from 'vitest';
import { createRuntime, reconcileMarketplaces } from '../../../src/runtime.ts';
import { createTemporaryDirectory } from '../../support/files.ts';
import { createMarketplaceFiles } from './sync/team.ts';

const createSettings = () => ({
  team: { source: { source: 'directory', path: createTemporaryDirectory(createMarketplaceFiles('one')) } },
  gone: { source: { source: 'directory', path: `${createTemporaryDirectory()}/deleted` } },
});

test('enabled plugins are installed after one question, and a failure stops no other', async () => {
  const [home, declared] = [createTemporaryDirectory(), createSettings()];
  const enabledPlugins = { 'typo@team': true, 'app@team': true, 'extra@team': false, 'p@gone': true };
  const trust = vi.fn((_reviews) => true);
  const first = await reconcileMarketplaces(declared, { home, enabledPlugins, trust });
  expect(first.plugins.map(({ id, status, diagnostic }) => [id, status, diagnostic?.code])).toEqual([
    ['typo@team', 'failed', 'plugin-unknown'],
    ['app@team', 'installed', undefined],
    ['p@gone', 'failed', 'source-missing'],
  ]);
  const runtime = await createRuntime({ home });
  expect(runtime.plugins.map(({ id }) => id).sort()).toEqual(['app@team', 'base@team']);

  const second = await reconcileMarketplaces(declared, { home, enabledPlugins, trust });
  expect([first.needsReload, second.needsReload, second.plugins]).toEqual([true, false, first.plugins]);
  expect(trust.mock.calls.map(([reviews]) => reviews.map(({ id }) => id))).toEqual([['base@team', 'app@team']]);
});

test('without a trust callback nothing is installed', async () => {
  const home = createTemporaryDirectory();
  const { plugins } = await reconcileMarketplaces(createSettings(), { home, enabledPlugins: { 'app@team': true } });
  expect(plugins).toMatchObject([{ id: 'app@team', status: 'untrusted' }]);
  expect((await createRuntime({ home })).plugins).toEqual([]);
});
