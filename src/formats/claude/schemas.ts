import * as z from 'zod/mini';
import { isObject } from '../../ir/json.ts';
import { splitWords } from '../dialect.ts';
import * as is from '../schema.ts';
import { claude as capabilities } from './capabilities.ts';

const person = is.object({ name: is.string, email: is.string, url: is.string }, { required: ['name'] });
const optionKeys = splitWords('type title description sensitive required default options');
const option = is.object(
  Object.fromEntries([...optionKeys, ...(capabilities.manifest.richOptions ?? [])].map((key) => [key, is.anything])),
  { required: ['type', 'title', 'description'], closed: true },
);
const dependencyName = is.matching('a name, or name@marketplace', /^[A-Za-z0-9][\w.-]*(?:@\S+)?$/);
const dependency = is.when((value) => !isObject(value), dependencyName);
const shell = is.oneOf('bash', 'powershell');

export const manifest = is.object({
  version: is.string,
  author: is.tolerated(person),
  homepage: is.tolerated(is.url),
  repository: is.tolerated(is.string),
  license: is.tolerated(is.string),
  keywords: is.tolerated(
    z.custom((value) => Array.isArray(value) && value.every((word) => typeof word === 'string'), 'a list of strings'),
  ),
  mcpServers: is.when(isObject, is.object({ mcpServers: z.never('omitted here, with its servers one level up') })),
  userConfig: is.allOf(is.keys('named with letters, digits and `_`', /^[A-Za-z_]\w*$/), is.each('record', option)),
  dependencies: is.each('array', dependency),
});

const name = is.matching('letters, digits, `.`, `_` and `-`, starting with a letter or digit', /^[A-Za-z0-9][\w.-]*$/);
const sha = is.matching('a full commit hash in lower case', /^[0-9a-f]{40}$/);
const remoteSource = is.tagged('source', {
  github: is.object({ sha }, { required: ['repo'] }),
  url: is.object({ sha }, { required: ['url'] }),
  'git-subdir': is.object({ sha }, { required: ['url', 'path'] }),
  npm: is.requires('package'),
  archive: is.requires('url'),
  command: is.requires('command'),
});
const createMarketplace = (localSource?: is.Schema): is.Schema => {
  const entry = is.object({ name, source: is.when(isObject, remoteSource, localSource) });
  return is.object({ name, owner: person, plugins: is.each('array', entry) }, { required: ['owner'] });
};
export const marketplace = is.when(
  (value) => isObject(value) && isObject(value.metadata) && 'pluginRoot' in value.metadata,
  createMarketplace(),
  createMarketplace(is.matching('a path that starts with `./`, or an object', /^\.(?:\/|$)/)),
);

export const hooksFile = is.when((value) => isObject(value) && !('modules' in value), is.requires('hooks'));

export const handler = is.object({
  timeout: z.number('a number'),
  async: is.boolean,
  url: is.url,
  shell,
  onFailure: is.oneOf('continue', 'block'),
  enabled: is.ignored('The handler runs anyway; remove it.', (value) => !value),
  matcher: is.ignored('Move it up to the group, beside `hooks`; here the handler fires every time.'),
});

export const server = is.object({
  url: is.url,
  env: is.each('record', is.string),
  headers: is.each('record', is.string),
  disabled: is.ignored('The server starts anyway; remove its entry.', (value) => !!value),
  cwd: is.ignored('The server starts in the project directory; start its paths with `${CLAUDE_PLUGIN_ROOT}`.'),
});

const frontmatter = is.object({
  name: is.when((value) => typeof value === 'number', is.tolerated(is.string), z.nullable(is.string)),
  description: z.custom((value) => value === null || typeof value !== 'object', 'text'),
  'allowed-tools': z.nullable(z.union([is.string, z.array(is.anything)], 'text or a list')),
  shell: z.nullable(shell),
  context: is.ignored('Write `context: fork`.', (value) => typeof value === 'string' && /^(?!fork$)fork/i.test(value)),
});
export { frontmatter as command, frontmatter as skill, frontmatter as agent };
