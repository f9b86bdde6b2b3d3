// Tracks projects across moves. The store holds all that is needed for it, so nothing is written into a project.
import fs from 'node:fs';
import path from 'node:path';
import { listAncestorDirectories } from '../files/ancestors.ts';
import { computeDigest } from '../files/digest.ts';
import { isSystemError, resolveRealPath } from '../files/disk.ts';
import { toTreePath } from '../files/paths.ts';
import { tryReadTextFile } from '../files/text-files.ts';
import { listHostStates } from '../formats/registry.ts';
import type { InstallRecord, ProjectRecord, StoreState, Target } from './records.ts';
import type { Source } from './sources.ts';

/**
 * The inode and creation time of `directory`, which a rename keeps. Undefined if it is missing or its file system
 * records no creation time, since the inode alone is reused as soon as a directory is deleted.
 */
function getDirectoryIdentity(directory: string): string | undefined {
  try {
    const { ino, birthtimeNs } = fs.statSync(directory, { bigint: true });
    return birthtimeNs > 0n ? `${ino}-${birthtimeNs}` : undefined;
  } catch (error) {
    if (isSystemError(error)) return undefined;
    throw error;
  }
}

/** Returns the id of the project at `directory`, or the id that `registerProject` would assign. */
export function getProjectId({ projects }: Pick<StoreState, 'projects'>, directory: string): string {
  const registered = projects.find((project) => project.path === directory);
  if (registered) return registered.id;
  let id = computeDigest(directory).slice(0, 8);
  // A project that has moved keeps the id of its first path.
  while (projects.some((project) => project.id === id)) id = computeDigest(id).slice(0, 8);
  return id;
}

/** Records the directory that is now at the real path `directory` as the project of that path. */
export function registerProject(state: Pick<StoreState, 'projects'>, directory: string): void {
  const record = { id: getProjectId(state, directory), path: directory, identity: getDirectoryIdentity(directory) };
  const index = state.projects.findIndex((project) => project.path === directory);
  state.projects[index < 0 ? state.projects.length : index] = record;
}

/** The projects whose `sync` requires `record`, except those that no longer exist. */
export function listOwners({ sync }: InstallRecord, { projects }: StoreState): ProjectRecord[] {
  return sync ? projects.filter(({ id, path: directory }) => sync.owners[id] && fs.existsSync(directory)) : [];
}

/** Each project has its own marketplace on a host, so that two can have different versions of a plugin. */
export function getMarketplaceName(state: StoreState, { project }: Target): string {
  return project === undefined ? 'plugport' : `plugport-${getProjectId(state, project)}`;
}

/** Updates `state` for each project that has moved to `start` or to one of its ancestors. Returns whether any has. */
export function relocateProjects(state: StoreState, start = '.'): boolean {
  if (state.projects.length === 0) return false;
  let hasChanged = false;
  for (const directory of listAncestorDirectories(resolveRealPath(start), () => false)) {
    const project = findMovedProject(state, directory);
    if (!project) continue;
    const replaced = state.projects.find((other) => other.path === directory);
    // The replaced project's installs apply nowhere until its own directory is found.
    if (replaced) moveProject(state, replaced, `${directory}.replaced-${replaced.id}`);
    moveProject(state, project, directory);
    registerProject(state, directory);
    hasChanged = true;
  }
  return hasChanged;
}

function findMovedProject(state: StoreState, directory: string): ProjectRecord | undefined {
  const identity = getDirectoryIdentity(directory);
  const registered = state.projects.find((project) => project.path === directory);
  if (registered && registered.identity === identity) return undefined;
  // A bind mount or a snapshot has the same identity at two paths, and is not a move.
  const renamed = state.projects.find(
    (project) => identity && project.identity === identity && getDirectoryIdentity(project.path) !== identity,
  );
  if (renamed || registered) return renamed;

  // A move to another file system changes the identity, but a host's settings in the project still name its id.
  const settings = listHostStates()
    .flatMap(({ projectSettings }) => projectSettings)
    .map((file) => tryReadTextFile(path.join(directory, file)))
    .join();
  return state.projects.find(
    ({ id, path: previousPath }) => settings.includes(`@plugport-${id}"`) && !fs.existsSync(previousPath),
  );
}

/** Rewrites the project's path in every record, and the path of each local source that moved with it. */
function moveProject(state: StoreState, project: ProjectRecord, destination: string): void {
  const origin = project.path;
  const movePath = (file: string): string => {
    const relativePath = toTreePath(origin, file);
    const moved = relativePath === undefined ? file : path.join(destination, relativePath);
    return fs.existsSync(moved) ? moved : file;
  };
  const moveSource = (source: Source): Source =>
    source.type === 'local' ? { ...source, path: movePath(source.path) } : source;

  project.path = destination;
  for (const record of state.installs) {
    record.source = moveSource(record.source);
    if (record.project !== origin) continue;
    record.project = destination;
    if (record.port?.scope) record.port.moved = true;
  }
  for (const record of state.data) {
    record.sources = record.sources.map(moveSource);
    if (record.project === origin) record.project = destination;
  }
  for (const record of state.marketplaces.filter(({ source }) => source.type === 'local')) {
    record.source = moveSource(record.source);
    record.folder = movePath(record.folder);
  }
}
