import { getEventTraits } from './hook-events.ts';
import { getRawText } from './segments.ts';
import type {
  Agent,
  ComponentKind,
  Hook,
  Instruction,
  OutputStyle,
  SourceLocation,
  Plugin,
  ToolPolicy,
} from './types.ts';

/** One component of a plugin. `component` is the IR value itself, and serves as its identity. */
export interface InventoryItem {
  kind: ComponentKind;
  name: string;
  place: SourceLocation;
  component: object | string;
}

export function formatHookName({ event, matcher }: Pick<Hook, 'event' | 'matcher'>): string {
  if (matcher.type === 'any') return event;
  return `${event}(${matcher.type === 'names' ? matcher.names.join('|') : matcher.source})`;
}

/** A command that only prints literal text or a text file, and so can give neither a JSON decision nor exit code 2. */
const REMINDER =
  /^(?:echo [^{$`;&|<>\\\n]*|(?:cat|head|tail)(?: -n| -?\d+){0,2} [\w./-]+\.(?:md|txt))(?: 2>\/dev\/null)?(?: \| (?:head|tail)(?: -n| -?\d+){0,2})?(?: \|\| true)?$/;

/** The first test spares most calls of the shim a millisecond for compiling `REMINDER`. */
const isReminder = (command: string): boolean => /^(?:echo|cat|head|tail) /.test(command) && REMINDER.test(command);

/** A hook that can forbid a tool call. Losing one would widen what the plugin permits. */
export function isGuard(hook: Pick<Hook, 'event' | 'background' | 'disabled' | 'handler' | 'failClosed'>): boolean {
  const { event, background, disabled, handler, failClosed } = hook;
  if (getEventTraits(event).canForbidCall !== true || background || disabled) return false;
  return handler.type !== 'shell' || failClosed === true || !isReminder(getRawText(handler.command));
}

export function restrictsTools({ only, denied, ask }: ToolPolicy): boolean {
  return only !== undefined || denied.length > 0 || ask.length > 0;
}

/** The components that a model runs, which may have tools, a model and hooks of their own. */
export function listRunnableComponents({ commands, skills, agents }: Plugin): (Instruction | Agent)[] {
  return [...commands, ...skills, ...agents];
}

export function listPromptComponents(plugin: Plugin): (Instruction | Agent | OutputStyle)[] {
  return [...listRunnableComponents(plugin), ...plugin.outputStyles];
}

/** Includes the hooks in component frontmatter. */
export function listAllHooks(plugin: Plugin): Hook[] {
  return [...plugin.hooks, ...listRunnableComponents(plugin).flatMap(({ hooks }) => hooks)];
}

/** Everything in a plugin that needs a fate, in the order of the report. */
export function listInventory(plugin: Plugin): InventoryItem[] {
  const createItems = <Part extends { place: SourceLocation }>(
    kind: ComponentKind,
    components: Part[],
    getName: (component: Part) => string,
  ): InventoryItem[] =>
    components.map((component) => ({ kind, name: getName(component), place: component.place, component: component }));
  const createNamedItems = (
    kind: ComponentKind,
    components: { name: string; place: SourceLocation }[],
  ): InventoryItem[] => createItems(kind, components, (component) => component.name);
  const createPathItems = (kind: ComponentKind, names: string[]): InventoryItem[] =>
    names.map((name) => ({ kind, name, place: plugin.manifest.place, component: `${kind}:${name}` }));
  return [
    ...createNamedItems('command', plugin.commands),
    ...createNamedItems('skill', plugin.skills),
    ...createNamedItems('agent', plugin.agents),
    ...createItems('hook', plugin.hooks, formatHookName),
    ...createNamedItems('mcp', plugin.mcpServers),
    ...createNamedItems('lsp', plugin.lspServers),
    ...createNamedItems('output-style', plugin.outputStyles),
    ...createNamedItems('rule', plugin.rules ?? []),
    ...createNamedItems('tool', plugin.tools),
    ...createNamedItems('module', plugin.modules),
    ...createPathItems('bin', plugin.bin),
    ...createItems('setting', plugin.settings, (setting) => setting.key),
    ...createItems('option', plugin.options, (option) => option.key),
    ...createNamedItems('dependency', plugin.dependencies),
    ...createPathItems('persistent-data', plugin.persistentData),
    ...plugin.opaque.map((component) => ({
      kind: component.kind,
      name: component.name,
      place: component.place,
      component: component,
    })),
  ];
}

/** Whether the plugin's `agent` setting makes this agent the main agent of the conversation. */
export function isMainAgent({ name: plugin, settings }: Plugin, { name }: Agent): boolean {
  return settings.some(({ key, value }) => key === 'agent' && (value === name || value === `${plugin}:${name}`));
}
