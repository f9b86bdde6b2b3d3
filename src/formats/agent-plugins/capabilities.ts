import type { Capabilities } from '../capabilities.ts';
import { splitWords } from '../dialect.ts';
import { MCP_SCHEMA } from './dialect.ts';

export const agentPlugins: Capabilities = {
  names: { skill: { pattern: /^(?!.{65})[a-z0-9]+(?:-[a-z0-9]+)*$/ } },
  required: { skill: ['name', 'description'] },
  skillKeys: splitWords('name description license compatibility metadata allowed-tools'),
  limits: { description: 1024 },
  toolLists: 'spaces',
  settings: [],
  manifest: { keys: splitWords('name version description author homepage repository license keywords extensions') },
  mcp: {
    schema: MCP_SCHEMA,
    environment: 'withheld',
    commandPattern: /^(?!.*\/\.\.\/)(?:\.\/[^$]+|[^\s/$]+)$/,
    urlPattern: /^(?:https:\/\/[^@/?#]+|http:\/\/(?:localhost|127(?:\.\d+){3}|\[::1\])(?::\d+)?)(?:[/?][^#]*)?$/i,
    uniqueHeaders: true,
    plainNames: true,
  },
  tryPlugin: (directory) => [`# Install ${directory} in any client of Agent Plugins 1.0.0.`],
};
