// Lets a scenario name the server of an `.mcpb` bundle, which the IR holds only as an opaque component.
import type { McpServer, Plugin } from '../ir/types.ts';
import type { Component, HostPlugin } from './host-plugin.ts';

/** Maps each bundle of `plugin` to its server. */
async function readBundledServers(plugin: Plugin): Promise<[Component, McpServer][]> {
  if (!plugin.opaque.some(({ kind }) => kind === 'mcp')) return [];
  const { unpackBundles } = await import('../emitters/mcp-bundles.ts');
  const { bundles } = await unpackBundles(plugin, { host: plugin.format, isUnpacked: () => true });
  return [...bundles].map(([bundle, { server }]) => [bundle, server]);
}

export async function listAllServers(plugin: Plugin): Promise<McpServer[]> {
  return [...plugin.mcpServers, ...(await readBundledServers(plugin)).map(([, server]) => server)];
}

/** Adds each bundle's server to the source of `plugin`, with the report row of its bundle. */
export async function addBundledServers(plugin: HostPlugin): Promise<HostPlugin> {
  const servers = await readBundledServers(plugin.source);
  if (servers.length === 0) return plugin;
  const source = {
    ...plugin.source,
    mcpServers: [...plugin.source.mcpServers, ...servers.map(([, server]) => server)],
  };
  const rows = new Map(plugin.rows);
  for (const [bundle, server] of servers) {
    const row = rows.get(bundle);
    if (row)
      rows.set(server, source.format === plugin.format ? { ...row, as: `plugin:${source.name}:${server.name}` } : row);
  }
  return { ...plugin, source, rows, installation: { plugins: [{ ...plugin.installation.plugins[0], source }] } };
}
