// The records of the store's state file.
import type { Format } from '../ir/types.ts';
import type { Host, Source } from './sources.ts';

export type { Host };

export const STORE_VERSION = 2;

export interface MarketplaceRecord {
  name: string;
  source: Source;
  /** The commit, version or hash that was last fetched. */
  pin?: string;
  folder: string;
}

/** Where an install applies: to a host or to the store itself, and to one project or to the user. */
export interface Target {
  host?: Host;
  project?: string;
  /** The directory of a user install on a directory-based host. Recorded because the environment may change. */
  folder?: string;
}

/** The settings needed to read a plugin again. */
export interface PluginOrigin {
  source: Source;
  /** The entry name, if the source is a marketplace. */
  entry?: string;
  from?: Format;
  /** The literal credentials that the user chose to keep, named by the variables that would replace them. */
  keepCredentials?: readonly string[];
  /** The git-ignored paths of the source that are copied anyway. */
  include?: readonly string[];
}

export interface InstallRecord extends Target, PluginOrigin {
  /** `name@source`, where the source is a marketplace's name or a kind of source. */
  id: string;
  name: string;
  version?: string;
  format: Format;
  pin?: string;
  /** The directory name of the plugin's copy under `packages`, which plugport never rewrites. */
  package: string;
  /** The copy before the last update, kept for agents that are still running from it. */
  previous?: string;
  /** The digest of the package that the user approved. */
  trusted: string;
  enabled: boolean;
  dependencies: string[];
  persistentData: string[];
  /** The `directory` of its `DataRecord`. Absent where the host manages the plugin's data. */
  data?: string;
  /** The plugin's name on its host and its port options, for later updates. */
  port?: {
    name: string;
    allowUnsafe?: boolean;
    models?: Record<string, string>;
    /** For a project's install on a host with a plugin command: the `--scope` of that command. */
    scope?: string;
    /** Each value that the host's configuration variable had at an `install`; empty where it was unset. */
    configDirectories?: string[];
    /** The project has moved since the host's `install` ran, so the host's own record has the old path. */
    moved?: boolean;
    /** Only while a host's command runs: the `configDirectories` in which the user had disabled the plugin. */
    disabledIn?: string[];
  };
  sync?: SyncRecord;
}

/** Whether a project's manifest lists an install's host, or its user selected the host with `sync --to`. */
export type SyncReason = 'listed' | 'requested';

/** What `sync` records about an install that a project's lockfile requires. */
export interface SyncRecord {
  /** Identifies the lock entry that was installed. */
  key: string;
  /** Keyed by project id. An install at user scope may have several owners. */
  owners: Record<string, SyncReason>;
  /** The user had installed it by hand, so `sync` neither removes it nor replaces it with another revision. */
  isManual?: boolean;
  /** The id of the host's own copy of the plugin, which the project's personal settings disable. */
  shadowedId?: string;
  /** For a local source: the paths that were read, and their fingerprint at that time. */
  localSource?: { paths: string[]; fingerprint: string };
  /** For a host: the port's receipt, and the directory that the receipt's paths are relative to. */
  output?: { directory: string; receipt: string };
}

export interface ProjectRecord {
  /** Part of the name of the project's marketplace on a host. It does not change when the project moves. */
  id: string;
  path: string;
  /** Identifies the directory across renames, if its file system supports that. */
  identity?: string;
}

/** The owner of a data directory. It survives an uninstall, so that only the same plugin gets the data again. */
export interface DataRecord extends Target {
  name: string;
  /** The source that was installed and, for a marketplace entry, the one that its files came from. */
  sources: Source[];
  /** The directory name under `data/`. */
  directory: string;
  /** The directory name under `kept/` where `persistentData` paths are saved between copies. */
  kept: string;
}

export interface StoreState {
  storeVersion: typeof STORE_VERSION;
  marketplaces: MarketplaceRecord[];
  installs: InstallRecord[];
  projects: ProjectRecord[];
  data: DataRecord[];
}
