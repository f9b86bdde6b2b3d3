// Emits commands, skills and agents that came from OpenCode with their original names and fields.
import { buildAgentFields, getNativeExtras, getNativeModel } from '../agent-fields.ts';
import type { DescriptorEntry, StoredFile } from '../descriptor.ts';
import { opencode } from '../dialect.ts';
import { getComponentName } from '../names.ts';
import { getReferenceName } from '../reference-name.ts';
import { printPrompt } from '../../print-prompt.ts';
import { flattenSegments } from '../../../ir/segments.ts';
import type { Agent, Instruction, Json } from '../../../ir/types.ts';
import { createDescriptorEntry } from './descriptor-entries.ts';
import { writeNativeFile } from './markdown.ts';
import { CONFIG_DIRECTORY, type OpenCodePortContext } from './context.ts';

type Kind = 'command' | 'skill' | 'agent';

/** `{env:NAME}` works in a configuration file but not in a Markdown file, so such a prompt needs the bridge. */
export function canRemainNative({ inPlace }: OpenCodePortContext, { prompt }: Agent | Instruction): boolean {
  return inPlace && !flattenSegments(prompt).some(({ type }) => type === 'env');
}

function writeComponent(
  port: OpenCodePortContext,
  kind: Kind,
  component: Agent | Instruction,
  fields: Record<string, Json | undefined>,
): StoredFile {
  const { plugin, report } = port;
  const name = getComponentName(plugin, kind, component.name);
  const body = printPrompt(component.prompt, {
    dialect: opencode,
    syntax: opencode.syntax[kind],
    override: (segment) => (segment.type === 'reference' ? segment.spelling : undefined),
    onUnsupported: (segment) =>
      segment.type === 'variable' && segment.name === 'pluginRoot' ? CONFIG_DIRECTORY : segment.spelling,
  });
  // A file outside these directories was found through the configuration file, which is not copied.
  const path = new RegExp(`^${kind}s?/`).test(component.path ?? '') ? component.path : undefined;
  const stored = writeNativeFile(port, kind, name, fields, body, path);
  report.markPorted(component, stored.table ? 'adapted' : 'exact', name);
  return stored;
}

function resolveModel({ report }: OpenCodePortContext, component: Agent | Instruction): string | undefined {
  return report.resolveModel(component) ?? getNativeModel(component);
}

/** Only table frontmatter needs a descriptor entry: OpenCode reads the other files natively. */
export function portNativeInstruction(
  port: OpenCodePortContext,
  component: Instruction,
  kind: 'command' | 'skill',
): DescriptorEntry<Instruction>[] {
  const { agent, description, invocation } = component;
  const fields =
    kind === 'skill'
      ? {
          name: component.label ?? component.name,
          description,
          'disable-model-invocation': invocation.model ? undefined : true,
        }
      : {
          name: component.label,
          description,
          agent: typeof agent === 'object' ? getReferenceName(port.plugin, agent) : agent,
          subtask: component.fork,
          model: resolveModel(port, component),
          temperature: component.temperature,
        };
  const stored = writeComponent(port, kind, component, { ...fields, ...getNativeExtras(component) });
  return stored.table ? [{ name: component.name, ...stored, invocation }] : [];
}

export function portNativeAgent(port: OpenCodePortContext, component: Agent): DescriptorEntry<Agent>[] {
  const stored = writeComponent(port, 'agent', component, {
    ...buildAgentFields(component),
    model: resolveModel(port, component),
    color: component.color,
  });
  const fileFields = Object.keys(component).filter((key) => key !== 'path');
  return stored.table ? [createDescriptorEntry(component, stored, fileFields)] : [];
}
