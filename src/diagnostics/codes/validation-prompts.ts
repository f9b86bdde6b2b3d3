// Defects in the frontmatter and prompts of commands, skills and agents.
import { defineCode, optional } from '../define-code.ts';
import { formatSuggestion } from '../suggest.ts';

export const headerDropped = defineCode('header-dropped', 'error', {
  summary: 'The host cannot parse the frontmatter, so it loses every field, including tool limits.',
  example: { host: 'Claude Code', fix: 'Put the value in double quotes.' },
  message: ({ host }) => `${host} cannot parse this frontmatter, so every field is lost, tool limits included.`,
  hint: ({ fix }) => fix,
});

export const headerBom = defineCode('header-bom', 'error', {
  summary: 'A byte order mark hides the frontmatter from the host.',
  example: { host: 'ZCode' },
  message: ({ host }) => `The file starts with a byte order mark, so ${host} loses every field of its frontmatter.`,
  hint: 'Save it as UTF-8 without a byte order mark.',
});

export const headerMisread = defineCode('header-misread', 'warning', {
  summary: 'The host parses a frontmatter value differently than its author intended.',
  example: { field: 'description', problem: '` #` starts a comment', fix: 'Put the value in double quotes.' },
  message: ({ field, problem }) => `\`${field}\` is misread: ${problem}.`,
  hint: ({ fix }) => fix,
});

export const descriptionMissing = defineCode('description-missing', 'warning', {
  summary: 'A command, skill or agent has no description, so nothing says when to use it.',
  example: { kind: 'agent' },
  message: ({ kind }) => `This ${kind} has no \`description\`, so nothing says when to use it.`,
  hint: 'Add `description` to the frontmatter, between two `---` lines at the top of the file.',
});

export const agentModeMissing = defineCode('agent-mode-missing', 'warning', {
  summary: 'An OpenCode agent has no `mode`, which the two versions of OpenCode interpret differently.',
  message: () => 'Without `mode`, OpenCode 1 offers this agent as a subagent and OpenCode 2 does not.',
  hint: 'Add `mode: subagent`, `mode: primary` or `mode: all`.',
});

export const toolUnknown = defineCode('tool-unknown', 'warning', {
  summary: 'A tool list names a tool that the host does not have.',
  example: { name: 'Gerp', host: 'Claude Code', suggestion: optional('Grep') },
  message: ({ name, host }) => `${host} has no tool \`${name}\`, and ignores the name.`,
  hint: ({ suggestion }) => formatSuggestion(suggestion, 'Remove it, or use the name of a tool of this host.'),
});

export const modelUnknown = defineCode('model-unknown', 'warning', {
  summary: 'A model is neither an alias nor an id of the host.',
  example: {
    model: 'sonet',
    host: 'Claude Code',
    suggestion: optional<string>(),
    known: 'sonnet, opus or a full model id',
  },
  message: ({ model, host }) => `${host} does not know the model \`${model}\`.`,
  hint: ({ suggestion, known }) => formatSuggestion(suggestion, `Use ${known}, or omit \`model\`.`),
});

export const linkDead = defineCode('link-dead', 'warning', {
  summary: 'A prompt points to a file of the plugin that does not exist.',
  example: { path: 'references/style.md' },
  message: ({ path }) => `The plugin has no \`${path}\`.`,
  hint: 'Correct the path, including its letter case, or add the file.',
});

export const referenceDead = defineCode('reference-dead', 'warning', {
  summary: 'A prompt or a field names a command, skill, agent or server that does not exist.',
  example: { kind: 'agent', name: 'reviewr', suggestion: optional('reviewer') },
  message: ({ kind, name }) => `There is no ${kind} \`${name}\`.`,
  hint: ({ suggestion }) => formatSuggestion(suggestion, 'Correct the name, or add the component.'),
});

export const argumentMisread = defineCode('argument-misread', 'warning', {
  summary: 'The host interpolates an argument placeholder differently than its author intended.',
  example: { rawText: '$1', problem: 'is the second argument', fix: 'Use `$0` for the first.' },
  message: ({ rawText, problem }) => `\`${rawText}\` ${problem}.`,
  hint: ({ fix }) => fix,
});

export const templateMisread = defineCode('template-misread', 'warning', {
  summary: 'The host parses a prompt as a template, and removes text in braces.',
  example: { delimiter: '{{', host: 'CodeBuddy', marker: 'raw' },
  message: ({ delimiter, host }) =>
    `${host} parses \`${delimiter}\` as the start of a template tag, and may remove the tag.`,
  hint: ({ marker }) => `To have the text sent as written, end it with \`<!-- ${marker} -->\`.`,
});
