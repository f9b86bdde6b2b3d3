// Builds a Markdown component's frontmatter. Fields that the target supports are written, and others are reported.
import { SKILL_METADATA_KEYS, MAX_COMPATIBILITY_LENGTH } from '../../formats/keys.ts';
import { fieldLeftOut } from '../../diagnostics/codes/porting.ts';
import { omitUndefined, isObject } from '../../ir/json.ts';
import { getRawText } from '../../ir/segments.ts';
import type { Agent, Instruction, Json, OutputStyle } from '../../ir/types.ts';
import { FrontmatterBuilder, type FrontmatterFields } from './frontmatter-builder.ts';
import { getQualifiedName, findPreloadedPlacement } from './placement.ts';
import type { PortContext, Placement } from './port-context.ts';
import { setReadOnlyFields } from './read-only-agents.ts';
import { isLimitedByPolyfill, setForkFields, setInvocationFields, setToolFields } from './restrictions.ts';
import type { PrintedBody } from './body-state.ts';
import { getForkAgent } from '../../polyfills/component-kinds.ts';

/** Returns the frontmatter fields, and adds footer instructions to `body` for behaviour that no field can express. */
export function buildFrontmatter(placement: Placement, body: PrintedBody, port: PortContext): FrontmatterFields {
  const frontmatter = new FrontmatterBuilder(placement, body, port);
  setNameFields(frontmatter);
  setDescriptionFields(frontmatter);
  if (placement.sourceKind === 'output-style') setStyleFields(placement.component, frontmatter);
  else {
    if (placement.sourceKind === 'agent') setAgentFields(placement.component, frontmatter);
    else setInstructionFields(placement.component, frontmatter);
    const isReadOnlyLimit = placement.kind === 'agent' && port.dialect.layout.agentTools?.readOnlyFields;
    (isReadOnlyLimit ? setReadOnlyFields : setToolFields)(placement.component, frontmatter);
    setModelFields(placement.component, frontmatter);
  }
  const modelledFields = omitUndefined(frontmatter.fields);
  // The modelled fields come first, and override an extra with the same key.
  return placement.component.extras.length > 0
    ? { ...modelledFields, ...getExtraFields(frontmatter), ...modelledFields }
    : modelledFields;
}

function setNameFields(frontmatter: FrontmatterBuilder): void {
  const { placement, port, fields } = frontmatter;
  const { kind, name, component, aliases } = placement;
  const { naming } = port.dialect.layout;
  const label = 'label' in component ? component.label : undefined;
  const takesLabel =
    (kind === 'command' || kind === 'skill') && naming[kind] === 'label' && !port.capabilities.skillKeys;
  if (takesLabel) fields.name = label ?? aliases[0] ?? (kind === 'skill' ? name : undefined);
  else if (kind !== 'command' || port.capabilities.required.command?.includes('name'))
    fields.name = kind === 'agent' ? name.split(':').at(-1) : name;
  if (frontmatter.isSupported('aliases') && aliases.length > 0) fields.aliases = aliases;
  // A command gets a copy for each alias that its frontmatter cannot declare.
  const kept = new Set([name, fields.name, ...(kind === 'command' ? aliases : [])]);
  if (placement.renameReason) kept.add(component.name);
  // OpenCode 1 lists an agent under its `name` field. That field is an extra, which `fields.name` replaces.
  const extraName = component.extras.find(({ key }) => key === 'name')?.value;
  const extraNames = typeof extraName === 'string' ? [extraName] : [];
  const names = 'aliases' in component ? [component.name, ...(label ? [label] : []), ...component.aliases] : extraNames;
  for (const other of names.filter((candidate) => !kept.has(candidate)))
    frontmatter.reportAdjusted(
      'name',
      `is \`${name}\` alone, because ${port.dialect.title} has no field for the second name \`${other}\``,
    );
}

function setDescriptionFields(frontmatter: FrontmatterBuilder): void {
  const { placement, port, fields } = frontmatter;
  const { kind, component } = placement;
  const whenToUse = 'whenToUse' in component ? component.whenToUse : undefined;
  let { description } = component;
  if (whenToUse !== undefined && !frontmatter.isSupported('when_to_use')) {
    description = [description, whenToUse].filter(Boolean).join(' - ');
    frontmatter.reportAdjusted('when_to_use', 'is added to the description', 'whenToUse');
  }
  const isRequired =
    port.capabilities.required[kind]?.includes('description') && !(port.isSourceHost && !port.capabilities.limits);
  if (!description?.trim() && isRequired) {
    const line = /[\p{L}\p{N}].{0,199}/u.exec(getRawText(component.prompt.filter(({ type }) => type === 'text')))?.[0];
    description = line?.trim() ?? component.name;
    frontmatter.reportAdjusted('description', `is taken from the text, because ${port.dialect.title} needs one`);
  }
  const limit = kind === 'agent' ? undefined : port.capabilities.limits?.description;
  if (description && limit && description.length > limit) {
    description = `${description.slice(0, limit - 1).replace(/[\uD800-\uDBFF]$/, '')}…`;
    frontmatter.reportDifference(
      'description',
      `The description is cut to ${port.dialect.title}'s ${limit} characters.`,
      'Shorten it.',
    );
  }
  fields.description = description;
  if (frontmatter.isSupported('when_to_use')) fields.when_to_use = whenToUse;
}

function setStyleFields(component: OutputStyle, frontmatter: FrontmatterBuilder): void {
  const { capabilities, dialect, isSourceHost } = frontmatter.port;
  frontmatter.setField('keep-coding-instructions', component.keepCodingInstructions, 'keepCodingInstructions');
  frontmatter.setField('force-for-plugin', component.forced || (isSourceHost ? component.forced : undefined), 'forced');
  if (!component.forced && !capabilities.styles?.userSelectable && !isSourceHost) {
    const how = `Choosing a plugin's output style has no effect in ${dialect.title}.`;
    frontmatter.reportDifference('name', how, 'Set `force-for-plugin: true` to keep it on whenever the plugin is.');
  }
}

function setAgentFields(component: Agent, frontmatter: FrontmatterBuilder): void {
  const { port, placement, body } = frontmatter;
  const { title, layout } = port.dialect;
  if (placement.kind === 'skill' && !layout.skillsAreAgents && !isLimitedByPolyfill(frontmatter)) {
    body.footer.add(
      'It is the role of a subagent. Hand it and the task to one if you can; otherwise take it on yourself.',
    );
    frontmatter.reportDifference(
      'name',
      `${title} has no agents in plugins, so this one is a skill and may run in the conversation.`,
    );
  }
  if (component.mode !== 'subagent')
    frontmatter.reportDifference('mode', `In ${title} it is only a subagent, and cannot lead a session.`);
  const color = port.isSourceHost
    ? component.color
    : port.capabilities.colors?.find((known) => known === component.color?.toLowerCase());
  if (color && frontmatter.isSupported('color')) frontmatter.fields.color = color;
  if (component.color !== frontmatter.fields.color)
    frontmatter.reportAdjusted(
      'color',
      `only affects the display, and ${title} does not support \`${component.color}\``,
    );
  frontmatter.setField(frontmatter.isSupported('max_turns') ? 'max_turns' : 'maxTurns', component.maxTurns, 'maxTurns');
  const { minAgentTurns = 0 } = port.capabilities;
  if (!port.isSourceHost && (component.maxTurns ?? Infinity) < minAgentTurns)
    frontmatter.reportDifference('maxTurns', `${title} raises \`maxTurns\` to ${minAgentTurns}.`, undefined, [
      'turn-end',
    ]);
  frontmatter.setField('memory', component.memory);
  if (component.permissionMode !== 'default') frontmatter.setField('permissionMode', component.permissionMode);
}

function setInstructionFields(component: Instruction, frontmatter: FrontmatterBuilder): void {
  const { port, body } = frontmatter;
  const hint =
    component.argumentHint ??
    (frontmatter.isSupported('usage') ? undefined : /^\/\S+ +(.+)/.exec(component.usage ?? '')?.[1]);
  frontmatter.setField('argument-hint', hint, 'argumentHint', 'shown');
  frontmatter.setField('usage', component.usage, 'usage', 'shown');
  if (body.argumentNames.length > 0) frontmatter.fields.arguments = body.argumentNames;
  else if (component.argumentNames.length > 0)
    frontmatter.reportAdjusted('arguments', 'is omitted; they are numbered', 'argumentNames');
  if (component.agent !== undefined && getForkAgent(component, port.plugin) === undefined) {
    if (port.isSourceHost && typeof component.agent === 'string') frontmatter.fields.agent = component.agent;
    else if (port.isSourceHost && typeof component.agent === 'object')
      frontmatter.fields.agent = getQualifiedName(component.agent, port);
    else
      port.report.addDiagnostic(
        fieldLeftOut(frontmatter.getLocation('agent'), { field: 'agent', ignoredBy: 'a component that is not forked' }),
      );
  }
  setInvocationFields(component, frontmatter);
  setForkFields(component, frontmatter);
}

/** Returns the target's name for an entry of `skills`, and reports a command that the target cannot preload. */
function translatePreloadedName(rawName: string, frontmatter: FrontmatterBuilder): string {
  const { port } = frontmatter;
  const { title, layout } = port.dialect;
  const placement = port.isSourceHost ? undefined : findPreloadedPlacement(rawName, port);
  if (!placement) return rawName;
  const { kind, name, component } = placement;
  if (kind === 'command' && !layout.naming.precedence && frontmatter.isSupported('skills'))
    frontmatter.reportDifference('skills', `${title} cannot preload the command \`${name}\`.`, undefined, [
      'preloaded-skills',
    ]);
  return rawName === component.name ? name : port.dialect.getQualifiedName(kind, port.name, name);
}

function setModelFields(component: Agent | Instruction, frontmatter: FrontmatterBuilder): void {
  const { report } = frontmatter.port;
  frontmatter.setField('model', report.resolveModel(component));
  frontmatter.setField('effort', component.effort);
  frontmatter.setField('temperature', component.temperature);
  frontmatter.setField(
    'background',
    component.background || (frontmatter.isSupported('background') ? component.background : undefined),
  );
  const skills = component.skills.map((rawName) => translatePreloadedName(rawName, frontmatter));
  if (skills.length > 0 && frontmatter.isSupported('skills')) frontmatter.fields.skills = skills;
  else if (skills.length > 0) {
    frontmatter.body.footer.add(
      `First load these skills: ${frontmatter.body.printSegment({ type: 'text', text: skills.join(', ') })}.`,
    );
    frontmatter.reportDifference(
      'skills',
      `${frontmatter.port.dialect.title} cannot load its skills along with it, so the model is asked to.`,
      undefined,
      ['preloaded-skills'],
    );
  }
}

function getExtraFields({ placement: { component, kind, sourceKind }, port }: FrontmatterBuilder): FrontmatterFields {
  const { report, capabilities, dialect } = port;
  const isSupported = (key: string, value: Json): boolean => {
    if (key === 'metadata') {
      if (!isObject(value) || dialect.layout.fileCodecs?.skill === 'markdown-lines') return false;
      return !capabilities.skillKeys || Object.values(value).every((item) => typeof item === 'string');
    }
    if (typeof value !== 'string') return false;
    return !capabilities.skillKeys || key === 'license' || (value !== '' && value.length <= MAX_COMPATIBILITY_LENGTH);
  };
  const passthroughKeys = component.extras.flatMap(({ key, value }) =>
    kind === 'skill' && SKILL_METADATA_KEYS.includes(key) && isSupported(key, value) ? key : [],
  );
  const kept = report.selectExtras(component, sourceKind, { targetScope: kind, passthroughKeys });
  // A field that the source kind ignores must not take effect in the frontmatter of the target kind.
  const becomesActive = (key: string): boolean =>
    dialect.fields[kind].includes(key) && !dialect.fields[sourceKind].includes(key);
  return Object.fromEntries(
    Object.entries(kept).filter(([key]) => port.plugin.format !== dialect.format || !becomesActive(key)),
  );
}
