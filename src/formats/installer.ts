import { splitWords } from './dialect.ts';

export type InstallStep = 'install' | 'update' | 'enable' | 'disable' | 'uninstall';

/** A host that loads every plugin in its directories. Disabling a plugin removes its files. */
export interface DirectoryInstaller {
  type: 'directory';
  /** Whether plugins can be installed for one project. */
  hasProjectScope: boolean;
  /** The directory in a project that contains the bridge and a `.gitignore` of its own. */
  bridgePath?: string;
  getUserDirectory(): string;
  /** Returns what the user must do for a change to take effect. */
  getInstructions(name: string, isEnabled: boolean): string;
  /** Returns the name of a plugin's data directory in the store. Undefined if the host manages plugin data. */
  getManagedDataName?(name: string): string;
}

/** For a host without marketplaces, which links the directory of each port and loads it in place. */
export interface DirectoryLinks {
  /** The directory that the host has linked as `name`. `configValue` is that of the installer's `configVariable`. */
  readLink(name: string, configValue: string | undefined): string | undefined;
  /** What keeps `install` from prompting. `files` are in its working directory. A printed command has none of it. */
  unattended: { args: string[]; env: Record<string, string>; files: Record<string, string> };
}

/** A host that keeps its own install records. Its CLI runs each step. */
export interface CommandInstaller {
  type: 'command';
  /** Whether plugins can be installed for one project. */
  hasProjectScope: boolean;
  program: string;
  /** The environment variable that selects the host's configuration directory. */
  configVariable?: string;
  /** Registers a local marketplace. A host has either this or `links`. */
  registerArgs?: string[];
  links?: DirectoryLinks;
  /** True if the host has a `local` scope: one project, in a settings file that is not committed. */
  hasLocalScope?: boolean;
  /** True if the host loads a project install only at the path in its own record. */
  loadsByProjectPath?: boolean;
  /** A step without arguments needs no command. */
  steps: Record<InstallStep, string[]>;
  /** Match the host's error output when a step fails only because it was already done. */
  alreadyDonePatterns?: Partial<Record<InstallStep | 'register', RegExp>>;
  /** True if every install is enabled at user scope. A project install is then disabled there and re-enabled. */
  installsForUser?: boolean;
  /** Matches the host's output when it fails with exit code 0. */
  failurePattern?: RegExp;
  /** True if the host copies each version only once, so that every change needs a new version. */
  cachesVersions?: boolean;
  /** Files that the host loads only from its configuration directory. They are there while the plugin is enabled. */
  configFiles?: {
    /** Their directory in the port, and in the configuration directory. */
    from: string;
    to: string;
    /** The configuration directory if `configVariable` is not set, relative to the home directory. */
    defaultDirectory: string;
  };
  /** For a host without `installedState`: the file in its configuration directory that stores the enabled flags. */
  flagsFile?: {
    name: string;
    /** Returns a pattern with two groups: the text before the flag of the plugin `id`, and `true` or `false`. */
    createPattern: (id: string) => RegExp;
  };
}

/** `{scope}` is interpolated. The marketplace directory or the plugin id is appended. */
export const createStepArgs = (group: string, uninstallFlags = ''): CommandInstaller['steps'] => ({
  install: splitWords(`${group} install --scope {scope}`),
  update: splitWords(`${group} update --scope {scope}`),
  enable: splitWords(`${group} enable --scope {scope}`),
  disable: splitWords(`${group} disable --scope {scope}`),
  uninstall: splitWords(`${group} uninstall --scope {scope} --keep-data ${uninstallFlags}`),
});

export type Installer = DirectoryInstaller | CommandInstaller;
