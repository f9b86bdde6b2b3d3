import type { Plugin, ReferenceTarget } from '../../ir/types.ts';
import { formatReference } from '../print-prompt.ts';
import { opencode } from './dialect.ts';
import { getComponentName } from './names.ts';

/** Returns the OpenCode name of a reference in one of the plugin's prompts. */
export function getReferenceName(plugin: Plugin, target: ReferenceTarget): string | undefined {
  if ('plugin' in target && target.plugin === plugin.name) return getComponentName(plugin, target.kind, target.name);
  return formatReference(target, opencode);
}
