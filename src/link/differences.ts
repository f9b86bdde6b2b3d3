import path from 'node:path';
import { getUnsupportedReason } from '../formats/opencode/emitter/hooks.ts';
import { planPlugin } from '../emitters/plan-plugin.ts';
import { createDiskTree } from '../files/disk.ts';
import { findPackageDependents } from '../transforms/file-references/required-files.ts';
import { opencode } from '../formats/opencode/dialect.ts';
import { packagesNotInstalled } from '../diagnostics/codes/port-files.ts';
import { linkedGuardBlocks } from '../diagnostics/codes/link.ts';
import { unsafeAllowed } from '../diagnostics/codes/porting.ts';
import { collectRefusal, type Diagnostic } from '../diagnostics/diagnostic.ts';
import { listAllHooks, isGuard } from '../ir/inventory.ts';
import { hasBehaviorDifference } from '../ir/plan.ts';
import type { Plugin } from '../ir/types.ts';
import type { DiscoveredPlugin } from './read-linked.ts';
import { createEmitOptions } from '../convert/emit-options.ts';

function listUninstalledPackages(plugin: Plugin, root: string): Diagnostic[] {
  const dependents = collectRefusal([], () => findPackageDependents(plugin, createDiskTree(root), '')) ?? [];
  return dependents.map(([{ location, isGuard }, [required]]) => {
    const details = { host: opencode.title, command: required?.installCommand ?? '', directory: root, isGuard };
    return { ...packagesNotInstalled(location, details), plugin: plugin.name };
  });
}

/** Reports how linked plugins behave differently in OpenCode. The bridge runs them as it runs converted plugins. */
export async function reportLinkDifferences(linked: readonly DiscoveredPlugin[]): Promise<Diagnostic[]> {
  const options = createEmitOptions(
    linked.map(({ plugin }) => plugin),
    { allowUnsafe: true },
  );
  const differences: Diagnostic[] = [];
  for (const { plugin, root } of linked) {
    // A linked plugin runs in place, so its persistent data needs no preservation.
    const plan = await planPlugin({ ...plugin, persistentData: [] }, 'opencode', { ...options, runsInPlace: true });
    const differing = plan.components.filter(hasBehaviorDifference);
    const codes = new Set(differing.flatMap((component) => component.codes ?? []));
    codes.delete(unsafeAllowed.code);
    const hooks = listAllHooks(plugin);
    const blocking = hooks.filter(isGuard).flatMap((hook) => {
      const reason = getUnsupportedReason(hook);
      return reason ? { ...linkedGuardBlocks(hook.place, { reason, name: plugin.name }), plugin: plugin.name } : [];
    });
    const uninstalled = listUninstalledPackages(plugin, root);
    const source = root.slice(0, root.length - plugin.root.length);
    for (const diagnostic of [...blocking, ...uninstalled, ...plan.diagnostics.filter(({ code }) => codes.has(code))]) {
      differences.push({ ...diagnostic, file: path.resolve(source, diagnostic.file) });
    }
  }
  return differences;
}
