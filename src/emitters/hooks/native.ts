import type { LayoutDialect } from '../../formats/dialect.ts';
import { HOSTS } from '../../formats/registry.ts';
import { getHookTimeout } from '../../formats/protocols.ts';
import { buildShellCommand } from '../../formats/shell-command.ts';
import { formatToolRule } from '../../formats/tool-names.ts';
import { createJsonObject, mapValues } from '../../ir/json.ts';
import { listHandlerTemplates } from '../../ir/programs.ts';
import { getRawText } from '../../ir/segments.ts';
import { interpolateShell } from '../../syntax/shell/scanner.ts';
import type { Hook, Json, JsonObject, Template, TemplateSegment } from '../../ir/types.ts';
import type { HookPortContext } from './context.ts';

type Placeholder = Exclude<TemplateSegment, { type: 'text' }>;

/** Returns the host's name for the hook's handler type, or undefined if the host does not support it. */
export function getHandlerType({ handler: { type } }: Hook, { layout: { hooks } }: LayoutDialect): string | undefined {
  const exec = hooks.keys.includes('args') ? 'command' : 'process';
  const name = type === 'exec' ? exec : type === 'shell' ? 'command' : type.replace('-', '_');
  return hooks.handlerTypes.includes(name) ? name : undefined;
}

/** Returns the shell expression for the plugin root on the host. */
export function getRootExpression({ host, targetName }: HookPortContext): string {
  return host.shellRoot?.(targetName) ?? `\${${host.variables.pluginRoot?.[0]}}`;
}

function formatPlaceholder(placeholder: Placeholder, port: HookPortContext): string {
  if (placeholder.type === 'option') return `\${user_config.${placeholder.key}}`;
  if (placeholder.type === 'env') return placeholder.spelling;
  const names = port.host.variables[placeholder.name] ?? [];
  if (names.includes(placeholder.spelling.replace(/^\$\{?|\}$/g, ''))) return placeholder.spelling;
  if (placeholder.name === 'pluginRoot') return getRootExpression(port);
  return names[0] ? `\${${names[0]}}` : placeholder.spelling;
}

function formatTemplate(template: Template, port: HookPortContext): string {
  return template.map((part) => (part.type === 'text' ? part.text : formatPlaceholder(part, port))).join('');
}

function getHookFlags(hook: Hook, { host }: HookPortContext): Record<string, Json | undefined> {
  const { keys } = host.layout.hooks;
  return {
    if: hook.condition && formatToolRule(hook.condition, host),
    statusMessage: hook.statusMessage,
    ...(hook.background && {
      [hook.background === 'rewake' && keys.includes('asyncRewake') ? 'asyncRewake' : 'async']: true,
    }),
    once: hook.once,
    ...(hook.failClosed && (keys.includes('onError') ? { onError: 'deny' } : { onFailure: 'block' })),
    ...(hook.disabled && { enabled: false }),
  };
}

/** Returns the hook feature that the host cannot express, as a phrase that completes "differs in". */
export function findUnsupportedFeature(hook: Hook, port: HookPortContext, inFrontmatter: boolean): string | undefined {
  const { host, protocol } = port;
  const { handler } = hook;
  const keys = [...host.layout.hooks.keys, ...((inFrontmatter && host.layout.hooks.frontmatterKeys) || [])];
  if (!getHandlerType(hook, host)) return 'the kinds of handler that it runs';
  const flags: Record<string, Json | undefined> = {
    ...getHookFlags(hook, port),
    shell: handler.type === 'shell' ? handler.shell : undefined,
    statusMessage: undefined,
  };
  const unsupportedFlag = Object.entries(flags).find(([key, value]) => value !== undefined && !keys.includes(key));
  if (unsupportedFlag) return `not supporting \`${unsupportedFlag[0]}\``;
  if (hook.condition && flags.if === undefined) return 'the names of tools';
  if (protocol.quirks.integerTimeouts && (hook.timeoutMs ?? 0) % host.layout.hooks.timeoutUnitMs) return 'its timeouts';
  const needsPackages = hook.requiredFiles?.some(({ installCommand }) => installCommand);
  if (needsPackages && !HOSTS[host.format].capabilities?.installsPackages) return 'not installing npm packages';
  if (hook.failClosed) return 'what a failed hook does';
  if (hook.background && handler.type === 'exec' && !keys.includes('args')) return 'how it runs background hooks';
  const { variables = [], options } = host.syntax.hook;
  const isInterpolated = (placeholder: TemplateSegment): boolean => {
    if (placeholder.type === 'option') return handler.type === 'exec' && options === true;
    if (placeholder.type !== 'variable') return true;
    return variables.includes(placeholder.name) || (placeholder.name === 'pluginRoot' && handler.type === 'shell');
  };
  let singleQuoted = false;
  if (handler.type === 'shell')
    interpolateShell(handler.command, (_placeholder, quoting) => String((singleQuoted ||= quoting === 'single')));
  const interpolatesEqually =
    !singleQuoted || protocol.interpolatesCommand === HOSTS[hook.protocol].protocol.interpolatesCommand;
  const isSupported = interpolatesEqually && listHandlerTemplates(handler).flat().every(isInterpolated);
  return isSupported ? undefined : 'the variables that it interpolates';
}

/** Builds the shell command for the host. `quoted` is true if quotes were added. */
export function buildNativeCommand(hook: Hook, port: HookPortContext): { command: string; quoted: boolean } {
  if (hook.handler.type !== 'shell') return { command: '', quoted: false };
  const unquoted = formatTemplate(hook.handler.command, port);
  if (hook.protocol === port.host.format || hook.handler.shell) return { command: unquoted, quoted: false };
  const formatValue = (placeholder: Placeholder): string => formatPlaceholder(placeholder, port);
  const command = buildShellCommand(hook.handler.command, hook.protocol, false, formatValue);
  return { command, quoted: command !== unquoted };
}

/** On a host without the `cwd` key, only a hook of its own project configuration has a `cwd`: the project directory. */
function addProcessFields(
  fields: { command: string } & Record<string, Json | undefined>,
  { cwd, env }: { cwd?: Template; env?: Record<string, Template> },
  port: HookPortContext,
): Record<string, Json | undefined> {
  if (!cwd || port.host.layout.hooks.keys.includes('cwd'))
    return { ...fields, cwd: cwd && formatTemplate(cwd, port), env: env && mapValues(env, getRawText) };
  return { ...fields, command: `cd "\${${port.host.variables.projectDir?.[0]}}" || exit 2; ${fields.command}` };
}

function getHandlerFields(hook: Hook, port: HookPortContext): Record<string, Json | undefined> {
  const { handler } = hook;
  const render = (template: Template): string => formatTemplate(template, port);
  switch (handler.type) {
    case 'shell':
      return addProcessFields({ command: buildNativeCommand(hook, port).command, shell: handler.shell }, handler, port);
    case 'exec':
      return addProcessFields({ command: render(handler.command), args: handler.args.map(render) }, handler, port);
    case 'http': {
      const headers = Object.entries(handler.headers).map(([name, value]) => [name, getRawText(value)]);
      return {
        url: render(handler.url),
        headers: headers.length > 0 ? Object.fromEntries(headers) : undefined,
        allowedEnvVars: handler.allowedEnv.length > 0 ? handler.allowedEnv : undefined,
      };
    }
    case 'prompt':
    case 'agent':
      return { prompt: handler.prompt, model: handler.model };
    case 'skill':
      return { skill: handler.skill };
    case 'mcp-tool':
      return { server: handler.server, tool: handler.tool, input: handler.input };
    case 'module':
    case 'rules':
      throw new Error(`A ${handler.type} hook has no native form.`);
  }
}

/** Writes the source host's default timeout explicitly if the target's default differs or is unverified. */
function getTimeoutField(hook: Hook, { host, protocol }: HookPortContext, type: string): JsonObject {
  const { keys, timeoutUnitMs, millisecondsFrom = Infinity } = host.layout.hooks;
  const ms = getHookTimeout(hook);
  const isDefault = ms === getHookTimeout({ ...hook, timeoutMs: undefined, protocol: host.format });
  const isPorted = hook.protocol !== host.format && host.verified && HOSTS[hook.protocol].dialect.layout;
  if (isDefault && (hook.timeoutMs === undefined || isPorted)) return {};
  if (keys.includes('timeoutMs') && (type === 'process' || ms % timeoutUnitMs !== 0)) return { timeoutMs: ms };
  if (ms / timeoutUnitMs >= millisecondsFrom) return { timeout: ms };
  return { timeout: protocol.quirks.integerTimeouts ? Math.ceil(ms / timeoutUnitMs) : ms / timeoutUnitMs };
}

/** Serialises the hook's handler for the host's hooks file. */
export function buildNativeHandler(hook: Hook, port: HookPortContext): JsonObject {
  const type = getHandlerType(hook, port.host) ?? hook.handler.type;
  const { keys, frontmatterKeys = [] } = port.host.layout.hooks;
  const flags = Object.entries(getHookFlags(hook, port)).filter(
    ([key]) => keys.includes(key) || frontmatterKeys.includes(key),
  );
  return createJsonObject({
    type,
    ...getHandlerFields(hook, port),
    ...getTimeoutField(hook, port, type),
    ...Object.fromEntries(flags),
  });
}
