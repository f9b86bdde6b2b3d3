import { HOSTS } from '../formats/registry.ts';
import { listRunnableComponents } from '../ir/inventory.ts';
import { isObject } from '../ir/json.ts';
import type { Json, JsonObject, Plugin } from '../ir/types.ts';
import { resolveReferences } from '../transforms/references.ts';
import { KINDS, revertKinds, type MarksByComponent } from './component-kinds.ts';
import { revertLauncher } from './launcher.ts';
import { revertNameFooter } from './name-footer.ts';
import { revertNotLoadedSuffix } from './not-loaded-suffix.ts';
import { revertFooter } from './prompt-footer.ts';
import { revertRuleHooks } from './rule-hooks.ts';
import { revertRuleSkills } from './rule-skills.ts';
import { revertServerRoot } from './server-root.ts';
import { revertSkillPrefix } from './skill-prefix.ts';
import { revertSkillRelativeRoot } from './skill-relative-root.ts';

/**
 * Resolves references in newly read plugins and reverts the polyfills of earlier ports, so that polyfills never nest.
 * References resolve by the kinds that the host sees, so kinds are reverted last. Returns a function that does the same
 * for a new copy of one of `plugins`, if that has no kinds to revert.
 */
export function resolveAndRevertPolyfills(plugins: readonly Plugin[]): (copy: Plugin) => void {
  const marksByComponent: MarksByComponent = new Map();
  for (const plugin of plugins) revertPlugin(plugin, marksByComponent);
  const resolveCopy = resolveReferences(plugins);
  const updateReferences = marksByComponent.size > 0 ? revertKinds(plugins, marksByComponent) : undefined;
  const finishPlugin = (plugin: Plugin): void => {
    updateReferences?.(plugin);
    revertRules(plugin);
  };
  plugins.forEach(finishPlugin);
  return (copy) => {
    revertPlugin(copy, new Map());
    resolveCopy(copy);
    finishPlugin(copy);
  };
}

function revertRules(plugin: Plugin): void {
  revertRuleHooks(plugin);
  revertRuleSkills(plugin);
  if (!plugin.rules) return;
  // A port contains a copy of each rule's source file, which its host does not load.
  const rulePaths = new Set(plugin.rules.map(({ path }) => path));
  plugin.files = plugin.files.map((file) => (rulePaths.has(file.path) ? { ...file, role: 'definition' } : file));
}

function revertPlugin(plugin: Plugin, marksByComponent: MarksByComponent): void {
  const { dialect, capabilities, polyfills: listedPolyfills = [] } = HOSTS[plugin.format];
  for (const { prompt } of listRunnableComponents(plugin)) revertNameFooter(prompt);
  if (!capabilities || plugin.layout !== 'plugin') return;
  const polyfills = listedPolyfills.toReversed();
  for (const kind of KINDS) {
    const syntax = dialect.syntax[kind];
    for (const component of plugin[`${kind}s`]) {
      for (const polyfill of polyfills)
        if (polyfill.stage !== 'files') component.prompt = polyfill.revert(component.prompt, syntax, dialect);
      const marks = revertFooter(component);
      if (marks) marksByComponent.set(component, marks);
      if (kind === 'skill' && !syntax.variables?.includes('pluginRoot'))
        component.prompt = revertSkillRelativeRoot(component.prompt, component.path ?? '');
      revertSkillPrefix(component.prompt, plugin.name, capabilities);
    }
  }
  for (const polyfill of polyfills) if (polyfill.stage === 'files') polyfill.revert(plugin, dialect);
  revertNotLoadedSuffix(plugin.files);
  removeHookPointer(plugin);
  for (const server of plugin.mcpServers) {
    revertLauncher(server, plugin);
    revertServerRoot(server, dialect, plugin.name);
  }
}

/** Removes a manifest extension that only points to the hooks file, once the hooks have been read. */
function removeHookPointer({ format, hooks, manifest }: Plugin): void {
  const { namespace } = HOSTS[format].protocol.quirks.extension ?? {};
  if (!namespace || hooks.length === 0) return;
  const hasOnlyKey = (value: Json | undefined, key: string): value is JsonObject =>
    isObject(value) && Object.keys(value).join() === key;
  const isPointer = (value: Json): boolean => hasOnlyKey(value, namespace) && hasOnlyKey(value[namespace], 'hooks');
  manifest.extras = manifest.extras.filter(({ value }) => !isPointer(value));
}
