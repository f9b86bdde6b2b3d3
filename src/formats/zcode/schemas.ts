import * as z from 'zod/mini';
import { isObject } from '../../ir/json.ts';
import * as is from '../schema.ts';

const unsupported = is.ignored('ZCode warns about it and never runs it.');
const instructionFields = {
  'allowed-tools': is.ignored('Only the `tools` of an agent limits tools.'),
  model: is.ignored('Only an agent can choose its model.'),
};
const handlerFields = {
  if: is.ignored('The handler fires for every match; filter inside it.'),
  once: is.ignored('The handler fires every time.'),
  asyncRewake: is.ignored('Use `async`, or run the hook synchronously.'),
};
const option = is.object({
  default: z.union([is.string, z.number(), is.boolean], 'text, a number, true or false'),
  title: is.string,
  description: is.string,
  required: is.boolean,
  sensitive: is.boolean,
});
const remoteSource = is.when(
  (value) => isObject(value) && value.source === 'url' && value.type === 'zip',
  is.requires('sha256'),
  is.tagged('source', {
    directory: is.requires('path'),
    github: is.object({}),
    git: is.requires('url'),
    'git-subdir': is.requires('path'),
    url: is.requires('url'),
  }),
);

export const manifest = is.object({
  userConfig: is.each('record', option),
  channels: unsupported,
  lspServers: unsupported,
  outputStyles: unsupported,
  settings: unsupported,
});
export const marketplace = is.object({
  pluginRoot: is.ignored('Write each `source` in full.'),
  plugins: is.each('array', is.object({ source: is.when(isObject, remoteSource) })),
});
export const handler = is.tagged('type', {
  command: is.object({
    ...handlerFields,
    args: is.ignored('Use a `process` handler.'),
    shell: z.union([z.literal(true), is.string], 'true or the name of a shell'),
  }),
  process: is.object({ ...handlerFields, timeout: is.ignored('Use `timeoutMs`.') }),
});
export const server = is.object({
  url: is.url,
  oauth: is.when(isObject, is.tagged('type', { authorization_code: is.object({}), client_credentials: is.object({}) })),
  timeout: is.ignored('Use `timeoutMs`.'),
  disabled: is.ignored('Use `"enabled": false`.'),
  headersHelper: is.ignored('Use `headers`.'),
});
export const command = is.object(instructionFields);
export const skill = is.object({
  ...instructionFields,
  'disable-model-invocation': is.ignored(
    'ZCode offers every skill to the model; make it a command.',
    (value) => value === true || value === 'true',
  ),
  context: is.ignored('The skill runs in the conversation; make it an agent.'),
  hooks: is.ignored('Move them to hooks/hooks.json.'),
});
export const agent = is.object({ mcpServers: z.union([z.null(), is.string, z.array(is.string)], 'a list of names') });
