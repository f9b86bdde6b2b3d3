import * as z from 'zod/mini';
import * as is from '../schema.ts';
import { EMAIL } from './capabilities.ts';

const pathOrMap = is.when(Array.isArray, z.never('one path, or an object'));

export const manifest = is.object({
  author: is.object({ email: is.matching('an email address', EMAIL) }, { required: ['name'] }),
  hooks: pathOrMap,
  mcpServers: pathOrMap,
});
export const handler = is.object({
  matcher: is.ignored('The handler fires for every tool; filter inside it.'),
  args: is.ignored('Write them into `command`.'),
});
export const server = is.object({
  url: is.url,
  cwd: is.ignored('Start the server through a shell that changes directory.'),
});
export const command = is.object({ 'allowed-tools': is.ignored('Only a skill limits tools.') });
export const skill = is.object({
  'allowed-tools': is.ignored('Write it as a list; Neo defines no string form.', (value) => typeof value === 'string'),
  'disable-model-invocation': is.ignored('Neo offers every skill to the model; make it a command.'),
});
