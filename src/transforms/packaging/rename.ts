import { HOSTS } from '../../formats/registry.ts';
import { listAllHooks, listRunnableComponents } from '../../ir/inventory.ts';
import { flattenSegments, createLiteral } from '../../ir/segments.ts';
import type { Hook, Matcher, Plugin, ReferenceTarget, Tool, ToolRule } from '../../ir/types.ts';
import { type Dialect, getUnprefixedName } from '../../formats/dialect.ts';
import { parseToolRule } from '../../formats/tool-names.ts';
import { NameSearch } from './name-search.ts';
import { escapeRegex, spliceText } from './rewrite-text.ts';

export interface BareName {
  kind: 'agent' | 'command' | 'mcp';
  /** The name in the project and in the plugin. For a server, it is the prefix of its tool names. */
  oldName: string;
  newName: string;
  offset: number;
}

/** The kind of name that each event's matcher is tested against. Matchers of other events may name tools. */
const MATCHER_KINDS: Record<string, 'agent' | 'command'> = {
  SubagentStart: 'agent',
  SubagentStop: 'agent',
  UserPromptExpansion: 'command',
};

/** Maps the names that change when standalone configuration becomes a plugin, in its host's syntax. */
export class NameMapper {
  private readonly plugin: Plugin;
  private readonly dialect: Dialect;
  private readonly servers: Map<string, string>;
  /** The old and new server names, without the prefix that all MCP tool names share. */
  private readonly serverNames: [old: string, now: string][];
  private readonly toolNames: NameSearch;
  readonly components: Record<'agent' | 'command' | 'output-style', Map<string, string>>;

  constructor(plugin: Plugin) {
    this.plugin = plugin;
    const dialect = (this.dialect = HOSTS[plugin.format].dialect);
    const { prefix, separator } = dialect.mcpTools;
    this.servers = new Map(plugin.mcpServers.map(({ name }) => [prefix(name), prefix(name, plugin.name)]));
    this.serverNames = [...this.servers].map(([old, now]) => [
      old.slice(prefix('').length),
      now.slice(prefix('', plugin.name).length),
    ]);
    const after = new RegExp(`${separator}|(?![\\w-])`, 'y');
    this.toolNames = new NameSearch(this.servers.keys(), { before: /(?<![\w-])/, after });
    const listNamePairs = (kind: 'agent' | 'command' | 'skill', items: { name: string }[]): [string, string][] =>
      items.map(({ name }) => [
        getUnprefixedName(kind, name, dialect),
        dialect.getQualifiedName(kind, plugin.name, name),
      ]);
    this.components = {
      agent: new Map(listNamePairs('agent', plugin.agents)),
      command: new Map([...listNamePairs('skill', plugin.skills), ...listNamePairs('command', plugin.commands)]),
      'output-style': new Map(
        plugin.outputStyles.map(({ name }) => [name, dialect.getQualifiedName('output-style', plugin.name, name)]),
      ),
    };
  }

  /** Renames the server prefix of each tool name in `text` where `followedBy` follows that prefix. */
  renameTools(text: string, followedBy = ''): string {
    const edits = [...this.toolNames.findAll(text)]
      .filter(({ end }) => text.startsWith(followedBy, end))
      .map(({ name, start, end }) => ({ start, end, replacement: createLiteral(this.servers.get(name) ?? name) }));
    return spliceText(text, edits);
  }

  /** Returns the first occurrence in `text` of each server whose tools are renamed. */
  findServers(text: string): BareName[] {
    return [...Map.groupBy(this.toolNames.findAll(text), ({ name }) => name)]
      .map(([oldName, [first]]): BareName => ({
        kind: 'mcp',
        oldName,
        newName: this.servers.get(oldName) ?? oldName,
        offset: first?.start ?? 0,
      }))
      .filter(({ oldName, newName }) => oldName !== newName);
  }

  /** Renames the components in the pattern of a rule such as `Agent(auditor)` or `Skill(deploy *)`. */
  renamePattern({ tool, pattern }: ToolRule): string | undefined {
    if (tool.type === 'other' && tool.name === 'SlashCommand')
      return pattern?.replace(/(?<=^\/?)[^\s/]\S*/, (name) => this.components.command.get(name) ?? name);
    const id = tool.type === 'builtin' ? tool.id : undefined;
    const names = id === 'agent' ? this.components.agent : id === 'skill' ? this.components.command : undefined;
    return names ? pattern?.replace(/[^\s,]+/g, (name) => names.get(name) ?? name) : pattern;
  }

  /** Renames the tools and components in a permission rule from the settings. */
  renameRule(text: string): string {
    const rule = parseToolRule(text, this.dialect, { servers: [] });
    if (rule.tool.type === 'mcp') return this.renameTools(text);
    const pattern = this.renamePattern(rule);
    if (pattern === rule.pattern) return text;
    const isOlderForm = rule.tool.type === 'other' && text.endsWith(':*)');
    return replaceRulePattern(text, isOlderForm ? pattern?.replace(/ \*$/, ':*') : pattern);
  }

  /** Returns the rules to add next to the deny or ask rule `text` so that it also restricts the plugin. */
  deriveRestrictions(text: string, getRelocatedRules: (rule: ToolRule) => ToolRule[]): string[] {
    const moved = getRelocatedRules(parseToolRule(text, this.dialect, { servers: [] }));
    return [this.renameRule(text), ...moved.map(({ pattern }) => replaceRulePattern(text, pattern))].filter(
      (now) => now !== text,
    );
  }

  renameMatcher({ event, matcher }: Hook): Matcher {
    if (matcher.type === 'any') return matcher;
    const kind = MATCHER_KINDS[event];
    const names = kind && this.components[kind];
    if (matcher.type === 'names') {
      return {
        type: 'names',
        names: matcher.names.map((name) => (names ? (names.get(name) ?? name) : this.renameTools(name))),
      };
    }
    const { source } = matcher;
    if (!names) return { type: 'regex', source: this.renameToolRegex(source) };
    // A host prefixes all the names of a kind, or none.
    const [[old, now] = []] = names;
    const isPrefixed = old !== now;
    const prefix = `(?:${escapeRegex(this.plugin.name)}:)?`;
    return { type: 'regex', source: isPrefixed ? source.replace(/(?<![[\\])\^/g, () => `^${prefix}`) : source };
  }

  /** A regex with a partial server name must match the plugin's servers as well as everything it matched before. */
  private renameToolRegex(source: string): string {
    const { prefix } = this.dialect.mcpTools;
    const [start, inPlugin] = [prefix(''), prefix('', this.plugin.name)];
    if (this.servers.size === 0) return source;
    const serverPattern = new RegExp(`${start}(?!plugin_|\\.[*+]|$)([\\w-]*)`, 'g');
    const widened = this.renameTools(source, '__').replace(serverPattern, (match, name: string) =>
      this.serverNames.some(([server]) => server.startsWith(name))
        ? `${start}(?:${inPlugin.slice(start.length)})?${name}`
        : match,
    );
    // A host may replace the hyphens in a plugin server's name with underscores.
    const respelled = this.serverNames.filter(([old, now]) => old !== now && widened.includes(old));
    return widened.replace(/\[[^[\]]*\]|[\w-]+/g, (word) =>
      word.startsWith('[')
        ? word
        : respelled.reduce((text, [old]) => text.replace(old, old.replaceAll('-', '[-_]')), word),
    );
  }
}

function replaceRulePattern(rule: string, pattern = ''): string {
  return rule.replace(/\(.*/s, () => `(${pattern})`);
}

/** Rewrites the names in `plugin`, in place, to keep their referents. `formerName` is the name it was read under. */
export function renameReferences(plugin: Plugin, formerName: string): void {
  const renames = new NameMapper(plugin);
  const servers = new Set(plugin.mcpServers.map(({ name }) => name));
  const qualifyTool = (tool: Tool): Tool =>
    tool.type === 'mcp' && tool.plugin === undefined && servers.has(tool.server)
      ? { ...tool, plugin: plugin.name }
      : tool;
  const qualifyRule = (rule: ToolRule): ToolRule => {
    const pattern = renames.renamePattern(rule);
    return { tool: qualifyTool(rule.tool), ...(pattern !== undefined && { pattern }) };
  };
  const qualifyTarget = (target: ReferenceTarget): ReferenceTarget => {
    if (target.kind === 'tool') return { kind: 'tool', tool: qualifyTool(target.tool) };
    return 'plugin' in target && target.plugin === formerName ? { ...target, plugin: plugin.name } : target;
  };

  for (const item of listRunnableComponents(plugin)) {
    const { tools } = item;
    tools.only &&= tools.only.map(qualifyRule);
    tools.preApproved = tools.preApproved.map(qualifyRule);
    for (const key of ['denied', 'ask'] as const) {
      // A denied tool also stays denied under its old name, since the original may still exist.
      const both = tools[key].flatMap((rule) => [qualifyRule(rule), rule]);
      tools[key] = [...new Map(both.map((rule) => [JSON.stringify(rule), rule])).values()];
    }
    if ('agent' in item && typeof item.agent === 'object') item.agent = qualifyTarget(item.agent);
  }
  for (const { prompt } of [...listRunnableComponents(plugin), ...plugin.outputStyles]) {
    for (const segment of flattenSegments(prompt))
      if (segment.type === 'reference') segment.target = qualifyTarget(segment.target);
  }
  for (const hook of listAllHooks(plugin)) {
    const { handler } = hook;
    if (handler.type === 'module') continue;
    hook.matcher = renames.renameMatcher(hook);
    hook.condition &&= qualifyRule(hook.condition);
    if (handler.type === 'prompt' || handler.type === 'agent') handler.prompt = renames.renameTools(handler.prompt);
    if (handler.type === 'mcp-tool' && servers.has(handler.server))
      handler.server = `plugin:${plugin.name}:${handler.server}`;
    for (const item of handler.type === 'shell' ? handler.command : []) {
      if (item.type === 'text') item.text = renames.renameTools(item.text);
    }
  }
}
