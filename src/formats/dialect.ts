import type { BuiltinAgent, Format, ToolId, Variable } from '../ir/types.ts';
import type { FILE_CODECS } from '../syntax/file-codecs.ts';
import type { HooksFileCodec } from './hooks-file-codec.ts';
import type { ContextFileFormat, RuleFileFormat } from './rule-format.ts';
import type { Syntax, PlaceholderDialect } from '../syntax/placeholder-syntax.ts';

export type MarkdownKind = 'command' | 'skill' | 'agent' | 'output-style';

/** The facts about a host that readers, emitters, the validator and the runtime share. */
export interface Dialect extends PlaceholderDialect {
  format: Format;
  title: string;
  /** Whether the test suite runs output on the real program. */
  verified: boolean;
  syntax: Record<MarkdownKind | 'mcp' | 'hook', Syntax>;
  tools: Partial<Record<ToolId, string>>;
  /** Alternative tool names that are read but never written. */
  /** A tool list accepts `Defer(rule)` and `NoDefer(rule)`, which set whether the tool is found only by tool search. */
  hasDeferModifiers?: boolean;
  toolAliases: Record<string, ToolId>;
  /** The prefix of a server's tool names, and the separator between it and the tool name. */
  mcpTools: {
    prefix: (server: string, plugin?: string) => string;
    separator: string;
    /** Joins the server's own name and the tool name in a tool list, if that differs from the model's name. */
    ruleSeparator?: string;
    /** Returns the name that hooks and their matchers get, if that differs from the model's name. */
    formatPayloadName?: (tool: string) => string;
  };
  builtinAgents: Partial<Record<BuiltinAgent, string>>;
  /** The session's default agent, on a host where a command can name it. */
  mainAgent?: string;
  /** Returns the reference to an environment variable in a server's configuration. The default is `${NAME}`. */
  formatEnvReference?: (variable: string) => string;
  /** Returns the name under which the host lists a plugin's component. */
  getQualifiedName: (kind: MarkdownKind, plugin: string, name: string) => string;
  /** Frontmatter fields that the host supports. */
  fields: Record<MarkdownKind, readonly string[]>;
  models: { aliases: readonly string[]; inherit: readonly string[] };
  /** The hook events that the host fires, by their neutral names. */
  events: readonly string[];
  /** Undefined for a host whose plugins are not a directory with a manifest. */
  layout?: Layout;
}

/** The default paths of a component kind, and the values that its manifest key accepts. */
export interface ComponentLocation {
  /** Emitters write the first path. For files, readers use the first that exists. */
  defaults: readonly string[];
  /** The host merges every default file that exists, and the last one wins a name collision. */
  readsAllDefaults?: boolean;
  /** Further extensions of Markdown files, which are read but never written. */
  otherExtensions?: readonly string[];
  /** How manifest paths combine with the default. `fallback` uses the first path, only if the default is missing. */
  custom: 'adds' | 'replaces' | 'fallback' | 'ignored';
  /** What manifest paths may refer to. `inline` is a map in the manifest itself. */
  accepts: readonly ('file' | 'directory' | 'inline')[];
  /** Subdirectories are also searched. */
  nested?: boolean;
  /** Manifest paths are read before the default, and a listed file is named by its path from the plugin root. */
  listedByPath?: boolean;
  /** The host lacks this kind and converts simple components to skills. Emitters never write to this location. */
  convertedToSkills?: { skips: RegExp; maxBytes: number };
}

export type LocatedKey =
  'commands' | 'skills' | 'agents' | 'outputStyles' | 'rules' | 'hooks' | 'mcpServers' | 'lspServers';

export interface Layout {
  /** The host's primary manifest and its fallback manifests. */
  manifest: string;
  otherManifests: readonly string[];
  manifestRequired: boolean;
  /** Authors add this manifest to plugins and marketplaces of other hosts, so detection prefers those. */
  isSecondary?: boolean;
  /** The `$schema` that the manifest must name. */
  manifestSchema?: string;
  settingsFile?: string;
  /** Supported manifest keys other than metadata and component locations. */
  manifestKeys: readonly ('userConfig' | 'dependencies' | 'settings' | 'persistentData')[];
  /** The manifest key that lists options as `{name, description, envVar, sensitive}`. Each is an environment variable. */
  envOptionsKey?: string;
  /** The manifest key that declares options as a JSON Schema object. Servers refer to each as `${KEY}`. */
  schemaOptionsKey?: string;
  namePattern: RegExp;
  /** Manifest paths must start with `./`. */
  dottedPaths: boolean;
  /** A path without `./` is ignored and the default is used. Otherwise the host rejects the plugin. */
  ignoresUndotted?: boolean;
  /** Marketplace manifest paths. Emitters write the first. */
  marketplaceFiles: readonly string[];
  /** An entry without `source` refers to the directory with the entry's name. */
  impliedSources?: boolean;
  locations: Partial<Record<LocatedKey, ComponentLocation>>;
  /** The locations that apply instead if the root has an Agent Plugins manifest, and the host's own directory among them. */
  standardExtension?: { directory: string; locations: Layout['locations'] };
  /** The format of the files at `locations.rules`. */
  ruleFiles?: RuleFileFormat;
  contextFiles?: ContextFileFormat;
  /** `bin/` is added to the shell's PATH. */
  bin: boolean;
  /** The file format of each kind of component. The default is Markdown with YAML frontmatter. */
  fileCodecs?: Partial<Record<MarkdownKind, keyof typeof FILE_CODECS>>;
  /** A second file format that is read but never written. */
  otherFileCodecs?: Layout['fileCodecs'];
  /** Every truthy value of `disable-model-invocation` counts as true, the strings `no` and `false` included. */
  hasTruthyFlags?: boolean;
  /** Undocumented frontmatter keys of commands and skills that the host reads as the documented key. */
  instructionAliases?: Record<string, string>;
  /** Skills are the system prompts of subagents, and their `allowed-tools` restricts. */
  skillsAreAgents?: boolean;
  /**
   * `header`: frontmatter `name` renames the component. `label`: it adds an alias. Directories may prefix agent names.
   */
  naming: {
    command: 'path' | 'header' | 'label';
    skill: 'header' | 'label';
    agentDirectories?: boolean;
    /** An agent is named by its file, without this optional suffix. Its frontmatter `name` is only a label. */
    agentFileSuffix?: string;
    /** Commands and skills share one namespace, in which this kind gets a name that both have. */
    precedence?: 'command' | 'skill';
  };
  /** A commands directory or plugin root that contains a SKILL.md is loaded as a skill. */
  lenientSkillDiscovery?: boolean;
  agentTools?: {
    /** A blank or map-valued `tools` imposes no restriction. Otherwise it allows no tools. */
    blankIsAbsent?: boolean;
    /** An empty list imposes no restriction either. */
    emptyIsAbsent?: boolean;
    /** `Bash(git:*)` in the denied tools denies Bash entirely. */
    deniesWholeTool?: boolean;
    /** Maps a name in `tools` to the tools that it grants. */
    groups?: Record<string, readonly string[]>;
    /** The frontmatter fields that make an agent read-only, on a host without `tools`. Any one of them counts. */
    readOnlyFields?: Record<string, string | boolean>;
  };
  hooks: {
    /**
     * `grouped` has the `hooks` wrapper and matcher groups; `flat` maps events straight to handlers.
     * `listed` has the wrapper and handlers with a `matcher` of their own, whose `type` is optional. It accepts groups too.
     */
    shape: 'grouped' | 'flat' | 'listed';
    /** Maps the host's event names to neutral ones, where they differ. Emitters write the first name of an event. */
    eventNames?: Record<string, string>;
    /** Translates the handlers and matchers of the `listed` shape. */
    codec?: HooksFileCodec;
    timeoutUnitMs: number;
    /** A `timeout` of at least this value is in milliseconds. */
    millisecondsFrom?: number;
    handlerTypes: readonly string[];
    /** Supported handler keys other than those that the handler type requires. */
    keys: readonly string[];
    /** Handler keys supported only in the frontmatter of a skill or agent. */
    frontmatterKeys?: readonly string[];
    /** Inline hooks in the manifest also need the `hooks` wrapper. Without it the default file is used. */
    wrapsInline?: boolean;
    /** A hooks file may also be a bare map of events. */
    isWrapperOptional?: boolean;
    /** The host refuses the whole plugin if it cannot load a hook of one of these events. */
    requiredEvents?: readonly string[];
    /** Events whose hooks can block a command, and that no other host and no bridge fires. */
    nativeGuardEvents?: readonly string[];
    /** String values among the events, such as `_comment`, are ignored and do not invalidate the file. */
    skipsComments?: boolean;
    /** A matcher that matches `pattern` is a list of exact names. If undefined, every matcher is a regex. */
    nameList?: { pattern: RegExp; separator: RegExp };
    /** On events other than tool events, a matcher is one exact value. */
    hasLiteralMatchers?: boolean;
  };
  mcp: {
    /** The host's names for each transport. Emitters write the first. */
    transports: Partial<Record<'stdio' | 'http' | 'sse' | 'ws', readonly string[]>>;
    /** Supported server keys other than `type`, `command`, `args`, `env` and `url`. */
    keys: readonly string[];
    /** The host's name for each shared `oauth` setting, if it supports only a subset. */
    oauthKeys?: Record<string, string>;
    /** Alternative names of `oauth` settings, which are read but never written. */
    oauthAliases?: Record<string, string>;
    /** The server key that lists the OAuth scopes, where they are not a setting of `oauth`. */
    scopesKey?: string;
    /** The scopes in `oauth` are a list instead of one string. */
    hasScopeList?: boolean;
    /** The transport of every `url`, whatever its `type`. Streamable HTTP then needs the key `httpUrl`. */
    urlTransport?: 'sse';
    /** Names of variables that work only in server definitions. */
    variableAliases?: Record<string, Variable>;
    /** Derives the hooks' data directory from the plugin root, for a server that is told neither. */
    dataFromRoot?: { pattern: string; replacement: string };
    /** A `url` without `type` is an error instead of defaulting to HTTP. */
    typeRequired?: boolean;
    /** Fields in which nothing is interpolated. */
    literalIn?: readonly ServerField[];
    /** Fields in which `${NAME}` remains literal although the host expands it elsewhere. */
    envLiteralIn?: readonly ServerField[];
    /** Variable names that the host expands even in `envLiteralIn` fields. */
    alwaysExpandedEnv?: RegExp;
    /** A server's default working directory, and the base directory of a relative `cwd`. */
    defaultCwd: 'projectDir' | 'pluginRoot';
    cwdBase: 'projectDir' | 'pluginRoot';
  };
  /** The key that wraps the servers of the LSP file, and the host's name for `extensionToLanguage`. */
  lsp?: { wrapper: string; languagesKey: string };
  /** Components that only this host has, by their default path. The manifest key is the plural of the kind. */
  nativeComponents?: Record<string, 'workflow' | 'theme' | 'monitor' | 'app' | 'module'>;
}

export type LayoutDialect = Dialect & { layout: Layout };

export type ServerField = 'command' | 'args' | 'env' | 'cwd' | 'url' | 'headers';

/** Returns the syntax that the host interpolates in a server's `field`. */
export function getServerSyntax(field: ServerField, { layout, syntax }: Dialect): Syntax {
  if (layout?.mcp.literalIn?.includes(field)) return {};
  if (!layout?.mcp.envLiteralIn?.includes(field)) return syntax.mcp;
  return { ...syntax.mcp, env: layout.mcp.alwaysExpandedEnv && syntax.mcp.env, envNames: layout.mcp.alwaysExpandedEnv };
}

/** Splits `list` on whitespace, which keeps long name lists in tables readable. */
export function splitWords(list: string): string[] {
  return list.trim().split(/\s+/);
}

/** Returns a component's name outside a plugin: its qualified name without the plugin prefix. */
export function getUnprefixedName(kind: MarkdownKind, name: string, dialect: Dialect): string {
  return dialect.getQualifiedName(kind, 'plugin0', name).replace(/^.*?plugin0./, '');
}
