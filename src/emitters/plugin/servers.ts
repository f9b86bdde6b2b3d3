import * as codes from '../../diagnostics/codes/adaptation.ts';
import { hasEnvOptions } from '../../formats/readers/plugin/env-options.ts';
import { componentUnsupported, fieldUnsupported } from '../../diagnostics/codes/porting.ts';
import { omitUndefined } from '../../ir/json.ts';
import { formatSecretPath, getOptionEnvName } from '../../ir/options.ts';
import { getRawText } from '../../ir/segments.ts';
import type { Json, JsonObject, McpServer, Plugin, SegmentOf } from '../../ir/types.ts';
import { getServerTemplates } from '../../runtime/launch.ts';
import type { EmitOptions } from '../emitter.ts';
import { checkServerFeatures } from '../server-differences.ts';
import type { PortContext } from './port-context.ts';
import { findLostScopes, buildRemoteEntry } from './remote-servers.ts';
import { buildStdioEntry } from './stdio-servers.ts';
import { isSensitiveOption } from '../../polyfills/launcher.ts';
import { createProxyTransport, oauthProxy } from '../../polyfills/oauth-proxy.ts';

/** Maps each host's server timeout key to the number of milliseconds in its unit. */
const TIMEOUT_UNITS = { timeout: 1, timeoutMs: 1, tool_timeout_sec: 1000 };

export function buildMcpEntries(servers: readonly McpServer[], port: PortContext): JsonObject {
  const { dialect, capabilities, report, isSourceHost } = port;
  const usedNames = new Set(servers.map(({ name }) => name));
  const entries = servers.flatMap((server): [string, Json][] => {
    // Tool names already replace these characters with `_`, so they are unaffected.
    let targetName = capabilities.mcp.plainNames && !isSourceHost ? server.name.replace(/[^\w-]/g, '_') : server.name;
    while (targetName !== server.name && usedNames.has(targetName)) targetName += '_';
    usedNames.add(targetName);
    const reason = `it is not valid in ${dialect.title}`;
    if (targetName !== server.name)
      report.addDiagnostic(codes.nameChanged(server.place, { name: server.name, newName: targetName, reason }));
    const entry = buildMcpEntry(server, targetName, port);
    return entry ? [[targetName, entry]] : [];
  });
  return Object.fromEntries(entries);
}

function buildMcpEntry(server: McpServer, targetName: string, port: PortContext): JsonObject | undefined {
  const { dialect, capabilities, report } = port;
  const { name, place, timeoutMs } = server;
  const proxy = port.polyfills.includes(oauthProxy) ? createProxyTransport(server, port.isSourceHost) : undefined;
  const transport = proxy ?? server.transport;
  const { keys } = dialect.layout.mcp;
  const host = dialect.title;
  if (server.disabled && !keys.includes('enabled')) {
    const alternative = 'Switch it on in the source to port it.';
    report.markDropped(server, componentUnsupported(place, { component: 'a disabled server', host, alternative }));
    return undefined;
  }
  if (report.dropRestrictedServer(server, findLostScopes(server, port))) return undefined;
  const entry =
    transport.type === 'stdio'
      ? { ...(capabilities.mcp.schema && { type: 'stdio' }), ...buildStdioEntry(server, transport, port) }
      : buildRemoteEntry(server, transport, port);
  if (!entry) return undefined;
  const hasPrefix = dialect.mcpTools.prefix(name, port.name) !== dialect.mcpTools.prefix(name);
  report.markPorted(server, proxy ? 'adapted' : 'exact', hasPrefix ? `plugin:${port.name}:${targetName}` : targetName);
  const other = hasPrefix || port.isSourceHost ? undefined : findConflictingPlugin(server, port.options.siblings);
  if (other) report.markPartial(server, codes.nameShared(place, { name, otherPlugin: other, host }));

  for (const difference of checkServerFeatures(server, port.plugin, dialect.format))
    report.markPartial(server, difference);

  const hasOptions = dialect.syntax.mcp.options ?? hasEnvOptions(port.plugin, dialect);
  for (const segment of hasOptions ? [] : getServerTemplates(server).flat()) {
    if (segment.type !== 'option') continue;
    const alternative = describeOptionSource(segment, server, port);
    report.markPartial(
      server,
      codes.placeholderUnfilled(place, { placeholder: `the option \`${segment.key}\``, host, alternative }),
    );
  }

  const [timeoutKey, unit = 1] = Object.entries(TIMEOUT_UNITS).find(([key]) => keys.includes(key)) ?? [];
  if (timeoutMs && !timeoutKey) report.markPartial(server, fieldUnsupported(place, { field: 'timeout', host }));
  return omitUndefined({
    ...report.selectExtras(server, 'mcp'),
    ...entry,
    ...(timeoutMs && timeoutKey && { [timeoutKey]: timeoutMs / unit }),
    ...(server.disabled && { enabled: false }),
  });
}

function describeOptionSource(option: SegmentOf<'option'>, { transport }: McpServer, port: PortContext): string {
  const variable = getOptionEnvName(port.plugin.name, option.key);
  if (!isSensitiveOption(option, port.plugin)) return `it is taken from ${variable} where that is possible`;
  if (transport.type === 'stdio') return `it is read from ${formatSecretPath(port.plugin.name, option.key)}`;
  return `a remote server can take it only from ${variable}, which the model's shell and other plugins' hooks can read`;
}

const serverIndexes = new WeakMap<EmitOptions['siblings'], Map<string, Map<string, Plugin>>>();

function getServerAddress({ transport }: McpServer): string {
  return (transport.type === 'stdio' ? [transport.command, ...transport.args] : [transport.url])
    .map(getRawText)
    .join(' ');
}

/** Returns another plugin of the source that defines a different server with the same name. */
function findConflictingPlugin(server: McpServer, siblings: EmitOptions['siblings']): string | undefined {
  let index = serverIndexes.get(siblings);
  if (!index) {
    serverIndexes.set(siblings, (index = new Map()));
    for (const plugin of siblings.values()) {
      for (const candidate of plugin.mcpServers)
        index.set(candidate.name, (index.get(candidate.name) ?? new Map()).set(getServerAddress(candidate), plugin));
    }
  }
  const serverAddress = getServerAddress(server);
  for (const [address, { name }] of index.get(server.name) ?? []) if (address !== serverAddress) return name;
  return undefined;
}

export function buildLspEntries(port: PortContext): JsonObject {
  const { plugin, dialect, report } = port;
  const entries = plugin.lspServers.flatMap((server): [string, Json][] => {
    if (!dialect.layout.locations.lspServers) {
      const details = {
        component: 'LSP servers',
        host: dialect.title,
        alternative: "Run the language's checker from a hook or by hand.",
      };
      report.markDropped(server, componentUnsupported(server.place, details));
      return [];
    }
    const { languages, initializationOptions } = server;
    const entry = {
      ...buildStdioEntry(server, server, port),
      [dialect.layout.lsp?.languagesKey ?? 'extensionToLanguage']: languages,
      ...(initializationOptions !== undefined && { initializationOptions }),
      ...report.selectExtras(server, 'lsp'),
    };
    report.markPorted(server, 'exact', server.name);
    return [[server.name, entry]];
  });
  return Object.fromEntries(entries);
}
