import { defineCode, optional } from '../define-code.ts';

export const componentUnsupported = defineCode('component-unsupported', 'warning', {
  summary: 'The target has no equivalent of this component.',
  example: { component: 'LSP servers', host: 'Codex', alternative: 'Configure the server on the target.' },
  message: ({ component, host }) => `${host} has no equivalent of ${component}.`,
  hint: ({ alternative }) => alternative,
});

export const fieldUnsupported = defineCode('field-unsupported', 'warning', {
  summary: 'A field has an effect on the source host and none on the target.',
  example: { field: 'effort', host: 'ZCode' },
  message: ({ field, host }) => `\`${field}\` has no effect in ${host} and is omitted.`,
  hint: 'Check that the component still works without it.',
});

export const fieldLeftOut = defineCode('field-left-out', 'info', {
  summary: "A field that is only metadata, or that the source host's complete key list does not contain, is omitted.",
  example: { field: 'color', ignoredBy: optional<string>() },
  message: ({ field, ignoredBy }) =>
    `\`${field}\` ${ignoredBy ? `has no effect in ${ignoredBy}` : 'is only metadata'} and is omitted.`,
  hint: 'Nothing to do, unless a tool of your own reads it.',
});

export const fieldEffectUnknown = defineCode('field-effect-unknown', 'warning', {
  summary: 'A field that plugport does not know is omitted, and its effect on the source host is unknown.',
  example: { field: 'sandbox', host: 'Claude Code' },
  message: ({ field, host }) => `The effect of \`${field}\` in ${host} is unknown, and the port omits it.`,
  hint: 'Check that it restricts nothing, or remove it from the source.',
});

export const restrictionUnsupported = defineCode('restriction-unsupported', 'warning', {
  summary: 'A component is dropped because the target cannot enforce one of its restrictions.',
  example: { name: 'reviewer', field: 'tools', host: 'Codex' },
  message: ({ name, field, host }) => `\`${name}\` is dropped, because ${host} cannot enforce its \`${field}\`.`,
  hint: "Convert with --allow-unsafe to write it unrestricted, and restore the restriction in the target's settings.",
});

export const noComponents = defineCode('no-components', 'warning', {
  summary: 'A plugin has no component, or none that works on the target. It is an error if no other plugin has one.',
  example: { host: optional<string>() },
  message: ({ host }) => (host ? `No component of the plugin works in ${host}.` : 'The plugin has no component.'),
  hint: ({ host }) =>
    host
      ? 'The other diagnostics say why each component is dropped.'
      : "Put commands/, skills/, agents/ or hooks/ in the plugin's root directory, beside the manifest directory.",
});

export const pluginDisabled = defineCode('plugin-disabled', 'warning', {
  summary:
    'A plugin that is disabled by default is not written for a target that would enable it. It is an error if no other plugin is written.',
  example: { name: 'reviewer', host: 'Codex' },
  message: ({ name, host }) =>
    `\`${name}\` has \`defaultEnabled: false\`, and ${host} would enable it, so it is not written.`,
  hint: ({ name }) => `Pass --enable ${name} to write it.`,
});

export const modelUnmapped = defineCode('model-unmapped', 'warning', {
  summary: "The target does not have this model, so the session's model is used.",
  example: { model: 'haiku', host: 'OpenCode' },
  message: ({ model, host }) => `${host} has no model \`${model}\`; the session's model is used.`,
  hint: ({ model }) => `Map it with --model ${model}=ID, or in \`models\` of plugport.config.json.`,
});

export const argumentsOneBased = defineCode('arguments-one-based', 'info', {
  summary: 'A command written for the older one-based argument indexes is ported with those indexes.',
  message: () => '`$1` is read as the first argument, as older Claude Code read it; today it counts from `$0`.',
  hint: 'Use `$0` or named `arguments` in the source to remove the ambiguity.',
  affects: ['arguments'],
});

export const limitNarrowed = defineCode('limit-narrowed', 'warning', {
  summary: 'The target cannot express a tool limit exactly, so a stricter one is written.',
  example: { difference: 'ZCode cannot limit `Bash` to some commands, so the agent has no `Bash`.' },
  message: ({ difference }) => difference,
  hint: 'Check that the component still has the tools that it needs.',
  affects: ['missing-tools'],
});

export const unsafePort = defineCode('unsafe-port', 'error', {
  summary: 'The port would permit something that the original forbids, so the plugin is not written.',
  example: { loss: 'Codex cannot enforce `tools`.' },
  message: ({ loss }) => `${loss} The port is refused, because it would permit what the original forbids.`,
  hint: 'Change that restriction in the source, or pass --allow-unsafe to write the port without it.',
});

export const unsafeDropped = defineCode('unsafe-dropped', 'warning', {
  summary: 'A command, skill or agent is dropped because the target cannot enforce one of its restrictions or guards.',
  example: { loss: 'Agent Plugins cannot limit the tools of the agent `reviewer`.' },
  message: ({ loss }) => `${loss} The component is dropped; --allow-unsafe writes it without the restriction.`,
  hint: 'Remove or change that restriction in the source, or accept the wider form with --allow-unsafe.',
});

export const agentNeedsRole = defineCode('agent-needs-role', 'warning', {
  summary:
    'An agent with tool limits becomes a Codex role, which Codex loads only from its own configuration directory.',
  example: { role: 'tides:reviewer' },
  message: ({ role }) =>
    `Codex runs the agent \`${role}\` only after you install its role file and approve the plugin's hooks. It is offered every tool, and a hook enforces its tool limit, so it can read files only with simple shell commands.`,
  hint: "`plugport install` installs the role file. Otherwise copy the files in the port's `codex-agents` to `~/.codex/agents`.",
  affects: ['missing-tools', 'extra-tools'],
});

export const unsafeAllowed = defineCode('unsafe-allowed', 'warning', {
  summary: 'With --allow-unsafe, the port permits something that the original forbids.',
  example: { loss: 'Codex cannot enforce `tools`.' },
  message: ({ loss }) => `${loss} The port permits what the original forbids.`,
  hint: "Restore the restriction in the target's own settings.",
  affects: ['extra-tools', 'missed-block'],
});

export const outputUnverified = defineCode('output-unverified', 'info', {
  summary: "The output follows the host's documentation and has not been run on the host.",
  example: { host: 'ZCode' },
  message: ({ host }) => `Output for ${host} follows its published rules but has not been run on ${host} itself.`,
  hint: 'Try the plugin there before you rely on it.',
});
