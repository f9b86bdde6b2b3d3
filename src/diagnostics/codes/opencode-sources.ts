import { defineCode } from '../define-code.ts';

export const tableHeader = defineCode('table-header', 'info', {
  summary: 'A Markdown table is used instead of YAML frontmatter. Its cells are read as frontmatter fields.',
  message: () => 'The table is read as frontmatter, although OpenCode itself treats it as body text.',
  hint: 'For OpenCode to act on these fields, write them as YAML; converting to OpenCode does that.',
});

export const permissionIgnored = defineCode('permission-ignored', 'warning', {
  summary: 'A field that looks like a tool limit has no effect in OpenCode.',
  example: { reason: 'there is no tool `Edit`' },
  message: ({ reason }) => `This restricts nothing in OpenCode: ${reason}.`,
  hint: 'Write it as `permission: { edit: deny }`, with lower-case names.',
});

export const fileValueKept = defineCode('file-value-kept', 'warning', {
  summary:
    'A server reads a value from a file. The value may be a secret, so it becomes a user option and is not copied.',
  example: { rawText: '{file:token.txt}', option: 'token' },
  message: ({ rawText, option }) =>
    `\`${rawText}\` may be a secret and is not copied; it becomes the option \`${option}\`.`,
  hint: 'Set that option on the target, or use `{env:NAME}` in the source.',
});

export const descriptorUnreadable = defineCode('descriptor-unreadable', 'error', {
  summary: 'The descriptor of an earlier port is damaged or comes from a later release.',
  example: { reason: 'is damaged' },
  message: ({ reason }) => `This port descriptor ${reason}.`,
  hint: 'Correct it, upgrade plugport, or convert the original again.',
});

export const codeSyntax = defineCode('code-syntax', 'error', {
  summary: 'A tool or a plugin module is not valid TypeScript or JavaScript.',
  example: { cause: "';' expected." },
  message: ({ cause }) => `This code cannot be parsed: ${cause}`,
  hint: 'Correct the syntax at this location.',
});

export const codeNeedsHost = defineCode('code-needs-host', 'warning', {
  summary: 'A custom tool or a hook of a plugin module needs something that only OpenCode supplies.',
  example: { subject: 'The tool `search`', requirement: "OpenCode's client" },
  message: ({ subject, requirement }) => `${subject} needs ${requirement}, which no other host can supply.`,
  hint: "Use only Node's modules, installed packages and the arguments of the call, and keep state in a file.",
});

export const codeDiffers = defineCode('code-differs', 'warning', {
  summary: 'A plugin module runs on the target, with a difference.',
  example: { difference: 'The hook runs in a new process for each event.' },
  message: ({ difference }) => difference,
  hint: 'Check that the module still works.',
});
