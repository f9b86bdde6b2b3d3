// Which of a plugin's hooks the turns and calls of a scenario can fire on the source host.
import { compileMatcher } from '../formats/compile-matcher.ts';
import { listMatcherNames } from '../formats/protocols.ts';
import { getEventTraits } from '../ir/hook-events.ts';
import { createJsonObject } from '../ir/json.ts';
import type { Hook, Plugin, Tool } from '../ir/types.ts';
import { matchesRule } from '../runtime/tool-rules.ts';
import type { CallStep } from './scenarios/schema.ts';

const PROJECT = '/project';

function getStepTool(step: CallStep, plugin: Plugin): Tool {
  if (step.tool === 'custom') return { type: 'other', format: plugin.format, name: step.input.name };
  if (step.tool !== 'mcp') return { type: 'builtin', id: step.tool };
  const { server, tool } = step.input;
  return { type: 'mcp', ...(plugin.layout === 'plugin' && { plugin: plugin.name }), server, tool };
}

/** A matcher that is too complex to test counts as matching. */
export function matchesName({ matcher, protocol }: Hook, name: string): boolean {
  return compileMatcher(matcher, protocol)(name) !== false;
}

export function matchesCall(hook: Hook, step: CallStep, plugin: Plugin): boolean {
  const tool = getStepTool(step, plugin);
  if (!getEventTraits(hook.event).isToolEvent) return false;
  if (!listMatcherNames(tool, hook.protocol).some((name) => matchesName(hook, name))) return false;
  if (!hook.condition) return true;
  const isFileCall = step.tool === 'read' || step.tool === 'write' || step.tool === 'edit';
  const input = createJsonObject(isFileCall ? { file_path: `${PROJECT}/${step.input.path}` } : { ...step.input });
  const context = { name: plugin.name, root: '/plugin', dataDir: '/data', projectDir: PROJECT };
  return matchesRule(hook.condition, { tool, input }, context);
}
