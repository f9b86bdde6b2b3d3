import { copySharedData, DataRegistry, getDefaultDataName, hasManagedData } from './data.ts';
import { getInstaller } from './installers.ts';
import { registerProject } from './projects.ts';
import type { StoreState } from './records.ts';

/**
 * Converts the state of store version 1, which knew a project only by its path and gave installs of one id the same data
 * directory. The first such install keeps that directory, and each other gets a copy. The result is deterministic, and
 * is saved by the next command that changes the state.
 */
export function migrateFromVersion1(
  home: string,
  old: Pick<StoreState, 'marketplaces' | 'installs'>,
): Omit<StoreState, 'storeVersion'> {
  const state = { ...old, projects: [], data: [] };
  const registry = new DataRegistry(state);
  for (const project of new Set(old.installs.map((record) => record.project))) {
    if (project !== undefined) registerProject(state, project);
  }
  for (const record of old.installs) {
    const { host, project, port } = record;
    if (host && port && project !== undefined && getInstaller(host).type === 'command') port.scope = 'project';
    // The bridge in an existing OpenCode install uses the shared directory, so its copy is made when it is updated.
    if (!hasManagedData(record) || (host && registry.get(getDefaultDataName(record)))) continue;
    const data = registry.assign(record, [record.source]);
    record.data = data.directory;
    copySharedData(home, record, data);
  }
  return state;
}
