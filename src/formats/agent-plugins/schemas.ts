import * as z from 'zod/mini';
import { MAX_COMPATIBILITY_LENGTH } from '../keys.ts';
import { isObject } from '../../ir/json.ts';
import * as is from '../schema.ts';
import { agentPlugins as capabilities } from './capabilities.ts';
import { MCP_SCHEMA } from './dialect.ts';

const strings = is.each('record', is.string);
const limitLength = (limit: number): is.Schema =>
  is.matching(`text of at most ${limit} characters`, new RegExp(`^[^]{0,${limit}}$`));

const stdio = is.object(
  {
    type: is.anything,
    command: is.matching(
      'one word with no variable: a bare name, or a `./path` inside the plugin',
      capabilities.mcp.commandPattern ?? /./,
    ),
    args: is.anything,
    env: is.allOf(strings, is.keys('set by the client only', /^(?!PLUGIN_(?:ROOT|DATA)$)/)),
    cwd: is.matching(
      'a path that stays inside `./`, `${PLUGIN_ROOT}` or `${PLUGIN_DATA}`',
      /^(?!.*\/\.\.(?:\/|$))(?:\.\/|\$\{PLUGIN_(?:ROOT|DATA)\}(?:\/|$))/,
    ),
  },
  { closed: true },
);
const url = z.string('an https URL (http only on loopback) with no user or fragment').check(
  z.regex(capabilities.mcp.urlPattern ?? /./, { abort: true }),
  z.refine((value) => URL.canParse(value)),
);
const uniqueHeaders = z.custom((value) => {
  const names = Object.keys(value ?? {});
  return new Set(names.map((name) => name.toLowerCase())).size === names.length;
}, 'an object that repeats no name in another letter case');
const remote = is.object({ type: is.anything, url, headers: is.allOf(strings, uniqueHeaders) }, { closed: true });

export const manifest = is.object({
  author: is.object({ name: is.string, email: is.string, url: is.string }, { closed: true }),
  extensions: is.ignored('Make it an object.', (value) => !isObject(value)),
});
export const mcpFile = is.object(
  { $schema: is.oneOf(MCP_SCHEMA), mcpServers: is.anything },
  { required: ['$schema', 'mcpServers'], closed: true },
);
export const server = is.tagged('type', { stdio, 'streamable-http': remote, sse: remote });
export const skill = is.object(
  {
    name: is.matching(
      '1 to 64 lower-case letters, digits and single hyphens',
      /^(?=.{1,64}$)[\p{Ll}\p{Lo}\d]+(?:-[\p{Ll}\p{Lo}\d]+)*$/u,
    ),
    description: limitLength(capabilities.limits?.description ?? Number.MAX_SAFE_INTEGER),
    compatibility: limitLength(MAX_COMPATIBILITY_LENGTH),
    metadata: is.allOf(is.object({}), strings),
    'allowed-tools': is.string,
  },
  { required: ['name', 'description'] },
);
