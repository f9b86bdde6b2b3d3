// Bounds the memory of a large marketplace. Once a plugin has been checked, it is replaced by its outline,
// and is read again when it is planned.
import type { PluginReadResult } from '../formats/readers/read-result.ts';
import { listPromptComponents } from '../ir/inventory.ts';
import { mapValues } from '../ir/json.ts';
import { getRawText } from '../ir/segments.ts';
import type { Agent, Instruction, OutputStyle, Plugin } from '../ir/types.ts';
import { resolveAndRevertPolyfills } from '../polyfills/revert.ts';

/** `convert` holds a marketplace of up to this many entries whole, which is faster. */
export const MAX_WHOLE_PLUGINS = 500;
/** Starts every comment with which a port records the original kind of a component. */
const PORT_MARKER = '<!-- plugport';

/** Selects the files of a plugin whose references are resolved, and checks them. */
type PluginCompleter = (result: PluginReadResult) => PluginReadResult;

/** Shared by all outlines. */
const NONE = Object.freeze([] as never[]) as never[];

function createComponentOutline<Component extends Agent | Instruction | OutputStyle>(component: Component): Component {
  const places = mapValues(component.places, () => component.place);
  return { ...component, prompt: NONE, hooks: NONE, extras: NONE, places };
}

/** Keeps what the plans of other plugins depend on: names, what decides a component's kind, servers and dependencies. */
function createPluginOutline(plugin: Plugin): Plugin {
  return {
    ...plugin,
    commands: plugin.commands.map(createComponentOutline),
    skills: plugin.skills.map(createComponentOutline),
    agents: plugin.agents.map(createComponentOutline),
    outputStyles: plugin.outputStyles.map(createComponentOutline),
    rules: undefined,
    hooks: NONE,
    opaque: NONE,
    files: NONE,
  };
}

/** An earlier port stays whole, since the kinds of its components are restored from their prompts. */
export function reduceToOutline(result: PluginReadResult, completePlugin: PluginCompleter): PluginReadResult {
  const { plugin, tree, readAgain } = result;
  const isPort = listPromptComponents(plugin).some(({ prompt }) => getRawText(prompt).includes(PORT_MARKER));
  if (isPort || !readAgain) return result;
  resolveAndRevertPolyfills([plugin]);
  const completed = completePlugin(result);
  tree.releaseDirectory(plugin.root);
  return {
    ...completed,
    plugin: createPluginOutline(completed.plugin),
    // A message may have a substring of a file's text, which keeps all of it in memory. A clone does not.
    diagnostics: structuredClone(completed.diagnostics),
    isOutline: true,
  };
}
