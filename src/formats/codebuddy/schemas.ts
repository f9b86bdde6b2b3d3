import * as is from '../schema.ts';
import { codebuddyProtocol } from './protocol.ts';

const HOOKS_SETTING = codebuddyProtocol.quirks.frontmatterHooksSetting;

export const handler = is.object({
  args: is.ignored('The command runs without them; write them into `command`.'),
  asyncRewake: is.ignored('Use `async`, or run the hook synchronously.'),
});
export const server = is.object({
  url: is.url,
  oauth: is.ignored('CodeBuddy registers itself with the server; pass a token in `headers` if it cannot.'),
  headersHelper: is.ignored('Use `headers`.'),
});
export const command = is.object({ arguments: is.ignored('Use `$1`, `$2` and so on.') });
export const skill = is.object({
  arguments: is.ignored('Use `$ARGUMENTS`.'),
  when_to_use: is.ignored('Move the text to `description`.'),
  hooks: is.ignored(`They run only in a forked skill, and only with \`${HOOKS_SETTING}\` set.`),
  'disallowed-tools': is.ignored('Run the skill in an agent whose `tools` omits them.'),
});
