import { mkdirSync } from 'node:fs';
import { getNativeExtras } from '../../formats/opencode/agent-fields.ts';
import { isPlaceholderServer } from '../../formats/opencode/descriptor.ts';
import { getServerKey, formatServerName, getServerOwner } from '../../formats/opencode/names.ts';
import type { OpenCodeVersion } from '../../formats/opencode/tool-calls.ts';
import { HOSTS } from '../../formats/registry.ts';
import type { Json, JsonObject, McpServer, Tool, ToolPolicy, ToolRule } from '../../ir/types.ts';
import { renderTemplate, findUnsetVariables } from '../../runtime/context.ts';
import { createLaunch, renderTemplates, getServerTemplates } from '../../runtime/launch.ts';
import { readVariable } from '../../runtime/option-variables.ts';
import type { Catalog, CatalogPlugin } from './catalog.ts';

function renderOauthConfig(oauth: false | JsonObject, { context }: CatalogPlugin, version: OpenCodeVersion): Json {
  if (!oauth) return oauth;
  const formatKey = (key: string): string =>
    version === 1 ? key : key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
  // The IR stores OAuth fields as plain JSON, so their variables are still raw text.
  const interpolateValue = (value: Json): Json =>
    typeof value === 'string'
      ? value.replace(
          /\{env:([^{}]+)\}|\$\{(\w+)\}/g,
          (_all, openCodeName?: string, shellName?: string) =>
            readVariable(openCodeName ?? shellName ?? '', context) ?? '',
        )
      : value;
  return Object.fromEntries(Object.entries(oauth).map(([key, value]) => [formatKey(key), interpolateValue(value)]));
}

function createServerConfig(server: McpServer, owner: CatalogPlugin, version: OpenCodeVersion): JsonObject {
  const { transport, timeoutMs, disabled = false } = server;
  const { context } = owner;
  const timeout = timeoutMs && Math.ceil(timeoutMs);
  const common: JsonObject = {
    // Without `codemode: false`, OpenCode 2 exposes the tools only inside its `execute` tool.
    ...(version === 1 ? { enabled: !disabled } : { disabled, codemode: false }),
    ...(timeout && { timeout: version === 1 ? timeout : { execution: timeout } }),
    ...getNativeExtras(server),
  };
  if (transport.type !== 'stdio') {
    const { url, headers, oauth } = transport;
    const oauthFields = oauth === undefined ? undefined : { oauth: renderOauthConfig(oauth, owner, version) };
    return {
      type: 'remote',
      url: renderTemplate(url, context),
      headers: renderTemplates(headers, context),
      ...oauthFields,
      ...common,
    };
  }
  const { command, args, env, cwd } = createLaunch(transport, context, owner.plugin.format);
  // OpenCode merges `environment` over its own environment, and accepts only string values.
  const environment = Object.fromEntries(Object.entries(env).map(([name, value = '']) => [name, value]));
  return { type: 'local', command: [command, ...args], environment, cwd, ...common };
}

/** Returns each MCP server's configuration for OpenCode `version`, with variables resolved at call time. */
export function createServerConfigs(catalog: Catalog, version: OpenCodeVersion): [name: string, config: JsonObject][] {
  const configs = catalog.plugins.flatMap((owner) =>
    owner.plugin.mcpServers.flatMap((server): [string, JsonObject][] => {
      if (server.transport.type === 'ws') return [];
      const usesData = getServerTemplates(server)
        .flat()
        .some((part) => part.type === 'variable' && part.name === 'pluginData');
      try {
        if (usesData) mkdirSync(owner.context.dataDir, { recursive: true });
      } catch {
        // The server reports a missing data directory more clearly, and the other servers must still start.
      }
      return [[getServerKey(owner.plugin, server.name), createServerConfig(server, owner, version)]];
    }),
  );
  return [...configs, ...createPlaceholderConfigs(catalog, version)];
}

/** Placeholder servers are disabled until the user configures a server with the same name. */
function createPlaceholderConfigs(
  { plugins }: Catalog,
  version: OpenCodeVersion,
): [name: string, config: JsonObject][] {
  const config = {
    type: 'remote',
    url: '',
    ...(version === 1 ? { enabled: false } : { disabled: true }),
  } as JsonObject;
  return plugins.flatMap(({ plugin }) =>
    plugin.opaque
      .filter(isPlaceholderServer)
      .map(({ name }): [string, JsonObject] => [getServerKey(plugin, name), config]),
  );
}

export function getServerWarnings({ plugins }: Catalog): string[] {
  return plugins.flatMap(({ plugin, context }) =>
    plugin.mcpServers.flatMap((server) => {
      const unset = server.disabled ? [] : findUnsetVariables(getServerTemplates(server), context);
      return unset.length > 0
        ? `The ${server.name} server of ${plugin.name} reads ${unset.join(', ')}, which is not set.`
        : [];
    }),
  );
}

/** Resolves an OpenCode tool name to an MCP tool. `configured` includes the user's servers. */
export function findMcpTool(name: string, catalog: Catalog, configured: readonly string[]): Tool | undefined {
  const servers = [
    ...catalog.plugins.flatMap(({ plugin }) =>
      plugin.mcpServers.map((mcpServer) => ({ plugin: getServerOwner(plugin), server: mcpServer.name })),
    ),
    ...configured.map((server) => ({ plugin: undefined, server })),
  ];
  let match: Tool | undefined;
  let longestPrefixLength = 0;
  for (const { plugin, server } of servers) {
    const prefix = `${formatServerName(server, plugin)}_`;
    if (prefix.length <= longestPrefixLength || !name.startsWith(prefix)) continue;
    match = { type: 'mcp', ...(plugin && { plugin }), server, tool: name.slice(prefix.length) };
    longestPrefixLength = prefix.length;
  }
  return match;
}

/** Resolves rules that name another plugin's server by raw text, which requires both plugins to be loaded. */
export function resolvePolicyServers(
  policy: ToolPolicy,
  { plugin: { format } }: CatalogPlugin,
  { plugins }: Catalog,
): ToolPolicy {
  const { prefix } = HOSTS[format].dialect.mcpTools;
  const resolveRule = (rule: ToolRule): ToolRule => {
    const { tool } = rule;
    if (tool.type !== 'mcp') return rule;
    for (const { plugin } of plugins) {
      const matchingServer = plugin.mcpServers.find(
        ({ name }) => prefix(name, plugin.name) === prefix(tool.server, tool.plugin),
      );
      if (matchingServer)
        return { ...rule, tool: { ...tool, plugin: getServerOwner(plugin), server: matchingServer.name } };
    }
    return rule;
  };
  const addResolvedRules = (rules: ToolRule[]): ToolRule[] => [...new Set([...rules, ...rules.map(resolveRule)])];
  const { only, denied, ask, preApproved } = policy;
  return {
    only: only && addResolvedRules(only),
    denied: addResolvedRules(denied),
    ask: addResolvedRules(ask),
    preApproved: addResolvedRules(preApproved),
  };
}
