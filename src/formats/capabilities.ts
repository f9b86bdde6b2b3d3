import type { Behavior } from '../ir/behaviors.ts';
import type { ComponentKind, EntrySource, ToolId, Variable } from '../ir/types.ts';
import type { MarkdownKind } from './dialect.ts';

/** Host properties, beyond the dialect, that only emitters of directory formats need. */
export interface Capabilities {
  /** The names that the host accepts, where it is stricter than a file system. */
  names?: Partial<Record<MarkdownKind, { pattern: RegExp; reserved?: readonly string[] }>>;
  /** Frontmatter fields without which the host skips a component. */
  required: Partial<Record<MarkdownKind, readonly ('name' | 'description')[]>>;
  /** The only frontmatter fields allowed in a skill. */
  skillKeys?: readonly string[];
  /** In characters for a description, in bytes for a whole file. */
  limits?: { description?: number; file?: number };
  /** The syntax of tool lists in frontmatter. */
  toolLists: 'array' | 'commas' | 'spaces';
  /** The tool listed to mean "no tools", where an empty list might mean "all tools". */
  noopTool?: string;
  /** Every host tool without a neutral id. The host does not recognize any other unknown name. */
  otherTools?: readonly string[];
  /** Maps entries of `otherTools` to the neutral id of the equivalent tool. */
  equivalentTools?: Record<string, ToolId>;
  /** Denying a tool also denies its `equivalentTools`. */
  deniesEquivalentTools?: boolean;
  /** Tools that the host has but does not offer by default. */
  hiddenTools?: readonly string[];
  colors?: readonly string[];
  /** Skill fields that apply only to a forked skill. */
  forkOnly?: readonly string[];
  /** A user-invoked skill runs inline in the conversation; only the Skill tool forks it. */
  forksOnlyByTool?: boolean;
  /** The host lists commands to the model, like skills. */
  offersCommands?: boolean;
  /** What a user types before the name of a skill, if not a slash. */
  skillPrefix?: string;
  /** The user types a skill's name after the plugin's and a colon, but the skill tool accepts only the bare name. */
  hasBareSkillNames?: boolean;
  /** The manifest can list a skill outside the default directory. */
  listsSkills?: boolean;
  /** The host installs a plugin's locked npm packages when it installs the plugin. */
  installsPackages?: boolean;
  /** Present if a plugin can activate an output style. `userSelectable` is whether the user can select one. */
  styles?: { userSelectable: boolean };
  /** The user setting that removes the variables of options from the model's shell, and not from hooks and servers. */
  optionFilter?: string;
  /** Describes a variable's location to the model, where the host provides no exact path. */
  variableDescriptions?: Partial<Record<Variable, (plugin: string) => string>>;
  /** Directories and files that the host loads in addition to the locations in its dialect. */
  extraLoadedPaths?: readonly string[];
  /** The host prefers a root `plugin.json` of the Agent Plugins standard to its own manifest. */
  prefersStandard?: boolean;
  /** Native component kinds that the host parses but never runs. */
  ignoredKinds?: readonly ComponentKind[];
  /** The plugin settings keys that the host applies. Undefined if the host does not specify them. */
  settings?: readonly string[];
  manifest: {
    /** The only keys allowed in the manifest. */
    keys?: readonly string[];
    version?: RegExp;
    /** The version to write for a plugin without one, on a host that requires it. */
    defaultVersion?: string;
    /** The only keys allowed for an author or a marketplace's owner. */
    personKeys?: readonly string[];
    /** The pattern that the author's email address must match. */
    email?: RegExp;
    /** The host honours `defaultEnabled`. */
    optIn?: boolean;
    /** If set, options require a title and description and also accept these keys. Otherwise defaults are scalars. */
    richOptions?: readonly string[];
    /** `listed`: the installer uses the marketplace manifest's list. `advisory`: dependencies are not installed. */
    dependencies?: 'versioned' | 'listed' | 'advisory';
  };
  mcp: {
    /** Servers are defined in the manifest instead of a separate file. */
    inline?: boolean;
    schema?: string;
    /** `named`: servers receive only the variables that they declare. `withheld`: they may receive none. */
    environment?: 'named' | 'withheld';
    /** The pattern that `command` must match. */
    commandPattern?: RegExp;
    /** The only fields in which a sensitive option is interpolated. */
    secretsOnlyIn?: readonly ('env' | 'headers')[];
    /** The host tolerates an entry whose `url` the user has yet to set. */
    placeholders?: boolean;
    /** `oauth` must name its grant. */
    oauthGrant?: string;
    /** The only `oauth` setting in which variables are interpolated. */
    oauthSecret?: string;
    /** The pattern that `url` must match, on a host that requires secure URLs. */
    urlPattern?: RegExp;
    /** A server is skipped if two of its headers differ only in letter case. */
    uniqueHeaders?: boolean;
    /** A server whose name has characters other than letters, digits, `_` and `-` is listed but never started. */
    plainNames?: boolean;
  };
  marketplace?: {
    sources: readonly EntrySource['type'][];
    ownerRequired?: boolean;
    /** The only keys allowed in an entry. The marketplace's own description and version then go under `metadata`. */
    entryKeys?: readonly string[];
    reserved?: readonly string[];
    /** An archive is a `url` source of this `type`, and needs its hash. */
    archiveType?: string;
    /** The object that has an archive's `headers`, and the header names that the host refuses. */
    archiveHeaders?: { parent: 'entry' | 'source'; denied?: readonly string[] };
    /** An npm source's `registry` must be an HTTPS URL without credentials. */
    httpsRegistryOnly?: boolean;
    /** The host reads `allowCrossMarketplaceDependenciesOn`. */
    dependencyAllowlist?: boolean;
    /** `plugins` may be an object whose keys are the entries' names. */
    keyedEntries?: boolean;
    /** `metadata.pluginRoot` applies to `./x` as well as to a bare `x`. */
    pluginRootForAllPaths?: boolean;
    /** A second key for a git source's `sha`. */
    shaAlias?: string;
  };
  /** The host skips an agent whose prompt has fewer characters. */
  minAgentPromptLength?: number;
  /** The host raises a lower `maxTurns` of an agent to this value. */
  minAgentTurns?: number;
  /** A sentence about commands in subdirectories, reported once for a plugin that has one. */
  nestedCommandCaveat?: string;
  /** One-sentence behaviour differences that affect every component of a kind and cannot be bridged. */
  caveats?: Partial<Record<ComponentKind, { message: string; partial?: boolean; affects?: readonly Behavior[] }>>;
  /** Returns shell lines that try the output. `directory` is already quoted; lines starting with `#` are hints. */
  tryPlugin: (directory: string, plugin: string) => string[];
  tryMarketplace?: (directory: string, plugin: string) => string[];
}
