// Builds the entries of stdio servers, in the host's native syntax if possible and otherwise with a launcher.
import { getServerSyntax, type ServerField } from '../../formats/dialect.ts';
import { findMisparsedText, printPrompt, type Placeholder } from '../../formats/print-prompt.ts';
import { getEnvOptionName, hasEnvOptions } from '../../formats/readers/plugin/env-options.ts';
import * as codes from '../../diagnostics/codes/adaptation.ts';
import { omitUndefined, createJsonObject } from '../../ir/json.ts';
import type { JsonObject, LspServer, McpServer, Template, TemplateSegment } from '../../ir/types.ts';
import { getProgramTemplates } from '../../runtime/launch.ts';
import { addExportedVariables } from './server-variables.ts';
import type { PortContext } from './port-context.ts';
import { applyLauncher, convertOptionToEnv, formatDataDirectory, isSensitiveOption } from '../../polyfills/launcher.ts';
import type { Launch } from '../../polyfills/launcher-program.ts';
import { applyServerRoot } from '../../polyfills/server-root.ts';

/** Prints `template` in the host's syntax, or returns `undefined` if the host would not interpolate it. */
export function printNativeValue(template: Template, field: ServerField, port: PortContext): string | undefined {
  const { secretsOnlyIn } = port.capabilities.mcp;
  const isSecret = (segment: TemplateSegment): boolean => isSensitiveOption(segment, port.plugin);
  let isNative = !secretsOnlyIn || secretsOnlyIn.some((safe) => safe === field) || !template.some(isSecret);
  const shellRoot = port.isSourceHost && port.dialect.shellRoot?.(port.name);
  const preserveShellRoot = ({ spelling }: Placeholder): string | undefined =>
    spelling === shellRoot ? spelling : undefined;
  const markUnsupported = (): string => {
    isNative = false;
    return '';
  };
  const toEnvSegment = (segment: TemplateSegment): TemplateSegment => {
    const converted = convertOptionToEnv(segment, port.plugin);
    if (segment.type !== 'option' || converted.type !== 'env') return segment;
    const name = getEnvOptionName(segment.key, port.plugin, port.dialect);
    // A schema declares the default itself.
    return { ...converted, name, ...(port.dialect.layout.schemaOptionsKey && { fallback: undefined }) };
  };
  const text = printPrompt(hasEnvOptions(port.plugin, port.dialect) ? template.map(toEnvSegment) : template, {
    dialect: port.dialect,
    syntax: getServerSyntax(field, port.dialect),
    override: preserveShellRoot,
    onUnsupported: markUnsupported,
  });
  return isNative ? text : undefined;
}

/** Reports text that is literal on the source host and that the target interpolates. */
export function reportUnintendedInterpolation(
  server: McpServer | LspServer,
  values: Partial<Record<ServerField, Template[]>>,
  port: PortContext,
): void {
  const { dialect, report } = port;
  const hostVariables = Object.values(dialect.variables).flat();
  const toTextSegment = (segment: TemplateSegment): TemplateSegment =>
    segment.type === 'env' && segment.fallback === undefined && hostVariables.includes(segment.name)
      ? { type: 'text', text: `\${${segment.name}}` }
      : segment;
  const [text] = Object.entries(values).flatMap(([field, templates]) =>
    findMisparsedText(
      templates.flat().map(toTextSegment),
      dialect,
      getServerSyntax(field as ServerField, port.dialect),
    ),
  );
  if (text) report.markPartial(server, codes.textMisread(server.place, { text, host: dialect.title, escaped: false }));
}

function isVariable(template: Template | undefined, name: string): boolean {
  return template?.length === 1 && template[0]?.type === 'variable' && template[0].name === name;
}

export function buildStdioEntry(server: McpServer | LspServer, sourceLaunch: Launch, port: PortContext): JsonObject {
  const { dialect, capabilities, report } = port;
  const { defaultCwd, cwdBase, dataFromRoot } = dialect.layout.mcp;
  const isProjectCwd = isVariable(sourceLaunch.cwd, 'projectDir') && !port.isSourceHost;
  const launch = addExportedVariables(isProjectCwd ? { ...sourceLaunch, cwd: undefined } : sourceLaunch, port);
  const segments = getProgramTemplates(launch).flat();
  const usesVariable = (name: string): boolean =>
    segments.some((item) => item.type === 'variable' && item.name === name);
  // Without a plugin root variable, the server can locate the plugin's files only by starting in its directory.
  const sharesData = dataFromRoot !== undefined && usesVariable('pluginData') && port.plugin.hooks.length > 0;
  const needsRoot =
    (usesVariable('pluginRoot') || sharesData) && cwdBase === 'pluginRoot' && !dialect.syntax.mcp.variables;
  const startsInRoot = needsRoot || (defaultCwd === 'pluginRoot' && cwdBase === 'pluginRoot');
  const reportDifference = (difference: string, alternative?: string): void =>
    report.markPartial(
      server,
      codes.behaviourDiffers(server.place, { difference, alternative, affects: ['process-environment'] }),
    );
  if (startsInRoot && (!launch.cwd || usesVariable('projectDir') || /^[^/]/.test(getLeadingText(launch.cwd)))) {
    const difference = `${dialect.title} starts this server in the plugin's directory and does not tell it the project's.`;
    reportDifference(difference, 'If it works on files of the project, give its tools absolute paths.');
  }
  const variables = [...new Set(segments.flatMap((item) => (item.type === 'env' ? item.name : [])))];
  if (capabilities.mcp.environment === 'withheld' && variables.length > 0) {
    reportDifference(`A client of ${dialect.title} may withhold ${variables.join(', ')} from the server.`);
  }
  const native = buildNativeEntry(launch, needsRoot, port);
  if (native)
    reportUnintendedInterpolation(
      server,
      { command: [launch.command], args: launch.args, env: Object.values(launch.env) },
      port,
    );
  report.markPorted(server, native ? 'exact' : 'adapted');
  const entry = native ?? buildLauncherEntry(server, launch, needsRoot, port);
  const leavesRoot = defaultCwd === 'pluginRoot' && !startsInRoot && (!native || !launch.cwd) && 'transport' in server;
  return leavesRoot ? { ...entry, cwd: '.' } : entry;
}

function getLeadingText([first]: Template): string {
  return first?.type === 'text' ? first.text : '';
}

function buildNativeEntry(launch: Launch, needsRoot: boolean, port: PortContext): JsonObject | undefined {
  const { keys, defaultCwd, cwdBase } = port.dialect.layout.mcp;
  const staysInRoot = needsRoot && (!launch.cwd || isVariable(launch.cwd, 'pluginRoot'));
  let isNative = !needsRoot || staysInRoot;
  const printField = (template: Template, field: ServerField): string => {
    const isRelative = staysInRoot ? field !== 'env' : field === 'command' && defaultCwd === 'pluginRoot';
    const text = printNativeValue(template, field, port) ?? (isRelative ? applyServerRoot(template) : undefined);
    isNative &&= text !== undefined;
    return text ?? '';
  };
  const isForwarded = ([name, [firstSegment, ...remaining]]: [string, Template]): boolean =>
    keys.includes('env_vars') &&
    remaining.length === 0 &&
    firstSegment?.type === 'env' &&
    firstSegment.name === name &&
    !firstSegment.fallback;
  const env = Object.entries(launch.env);
  const forwarded = env.filter(isForwarded).map(([name]) => name);
  const assigned = env
    .filter((entry) => !isForwarded(entry))
    .map(([name, template]) => [name, printField(template, 'env')]);
  const isDefault = defaultCwd === 'pluginRoot' && isVariable(launch.cwd, 'pluginRoot');
  const cwd = launch.cwd && !isDefault ? printField(launch.cwd, 'cwd') : staysInRoot ? '.' : undefined;
  const entry = omitUndefined({
    command: printField(launch.command, 'command'),
    args: launch.args.length > 0 ? launch.args.map((template) => printField(template, 'args')) : undefined,
    env: assigned.length > 0 ? Object.fromEntries(assigned) : undefined,
    env_vars: forwarded.length > 0 ? forwarded : undefined,
    cwd,
  });
  // A host that resolves `cwd` against the plugin root would misresolve a project-relative one.
  const isCwdSupported =
    !launch.cwd || (keys.includes('cwd') && (cwdBase === 'projectDir' || !isCwdMisresolved(launch.cwd, defaultCwd)));
  const isReserved =
    defaultCwd === 'pluginRoot' &&
    Object.values(port.dialect.variables)
      .flat()
      .some((name) => name in launch.env);
  const isValidCommand = port.capabilities.mcp.commandPattern?.test(entry.command) ?? true;
  return isNative && isCwdSupported && isValidCommand && !isReserved ? (entry as JsonObject) : undefined;
}

function isCwdMisresolved(cwd: Template, defaultCwd: string): boolean {
  return getLeadingText(cwd) !== '' && (defaultCwd === 'pluginRoot' || !getLeadingText(cwd).startsWith('/'));
}

function buildLauncherEntry(
  server: McpServer | LspServer,
  launch: Launch,
  needsRoot: boolean,
  port: PortContext,
): JsonObject {
  const { dialect, report } = port;
  const { command, args, env, forwarded, usesDefaultDataDirectory } = applyLauncher(launch, {
    ...port,
    dataFromRoot: needsRoot ? dialect.layout.mcp.dataFromRoot : undefined,
    printNativeValue: (template) => printNativeValue(template, 'env', port),
  });
  if (usesDefaultDataDirectory) {
    const [placeholder, alternative] = [
      "the plugin's data directory",
      `it is ${formatDataDirectory(port.plugin.name)}`,
    ];
    report.markPartial(
      server,
      codes.placeholderUnfilled(server.place, { placeholder, host: dialect.title, alternative }),
    );
  }
  const difference = `is started by a launcher, which supplies what ${dialect.title} does not and needs Node.js on PATH`;
  report.addDiagnostic(codes.fieldAdjusted(server.place, { field: server.name, difference }));
  return createJsonObject({
    command,
    args,
    env: Object.keys(env).length > 0 ? env : undefined,
    env_vars: forwarded.length > 0 && dialect.layout.mcp.keys.includes('env_vars') ? forwarded : undefined,
    cwd: needsRoot ? '.' : undefined,
  });
}
