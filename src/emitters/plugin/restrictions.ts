// Sets the frontmatter fields that control who may invoke a component, where it runs and which tools it has.
import { findHiddenSkills } from '../../formats/name-collisions.ts';
import { getEffectiveToolPolicy } from '../../formats/plan-mode.ts';
import { formatReference } from '../../formats/print-prompt.ts';
import { HOSTS } from '../../formats/registry.ts';
import { restrictsTools } from '../../ir/inventory.ts';
import type { Agent, Instruction } from '../../ir/types.ts';
import type { FrontmatterBuilder } from './frontmatter-builder.ts';
import { getQualifiedName, findPlacement } from './placement.ts';
import { listApprovedTools, buildToolLists, formatToolList } from './tool-limits.ts';
import { getForkAgent } from '../../polyfills/component-kinds.ts';
import type { Polyfill } from '../../polyfills/polyfill.ts';

export function setInvocationFields(component: Instruction, frontmatter: FrontmatterBuilder): void {
  const { port, placement, body, fields } = frontmatter;
  const { dialect, capabilities } = port;
  const { invocation, places } = component;
  if (invocation.user && invocation.model && !placement.hasStarter) return;
  // The limits of a hidden skill are not in its frontmatter, and its source host applies them by itself.
  if (port.isSourceHost && !places.invocation && findHiddenSkills(port.plugin).has(component)) return;
  const hidesFromModel = placement.kind === 'command' && !capabilities.offersCommands;
  if ((!invocation.user || placement.hasStarter) && frontmatter.isSupported('user-invocable'))
    fields['user-invocable'] = false;
  else if (!invocation.user) {
    body.marks.add('model-only');
    frontmatter.reportDifference(
      'invocation',
      `In ${dialect.title} the user can start it too, and not only the model.`,
    );
  }
  if (invocation.model) return;
  const enforcesUserOnly = (polyfill: Polyfill): boolean =>
    polyfill.stage === 'files' &&
    (polyfill.enforcesUserOnly === 'all' || (polyfill.enforcesUserOnly === 'native' && port.isSourceHost));
  if (frontmatter.isSupported('disable-model-invocation')) fields['disable-model-invocation'] = true;
  else if (hidesFromModel) body.marks.add('user-only');
  else if (!port.polyfills.some(enforcesUserOnly)) {
    frontmatter.reportUnsafe(
      'invocation',
      `Only the user may start ${frontmatter.componentLabel}, which ${dialect.title} cannot ensure.`,
    );
  }
}

export function setForkFields(component: Instruction, frontmatter: FrontmatterBuilder): void {
  const { port, placement, body, fields } = frontmatter;
  const { title, layout } = port.dialect;
  const agent = getForkAgent(component, port.plugin);
  const unresolved = typeof agent === 'string' && port.plugin.format === port.dialect.format ? agent : undefined;
  const name = placement.runner ?? (typeof agent === 'object' ? getQualifiedName(agent, port) : unresolved);
  const agentPlacement = typeof agent === 'object' ? findPlacement(agent, port) : undefined;
  const runsInSubagent = placement.kind === 'agent' || (placement.kind === 'skill' && layout.skillsAreAgents === true);
  // The built-in explore and plan agents cannot edit files.
  const isLimited =
    agentPlacement?.sourceKind === 'agent'
      ? restrictsTools(getEffectiveToolPolicy(agentPlacement.component))
      : typeof agent === 'object' && 'name' in agent && agent.name !== 'general';
  const isDelegated = frontmatter.isSupported('context') && (component.fork === true || name !== undefined);
  if (isDelegated) Object.assign(fields, { context: 'fork', agent: name });
  if ((runsInSubagent || isDelegated) && !component.fork) {
    if (!isDelegated || placement.runner) body.marks.add('inline');
    frontmatter.reportDifference(
      'fork',
      `In ${title} it runs in a subagent, which does not see the conversation.`,
      undefined,
      ['delegation'],
    );
  }
  if (agent !== undefined && name === undefined) {
    const agentName = typeof agent === 'string' ? agent : formatReference(agent, HOSTS[port.plugin.format].dialect);
    frontmatter.reportDifference(
      'agent',
      `${title} does not have the agent \`${agentName}\`, which runs it on its source host.`,
      undefined,
      ['delegation'],
    );
  }
  if (!isDelegated && (name !== undefined || (component.fork && !runsInSubagent))) {
    body.footer.add(`Do not do this yourself: hand all of it to ${name ? `the subagent \`${name}\`` : 'a subagent'}.`);
    frontmatter.reportDifference(
      component.fork ? 'fork' : 'agent',
      `${title} cannot start the subagent itself, so the model is asked to.`,
      undefined,
      ['delegation'],
    );
  }
  const runsInlineForUser =
    isDelegated && port.capabilities.forksOnlyByTool && !port.isSourceHost && fields['user-invocable'] !== false;
  if (runsInlineForUser)
    frontmatter.reportDifference(
      'fork',
      `When the user types its name, ${title} runs it in the conversation.`,
      undefined,
      ['delegation'],
    );
  if ((isLimited || placement.runner) && (!isDelegated || name === undefined || runsInlineForUser)) {
    frontmatter.reportUnsafe(
      'agent',
      `The tool limits of the agent that runs ${frontmatter.componentLabel} would not apply in ${title}.`,
    );
  }
}

/** Whether the component is an agent whose tool limits one of the target's polyfills enforces. */
export function isLimitedByPolyfill({ placement, port }: FrontmatterBuilder): boolean {
  return (
    placement.sourceKind === 'agent' &&
    !port.options.allowUnsafe &&
    port.polyfills.some((polyfill) => polyfill.stage === 'files' && polyfill.enforcesAgentTools) &&
    restrictsTools(getEffectiveToolPolicy(placement.component))
  );
}

export function setToolFields(component: Agent | Instruction, frontmatter: FrontmatterBuilder): void {
  const { port, placement, fields } = frontmatter;
  const { title, layout } = port.dialect;
  const restrictsByAllowed = placement.kind === 'skill' && layout.skillsAreAgents;
  const onlyField = placement.kind === 'agent' ? 'tools' : restrictsByAllowed ? 'allowed-tools' : undefined;
  const deniedField = ['disallowedTools', 'disallowed-tools'].find((field) => frontmatter.isSupported(field));
  const policy =
    'mode' in component && !frontmatter.isSupported('permissionMode')
      ? getEffectiveToolPolicy(component)
      : component.tools;
  if (!onlyField && (policy.only || (!deniedField && restrictsTools(policy)))) {
    if (!placement.runner && !isLimitedByPolyfill(frontmatter))
      frontmatter.reportUnsafe('tools', `${title} cannot limit the tools of ${frontmatter.componentLabel}.`);
  } else {
    const capabilities = { denied: deniedField, patterns: !onlyField };
    const { only, denied } = buildToolLists(component, policy, capabilities, port);
    if (onlyField && only) fields[onlyField] = formatToolList(only, port);
    if (deniedField && denied) fields[deniedField] = formatToolList(denied, port);
  }
  const approved = listApprovedTools(component, frontmatter.body.approvals, port);
  if (approved.length > 0 && !onlyField && frontmatter.isSupported('allowed-tools')) {
    fields['allowed-tools'] = formatToolList(approved, port);
  } else if (approved.length > 0) {
    frontmatter.reportDifference(
      'tools',
      `${title} cannot pre-approve the allowed tools of this component, so it may ask the user for permission.`,
    );
  }
}
