// Records the files that each guard requires. The hook engine blocks the call while one is missing.
import { joinPath } from '../../files/paths.ts';
import type { SourceTree } from '../../files/tree.ts';
import { listAllHooks, isGuard } from '../../ir/inventory.ts';
import type { Agent, Hook, Instruction, Plugin } from '../../ir/types.ts';
import { listEntryPoints, type EntryPoint } from './entry-points.ts';
import { findLockedPackages, listMissingPackages, type LockedPackages } from './packages.ts';
import { traceEntryPoint, type FileIndex, type Trace } from './trace.ts';

type RequiredFiles = NonNullable<Hook['requiredFiles']>;

/** A copy of `plugin` in which each hook, those in frontmatter too, is replaced by the result of `transform`. */
export function mapHooks(plugin: Plugin, transform: (hook: Hook) => Hook): Plugin {
  const mapOwner = <Owner extends Agent | Instruction>(owner: Owner): Owner =>
    owner.hooks.length > 0 ? { ...owner, hooks: owner.hooks.map(transform) } : owner;
  return {
    ...plugin,
    hooks: plugin.hooks.map(transform),
    commands: plugin.commands.map(mapOwner),
    skills: plugin.skills.map(mapOwner),
    agents: plugin.agents.map(mapOwner),
  };
}

export function listRequiredPackages(
  trace: Trace,
  locked: LockedPackages | undefined,
  index: FileIndex,
): RequiredFiles {
  if (!locked) return [];
  return listMissingPackages(trace, locked, index).map((path) => ({ path, installCommand: locked.installCommand }));
}

/** Returns the entry points that lack locked packages, for a plugin that runs in place at `root` in `tree`. */
export function findPackageDependents(plugin: Plugin, tree: SourceTree, root: string): [EntryPoint, RequiredFiles][] {
  const index: FileIndex = {
    has: (path) => tree.resolvesToFile(joinPath(root, path)),
    read: (path) => (tree.isFile(joinPath(root, path)) ? tree.getContent(joinPath(root, path)) : undefined),
    list: (directory) => tree.listEntries(joinPath(root, directory)).map(({ name }) => name),
  };
  const locked = plugin.layout === 'plugin' ? findLockedPackages(index) : undefined;
  const entryPoints = locked ? listEntryPoints(plugin).filter(({ command }) => command) : [];
  return entryPoints.flatMap((entryPoint) => {
    const requiredFiles = listRequiredPackages(traceEntryPoint(entryPoint, index), locked, index);
    return requiredFiles.length > 0 ? [[entryPoint, requiredFiles]] : [];
  });
}

/** Makes the guards of a plugin that runs in place block while their locked packages are missing. */
export function requireLockedPackages(plugin: Plugin, tree: SourceTree): void {
  if (!listAllHooks(plugin).some(isGuard)) return;
  for (const [{ hook }, requiredFiles] of findPackageDependents(plugin, tree, plugin.root)) {
    if (hook && isGuard(hook)) hook.requiredFiles = [...(hook.requiredFiles ?? []), ...requiredFiles];
  }
}
