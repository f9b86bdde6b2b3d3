// Emits Markdown components as native files if OpenCode reads them correctly, otherwise as bridge prompts.
import { getParentPath } from '../../../files/paths.ts';
import type { MarkdownKind } from '../../dialect.ts';
import { serializeMarkdown } from '../../../syntax/frontmatter/markdown.ts';
import { buildAgentFields, getAgentColor, getNativeExtras, getNativeModel } from '../agent-fields.ts';
import { getNativeSyntax, getPluginDirectory, type DescriptorEntry, type StoredFile } from '../descriptor.ts';
import { getComponentName } from '../names.ts';
import { getReferenceName } from '../reference-name.ts';
import { printTable } from '../table-frontmatter.ts';
import { getEffectiveToolPolicy } from '../../plan-mode.ts';
import { argumentsOneBased, fieldLeftOut, modelUnmapped } from '../../../diagnostics/codes/porting.ts';
import { restrictsTools, isMainAgent } from '../../../ir/inventory.ts';
import { createDeferredFile, createTextFile } from '../../../ir/plan.ts';
import type { Agent, Instruction, Json, OutputStyle, Prompt, SegmentOf } from '../../../ir/types.ts';
import { reportAgent, reportInstruction } from './differences.ts';
import { createDescriptorEntry } from './descriptor-entries.ts';
import { portHooks } from './hooks.ts';
import { reportDifference, HOST, type OpenCodePortContext } from './context.ts';
import { printPlaceholders } from '../../../syntax/placeholders.ts';

type NativeKind = Exclude<MarkdownKind, 'output-style'>;

/** Literal text that OpenCode would parse as a placeholder, by file kind. There is no escape syntax. */
const PLACEHOLDER_PATTERNS = { command: /\$\d|\$ARGUMENTS|!`/, skill: /\$ARGUMENTS/, agent: undefined };

function createReferenceResolver(
  port: OpenCodePortContext,
  component: OutputStyle,
): (reference: SegmentOf<'reference'>) => string {
  return ({ target, slash, spelling, place }) => {
    const name = getReferenceName(port.plugin, target);
    if (name) return slash ? `/${name}` : name;
    const difference = `${HOST} has no \`${spelling}\`, which this prompt names.`;
    reportDifference(port, component, place, difference, 'Name the `explore` or the `general` agent instead.');
    return spelling;
  };
}

/** Returns the body of a native file, or undefined if the prompt needs more than OpenCode's placeholders. */
function renderNativeBody(port: OpenCodePortContext, component: OutputStyle, kind: NativeKind): string | undefined {
  const syntax = getNativeSyntax(kind, port.plugin.format);
  const isNativeSegment = (segment: Prompt[number]): boolean => {
    if (segment.type === 'text') return !PLACEHOLDER_PATTERNS[kind]?.test(segment.text);
    if (segment.type === 'file')
      return syntax.fileIncludes === true && segment.path.every(({ type }) => type === 'text');
    return segment.type === 'reference' || (segment.type === 'arguments' && syntax.allArguments === true);
  };
  if (port.options.package || !component.prompt.every(isNativeSegment)) return undefined;
  const printSegment = (segment: Prompt[number]): string => {
    if (segment.type === 'file') return `@${segment.path.map(printSegment).join('')}`;
    if (segment.type === 'reference') return createReferenceResolver(port, component)(segment);
    return segment.type === 'text' ? segment.text : '$ARGUMENTS';
  };
  return component.prompt.map(printSegment).join('');
}

export function writeNativeFile(
  { options, files }: OpenCodePortContext,
  kind: NativeKind,
  name: string,
  fields: Record<string, Json | undefined>,
  body: string,
  path?: string,
): StoredFile {
  // The table dialect has no skills, and uses the singular directory names.
  const table = options.frontmatter === 'table' && kind !== 'skill';
  const file = path ?? (kind === 'skill' ? `skills/${name}/SKILL.md` : `${kind}${table ? '' : 's'}/${name}.md`);
  files.push(createDeferredFile(file, () => (table ? printTable : serializeMarkdown)(fields, body)));
  return { file, native: true, ...(table && { table }) };
}

function writeBridgePrompt(port: OpenCodePortContext, kind: MarkdownKind, component: OutputStyle): StoredFile {
  const { plugin, files } = port;
  const name = getComponentName(plugin, kind, component.name);
  // The directory name already contains the plugin name.
  const file = `${getPluginDirectory(plugin.name)}/${kind}s/${port.inPlace ? name : name.replace(/^[^/.]+[/.]/, '')}.md`;
  files.push(createTextFile(file, printPlaceholders(component.prompt, createReferenceResolver(port, component))));
  return { file };
}

/** Maps the component's model, hooks and unknown fields to OpenCode. A model alias is kept for a port back. */
function adaptComponent<Component extends Agent | Instruction>(
  port: OpenCodePortContext,
  component: Component,
  kind: MarkdownKind,
): Component {
  const { report } = port;
  const name = report.resolveModel(component);
  const isUsable = name?.includes('/') === true;
  if (name && !isUsable) {
    report.markPartial(
      component,
      modelUnmapped(component.places.model ?? component.place, { model: name, host: HOST }),
    );
  }
  const model =
    name && isUsable ? { format: 'opencode' as const, name } : getNativeModel(component) ? undefined : component.model;
  const kept = report.selectExtras(component, kind);
  const extras = component.extras.flatMap((extra) =>
    Object.hasOwn(kept, extra.key) ? { ...extra, format: 'opencode' as const } : [],
  );
  return { ...component, model, extras, hooks: portHooks(port, component) };
}

export function portInstruction(
  port: OpenCodePortContext,
  source: Instruction,
  kind: 'command' | 'skill',
): DescriptorEntry<Instruction> {
  const { plugin, report } = port;
  const component = adaptComponent(port, source, kind);
  const name = getComponentName(plugin, kind, component.name);
  reportInstruction(port, source, kind);
  if (component.legacyOneBased) report.addDiagnostic(argumentsOneBased(component.places.prompt ?? component.place));

  // A native file must be equally restrictive without the bridge.
  const { user, model } = component.invocation;
  const isUnrestricted =
    !restrictsTools(component.tools) &&
    component.hooks.length === 0 &&
    !component.fork &&
    component.agent === undefined;
  const canBeNative = isUnrestricted && (kind === 'command' ? user : model && !component.whenToUse);
  const body = canBeNative ? renderNativeBody(port, source, kind) : undefined;
  const isExact =
    body !== undefined && user && component.tools.preApproved.length === 0 && port.options.frontmatter === 'yaml';
  report.markPorted(source, isExact ? 'exact' : 'adapted', name);
  if (body === undefined) return createDescriptorEntry(component, writeBridgePrompt(port, kind, source));

  const nativeModel = kind === 'command' ? getNativeModel(component) : undefined;
  const fields = {
    name: kind === 'skill' ? name : undefined,
    description: component.description,
    model: nativeModel,
    ...getNativeExtras(component),
  };
  const stored = writeNativeFile(port, kind, name, fields, body);
  const directory = kind === 'skill' && component.path !== undefined && getParentPath(component.path);
  if (directory) port.movedDirectories.set(directory, getParentPath(stored.file));
  return createDescriptorEntry(component, stored, ['description', 'extras', ...(nativeModel ? ['model'] : [])]);
}

export function portAgent(port: OpenCodePortContext, source: Agent): DescriptorEntry<Agent> {
  const { plugin, report } = port;
  const component = {
    ...adaptComponent(port, source, 'agent'),
    permissionMode: undefined,
    tools: getEffectiveToolPolicy(source),
  };
  const name = getComponentName(plugin, 'agent', component.name);
  reportAgent(port, source);
  if (component.color && !getAgentColor(component))
    report.addDiagnostic(fieldLeftOut(component.places.color ?? component.place, { field: 'color' }));

  const body =
    component.memory || isMainAgent(plugin, component) || component.hooks.length > 0
      ? undefined
      : renderNativeBody(port, source, 'agent');
  const isExact =
    body !== undefined &&
    !restrictsTools(component.tools) &&
    component.skills.length === 0 &&
    port.options.frontmatter === 'yaml';
  report.markPorted(source, isExact ? 'exact' : 'adapted', name);
  if (body === undefined) return createDescriptorEntry(component, writeBridgePrompt(port, 'agent', source));
  const fileFields = ['description', 'mode', 'temperature', 'maxTurns', 'extras'];
  if (getNativeModel(component)) fileFields.push('model');
  if (getAgentColor(component) === component.color) fileFields.push('color');
  return createDescriptorEntry(
    component,
    writeNativeFile(port, 'agent', name, buildAgentFields(component), body),
    fileFields,
  );
}

export function portOutputStyle(port: OpenCodePortContext, style: OutputStyle): DescriptorEntry<OutputStyle> {
  const { plugin, report } = port;
  report.selectExtras(style, 'output-style');
  report.markPorted(style, 'adapted', getComponentName(plugin, 'output-style', style.name));
  return createDescriptorEntry(style, writeBridgePrompt(port, 'output-style', style), ['extras']);
}
