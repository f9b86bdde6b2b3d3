import { defineCode, optional } from '../define-code.ts';
import { getOptionEnvName } from '../../ir/options.ts';

export const pluginLoadFailed = defineCode('plugin-load-failed', 'error', {
  summary: 'A plugin could not be loaded; the others were.',
  example: { name: 'reviewer', cause: 'its manifest is invalid' },
  message: ({ name, cause }) => `\`${name}\` is not loaded: ${cause}.`,
  hint: 'Repair or remove the plugin, then load it again.',
});

export const pluginShadowed = defineCode('plugin-shadowed', 'info', {
  summary: 'Of several enabled plugins with the same name, only the one with the highest precedence is loaded.',
  example: { id: 'reviewer@team', shadowedBy: 'reviewer@inline' },
  message: ({ id, shadowedBy }) => `\`${id}\` is not loaded, because ${shadowedBy} has the same name.`,
  hint: 'Disable the other one to use this one.',
});

export const dependencyUnmet = defineCode('dependency-unmet', 'error', {
  summary: 'A plugin is not loaded because a dependency is missing, is disabled or has the wrong version.',
  example: { name: 'reviewer', dependency: 'linter', reason: 'is disabled' },
  message: ({ name, dependency, reason }) => `\`${name}\` is not loaded: it needs \`${dependency}\`, which ${reason}.`,
  hint: ({ dependency }) => `Install and enable a matching version of \`${dependency}\`.`,
});

export const dependencyLoop = defineCode('dependency-loop', 'error', {
  summary: 'Plugins form a dependency cycle, so none of them is loaded.',
  example: { name: 'reviewer', dependency: 'linter', cycleLength: 2 },
  message: ({ name, dependency, cycleLength }) =>
    `\`${name}\` is not loaded: it needs \`${dependency}\`, in a cycle of ${cycleLength}.`,
  hint: 'Remove one of the dependencies in the cycle.',
});

export const optionUnset = defineCode('option-unset', 'warning', {
  summary: 'A loaded plugin requires an option that has no value.',
  example: { name: 'reviewer', key: 'region' },
  message: ({ name, key }) => `\`${name}\` requires the option \`${key}\`, which has no value.`,
  hint: ({ name, key }) => `Set the option, or set ${getOptionEnvName(name, key)}.`,
});

export const shellBlockFailed = defineCode('shell-block-failed', 'error', {
  summary: 'A shell block of a command or skill failed, so its host would send nothing to the model.',
  example: { failure: '`git log` exited with code 128.' },
  message: ({ failure }) => `The prompt would not be sent, because ${failure}`,
  hint: 'Fix the command, or end it with `|| true` if it may fail.',
});

export const nameUnknown = defineCode('name-unknown', 'error', {
  summary: 'No loaded plugin or component has this name.',
  example: { kind: 'command', name: 'reviw', suggestion: optional('review') },
  message: ({ kind, name }) => `There is no ${kind} \`${name}\`.`,
  hint: ({ kind, suggestion }) =>
    suggestion
      ? `Did you mean \`${suggestion}\`?`
      : `Check the name${/plugin|event/.test(kind) ? '' : ', and that its plugin is enabled'}.`,
});

export const nameAmbiguous = defineCode('name-ambiguous', 'error', {
  summary: 'An unqualified name matches several components of the same precedence.',
  example: { name: 'review', matches: ['a:review', 'b:review'] },
  message: ({ name, matches }) => `\`${name}\` could be ${matches.map((match) => `\`${match}\``).join(' or ')}.`,
  hint: 'Use the qualified name.',
});

export const invocationForbidden = defineCode('invocation-forbidden', 'error', {
  summary: 'The frontmatter of a command or skill forbids this caller, the user or the model, to invoke it.',
  example: { name: 'deploy', caller: 'model' },
  message: ({ name, caller }) => `The ${caller} may not start \`${name}\`.`,
  hint: 'See `user-invocable` and `disable-model-invocation` in its frontmatter.',
});

export const serverUnavailable = defineCode('server-unavailable', 'error', {
  summary: 'A server of a loaded plugin could not be started or reached.',
  example: { name: 'github', cause: 'the connection was refused.' },
  message: ({ name, cause }) => `The server \`${name}\` is unavailable: ${cause}`,
  hint: 'Check its command or URL, and the variables and options that it uses.',
});

export const serverUnsupported = defineCode('server-unsupported', 'warning', {
  summary: 'A server of a loaded plugin needs a WebSocket or an OAuth sign-in, which the runtime does not support.',
  example: { name: 'github', requirement: 'a WebSocket', alternative: 'Connect to it with your own client.' },
  message: ({ name, requirement }) => `The server \`${name}\` needs ${requirement}, which the runtime does not have.`,
  hint: ({ alternative }) => alternative,
});

export const tryUntrusted = defineCode('try-untrusted', 'error', {
  summary: 'Trying a hook of a fetched plugin would run its code, which needs consent.',
  example: { source: 'team/plugins' },
  message: ({ source }) => `Trying the hooks of \`${source}\` would run code that was just fetched.`,
  hint: 'See what it runs with `plugport inspect`, then add --trust.',
});
