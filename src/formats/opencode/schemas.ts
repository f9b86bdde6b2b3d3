import * as z from 'zod/mini';
import * as is from '../schema.ts';

const description = z.nullable(is.string);
const boolean = z.nullable(is.boolean);
const model = is.when(
  (value) => typeof value === 'string',
  is.matching('`provider/model`', /^[^/\s]+\/\S|\{(?:env|file):/),
);
const createForwardedField = (alternative: string): is.Schema =>
  is.ignored(`OpenCode 1 even sends it to the model's provider. ${alternative}`);

export const agent = is.object({
  description,
  model,
  color: is.matching(
    '#rrggbb or a theme colour such as `accent`',
    /^(?:#[\da-fA-F]{6}|primary|secondary|accent|success|warning|error|info)$/,
  ),
  hidden: boolean,
  disable: boolean,
  disallowedTools: createForwardedField('Deny them under `permission`.'),
  permissionMode: createForwardedField('Use `permission`.'),
  maxTurns: createForwardedField('Use `steps`.'),
  skills: createForwardedField('Name them in the prompt.'),
});
export const command = is.object({
  description,
  model,
  subtask: boolean,
  'allowed-tools': is.ignored('Name an `agent` that has these permissions.'),
});
export const server = is.object({
  url: is.when((value) => typeof value !== 'string' || !/\{(?:env|file):/.test(value), is.url),
  env: is.ignored('Use `environment`.'),
  args: is.ignored('Add them to the `command` list.'),
});
