// What `plugport build` must know about a host, beyond its layout, to let it share a repository with other hosts.
import type { Diagnostic } from '../diagnostics/diagnostic.ts';
import type { SourceTree } from '../files/tree.ts';
import type { PlannedFile } from '../ir/plan.ts';
import type { Json, JsonObject, Plugin } from '../ir/types.ts';
import type { LocatedKey } from './dialect.ts';

export interface Publishing {
  /** Manifests that the host reads in preference to its own. */
  precedingManifests?: readonly string[];
  /** Marketplace manifests that the host reads in preference to its own. */
  precedingMarketplaceFiles?: readonly string[];
  /** Keys whose paths add to the default location, and replace the components there that have the same name. */
  shadowingKeys?: readonly LocatedKey[];
  /** The tool that loads a skill, if it accepts the `path` of one of two skills that have the same name. */
  skillPathTool?: string;
  /** Keys whose paths replace the default location, unless the list is empty. */
  nonEmptyKeys?: readonly LocatedKey[];
  /** Model names for which the host uses the session's model, as if the field were absent. */
  ignoredModels?: readonly string[];
  /** Directories that a polyfill adds to a port, and that work at any path. */
  movableDirectories?: readonly string[];
  /** The host has no marketplaces, and its install command accepts the URL of a repository. */
  installsFromUrl?: boolean;
  /** Imports the packager of a host that has no manifest, and loads a repository as a package. */
  loadPackager?: () => Promise<RepositoryPackager>;
}

export interface GeneratedFile extends PlannedFile {
  /** The source file that it is derived from, relative to the repository root. Undefined for plugport's own programs. */
  origin?: string;
}

/** Fields to set, by the key of the components' kind and then by the name of a component. `null` removes a field. */
export type ComponentOverrides = Partial<Record<'commands' | 'skills' | 'agents', Record<string, JsonObject>>>;

export interface PackagerContext {
  /** The repository, without generated files. */
  tree: SourceTree;
  /** The directory for the host's generated files, relative to the repository root. */
  directory: string;
}

export interface PackagedPlugin {
  plugin: Plugin;
  /** The plugin's ordinary plan as a package. */
  files: readonly PlannedFile[];
  overrides: ComponentOverrides;
  /** Whether `file`, whose path is relative to the plugin root, is in the source with the same content. */
  isSourceFile: (file: PlannedFile) => boolean;
}

export interface RepositoryPackager {
  /** The package manifest at the repository root. */
  manifest: string;
  /** `copyReason` is set if the plugin's files are copied, because those of the source cannot be used. */
  planPlugin(port: PackagedPlugin, context: PackagerContext): { files: GeneratedFile[]; copyReason?: string };
  /** Plans the package's entry point, and its manifest unless the repository has one of its own. */
  planEntryPoint(
    about: Pick<Plugin, 'name' | 'manifest'>,
    context: PackagerContext,
  ): { files: GeneratedFile[]; manifest?: JsonObject; diagnostics: Diagnostic[]; packageName: string };
  /** Returns the key paths and values that make the repository's own `manifest` load the entry point. */
  listManifestEdits(manifest: JsonObject, context: PackagerContext): [keys: string[], value: Json][];
  /** Returns shell lines that install the package from the git repository at `url`, and show how to select `firstOfSeveral`. */
  getInstallCommands(packageName: string, url: string, firstOfSeveral?: string): string[];
}
