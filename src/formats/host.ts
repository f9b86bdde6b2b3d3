import type { Emitter } from '../emitters/emitter.ts';
import type { SourceTree } from '../files/tree.ts';
import type { HookCodec } from './hook-codec.ts';
import type { HostState } from './installed-state.ts';
import type { Installer } from './installer.ts';
import type { ReadCollector, PluginReadResult } from './readers/read-result.ts';
import type { RootManifestRules } from './root-manifest.ts';
import type { StandaloneLayout } from './standalone-layout.ts';
import type { Extra, Format, JsonObject, McpServer, Plugin, Tool, ToolId } from '../ir/types.ts';
import type { HostChecks } from '../lint/lint-context.ts';
import type { Capabilities } from './capabilities.ts';
import type { Dialect } from './dialect.ts';
import type { HostDriver } from './driver.ts';
import type { HostKeys } from './keys.ts';
import type { PermissionSyntax } from './permissions.ts';
import type { Publishing } from './publishing.ts';
import type { Protocol } from './protocol.ts';
import type { Polyfill } from '../polyfills/polyfill.ts';

/**
 * Everything that plugport knows about one host. Generic code gets it from `HOSTS` in `registry.ts`.
 *
 * A `load` member imports its module on first use. Each bundle contains only the members that scripts/host-members.ts
 * selects for it, so a definition must be one object literal without spreads.
 */
export interface HostDefinition {
  /** File locations, names, tools, events and placeholder syntax. */
  dialect: Dialect;
  /** The tool names that the model sees, in any version of the host, where they are not the one in the dialect. */
  modelToolNames?: Partial<Record<ToolId, readonly string[]>>;
  /** The host also loads the skills in this format's project and user configuration. */
  loadsSkillsOf?: Format;
  /** How the host runs hooks and passes arguments. */
  protocol: Protocol;
  /** Translates the host's hook event names and JSON. */
  hookCodec: HookCodec;
  /** What the shared plugin emitter may write. Undefined if plugins are not a directory with a manifest. */
  capabilities?: Capabilities;
  /** Workarounds that the shared plugin emitter applies in this order, and that the reader reverts. */
  polyfills?: readonly Polyfill[];
  /** The keys that the host reads and that the IR does not model. */
  knownKeys: HostKeys;
  /** How to tell its `plugin.json` at the plugin root from those of other hosts. */
  rootManifest?: RootManifestRules;
  /** Where a project or home directory stores configuration outside plugins, for the shared project reader. */
  project?: StandaloneLayout;
  /** Where the host records the plugins that it has installed. Undefined if plugport cannot read them. */
  installedState?: HostState;
  /** Whether the project setting `setting` restricts the tools of `server`. */
  restrictsServer?: (setting: Extra, server: McpServer) => boolean;
  /** Removes the components that a project's permission settings disable, before it is packaged as a plugin. */
  omitDeniedComponents?: (plugin: Plugin, collector: ReadCollector) => void;
  /** Recognizes the sources that `loadReader` reads. */
  projectDetector?: ProjectDetector;
  /** How `plugport install` adds plugins to the host. Undefined for a format that is not one program. */
  installer?: Installer;
  /** What `plugport build` must know to let the host share a repository with others. */
  publishing?: Publishing;
  /** Imports the host's lint rules. */
  loadChecks: () => Promise<HostChecks>;
  /** Imports the host's own emitter. Without one, the shared plugin emitter writes from `capabilities`. */
  loadEmitter?: () => Promise<Emitter>;
  /** Imports the host's own reader, for a host whose sources the shared readers cannot read. */
  loadReader?: () => Promise<HostReader>;
  /** Imports the conversion of tool arguments, for a host whose hooks see them in a form of its own. */
  loadToolCodec?: () => Promise<ToolCodec>;
  /** Imports the syntax of the host's permission settings, in which `migrate` prints a project's rules. */
  loadPermissionSyntax?: () => Promise<PermissionSyntax>;
  /** Imports the driver for `plugport test`. Undefined if the host cannot run headless against a scripted model. */
  loadDriver?: () => Promise<HostDriver>;
}

export interface ProjectDetector {
  /** The directory in a project that contains the host's configuration and the ports to it. */
  directory: string;
  /** The host's settings files, beside `directory`. */
  configFiles: readonly string[];
  /** With `isForced`, the user named the format, so directories that other formats also use count. */
  detect: (tree: SourceTree, isForced: boolean) => boolean;
}

export interface HostReader {
  readProject: (tree: SourceTree) => Promise<PluginReadResult[]>;
  /** Restores the tools and modules of a plugin whose code was ported from this host. */
  restoreCode: (plugin: Plugin) => Promise<Plugin>;
}

export interface ToolCodec {
  /** Returns the neutral call for `args` of `tool`, which the host calls `name`. Paths are resolved against `cwd`. */
  decode: (tool: Tool, name: string, args: JsonObject, cwd: string) => { tool: Tool; input: JsonObject };
  encode: (call: { tool: Tool; input: JsonObject }) => JsonObject;
}
