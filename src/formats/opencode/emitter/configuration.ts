// Ports servers, executables, options and the other components that have no prompt.
import { MAX_TOOL_NAME_LENGTH } from '../tool-calls.ts';
import { getKeyEffect } from '../../key-tables.ts';
import { getNativeExtras } from '../agent-fields.ts';
import { isPlaceholderServer, type Descriptor } from '../descriptor.ts';
import { getServerKey } from '../names.ts';
import { openCodeDiffers, optionFromEnvironment } from '../../../diagnostics/codes/opencode-output.ts';
import { componentUnsupported } from '../../../diagnostics/codes/porting.ts';
import { isMainAgent } from '../../../ir/inventory.ts';
import { formatSecretPath, getOptionEnvName } from '../../../ir/options.ts';
import type { Extra, LspServer, McpServer, Opaque, SourceLocation } from '../../../ir/types.ts';
import { omitIgnoredSetting } from '../../../emitters/ignored-settings.ts';
import { checkServerFeatures } from '../../../emitters/server-differences.ts';
import { reportDifference, HOST, type OpenCodePortContext } from './context.ts';

/** Servers commonly have tools with names of up to this length. */
const LONG_TOOL_NAME_LENGTH = 32;
const COPY_HINT = 'Copy it into your own opencode.json.';
/** Predicates for the language server settings that the bridge does not support, by key. */
const UNSUPPORTED_LSP_VALUES: Record<string, (value: Extra['value']) => boolean> = {
  transport: (value) => value !== 'stdio',
  workspaceFolder: () => true,
  requestTimeout: () => true,
};

function dropComponent(
  { report }: OpenCodePortContext,
  component: { place: SourceLocation },
  what: string,
  alternative: string,
): [] {
  report.markDropped(component, componentUnsupported(component.place, { component: what, host: HOST, alternative }));
  return [];
}

function portMcpServer(port: OpenCodePortContext, server: McpServer): McpServer[] {
  const { report, plugin } = port;
  if (server.transport.type === 'ws')
    return dropComponent(port, server, 'MCP over WebSocket', "Use the server's HTTP address.");
  if (report.dropRestrictedServer(server)) return [];
  const key = getServerKey(plugin, server.name);
  report.markPorted(server, 'adapted', key);
  const maxToolLength = Math.max(0, MAX_TOOL_NAME_LENGTH - `${key}_`.length);
  if (maxToolLength < LONG_TOOL_NAME_LENGTH) {
    const difference = `Some providers refuse every request if a tool's name is longer than ${MAX_TOOL_NAME_LENGTH} characters, and the bridge can shorten it only in ${HOST} 2. The prefix \`${key}_\` leaves ${maxToolLength}.`;
    report.addDiagnostic(
      openCodeDiffers(server.place, { difference, hint: 'Shorten the name of the plugin or the server.' }),
    );
  }
  if (server.transport.type === 'sse') {
    const difference = `${HOST} 2 reaches \`${server.name}\` only if it also speaks streamable HTTP; OpenCode 1 has SSE too.`;
    reportDifference(port, server, server.place, difference, "Use the server's HTTP address.", ['connection']);
  }
  for (const difference of checkServerFeatures(server, plugin, 'opencode')) report.markPartial(server, difference);
  report.selectExtras(server, 'mcp');
  const nativeExtras = getNativeExtras(server);
  return [{ ...server, extras: server.extras.filter(({ key }) => Object.hasOwn(nativeExtras, key)) }];
}

function portLspServer({ report }: OpenCodePortContext, server: LspServer): LspServer {
  report.markPorted(server, 'adapted');
  for (const extra of server.extras) {
    const { format, key, value } = extra;
    const isSupported =
      getKeyEffect(extra, 'lsp') === 'active' &&
      !(Object.hasOwn(UNSUPPORTED_LSP_VALUES, key) && UNSUPPORTED_LSP_VALUES[key]?.(value));
    if (format !== 'opencode' && !isSupported) report.reportOmittedKey(server, extra, 'lsp');
  }
  return server;
}

function portSetting(port: OpenCodePortContext, setting: Extra): Extra[] {
  const { plugin, report } = port;
  const { key, format } = setting;
  if (format === 'opencode')
    return dropComponent(port, setting, `a plugin that sets \`${key}\` for the project`, COPY_HINT);
  if (omitIgnoredSetting(setting, plugin, report)) return [];
  const isPluginAgent = key === 'agent' && plugin.agents.some((agent) => isMainAgent(plugin, agent));
  if (!isPluginAgent)
    return dropComponent(port, setting, `the setting \`${key}\``, 'Look for a similar setting of OpenCode.');
  report.markPorted(setting, 'adapted');
  return [setting];
}

function portOpaque(port: OpenCodePortContext, component: Opaque): Opaque[] {
  const { plugin, report, inPlace } = port;
  const { kind, name, format, path } = component;
  if (isPlaceholderServer(component)) {
    report.markPorted(component, 'adapted', getServerKey(plugin, name));
    return [component];
  }
  if (inPlace && kind === 'agent' && path !== undefined) {
    report.markPorted(component, 'exact');
    return [];
  }
  if (format === 'opencode')
    return dropComponent(port, component, `the ${kind} \`${name}\` outside its project`, COPY_HINT);
  return dropComponent(port, component, `the ${kind} \`${name}\``, 'Check that the plugin works without it.');
}

export function portConfiguration(port: OpenCodePortContext): Partial<Descriptor> {
  const { plugin, report, options } = port;
  report.selectManifestExtras();
  for (const name of plugin.bin) report.markPorted(`bin:${name}`, 'adapted');
  for (const path of plugin.persistentData) {
    const difference = `The plugin keeps \`${path}\` inside its directory, where a file that it ships and then changes is a conflict at the next conversion.`;
    const hint = 'Keep data in the directory that the plugin data variable names.';
    report.markPartial(`persistent-data:${path}`, openCodeDiffers(plugin.manifest.place, { difference, hint }));
  }
  for (const option of plugin.options) {
    report.markPorted(option, 'adapted');
    for (const extra of option.extras) {
      if (getKeyEffect(extra, 'option') === 'unknown') report.reportOmittedKey(option, extra, 'option');
    }
    report.addDiagnostic(
      optionFromEnvironment(option.place, {
        key: option.key,
        variable: getOptionEnvName(plugin.name, option.key),
        secretPath: option.sensitive ? formatSecretPath(plugin.name, option.key) : undefined,
      }),
    );
  }
  for (const dependency of plugin.dependencies) {
    report.markPorted(dependency, 'adapted');
    if (options.siblings.has(dependency.name) && !options.package) continue;
    const difference = `${HOST} does not install \`${dependency.name}\`, which this plugin needs.`;
    reportDifference(port, dependency, dependency.place, difference, 'Convert it into the same project.');
  }
  return {
    mcpServers: plugin.mcpServers.flatMap((server) => portMcpServer(port, server)),
    lspServers: plugin.lspServers.map((server) => portLspServer(port, server)),
    settings: plugin.settings.flatMap((setting) => portSetting(port, setting)),
    opaque: plugin.opaque.flatMap((component) => portOpaque(port, component)),
    bin: plugin.bin,
    options: plugin.options,
    dependencies: plugin.dependencies,
    persistentData: plugin.persistentData,
  };
}
