import * as is from '../schema.ts';

export const hooksFile = is.object({ description: is.anything, hooks: is.anything }, { closed: true });
export const handler = is.object({
  if: is.ignored('The handler fires for every match; filter inside it.'),
  args: is.ignored('The command runs without them; write them into `command`.'),
});
export const server = is.object({
  url: is.url,
  headers: is.ignored('Use `http_headers`, `env_http_headers` or `bearer_token_env_var`.'),
});
