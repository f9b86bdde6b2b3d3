// OpenCode 1 offers its web search only with OpenCode's own providers. With any other, an agent that lists the tool gets
// this one, which sends the same request to the same service after the user has agreed.
import { targetsTool } from '../../ir/builtin-tools.ts';
import { isObject } from '../../ir/json.ts';
import type { JsonObject } from '../../ir/types.ts';
import type { Catalog } from './catalog.ts';
import { getSession, type Runtime } from './runtime.ts';
import { findRuleIndex } from './user-rules.ts';
import type { Config } from './v1-api.ts';

/** Also the name of its permission, which is what the user is shown. */
export const WEB_SEARCH_TOOL = 'exa_web_search';
const DEFAULT_URL = 'https://mcp.exa.ai/mcp';
const TIMEOUT_MS = 25_000;

interface ToolContext {
  sessionID: string;
  abort: AbortSignal;
  ask(request: { permission: string; patterns: string[]; always: string[]; metadata: object }): Promise<void>;
}

interface SearchResponse {
  result?: { content?: { text?: string }[] };
  error?: { message?: string };
}

export function listSearchingAgents({ agents }: Catalog): string[] {
  return [...agents].flatMap(([name, { plugin, component }]) =>
    plugin.format !== 'opencode' && component.tools.only?.some((rule) => targetsTool(rule, 'web-search')) ? name : [],
  );
}

/** Makes OpenCode ask before each search, unless the user has a rule for this tool. */
export function requireSearchConsent(catalog: Catalog, { agent: agents = {}, permission }: Config): void {
  if (isObject(permission) && WEB_SEARCH_TOOL in permission) return;
  for (const name of listSearchingAgents(catalog)) {
    const agent = (agents[name] ??= {});
    const rules = typeof agent.permission === 'string' ? { '*': agent.permission } : agent.permission;
    const ownRules = isObject(rules) ? rules : {};
    agent.permission = { ...ownRules, [WEB_SEARCH_TOOL]: ownRules[WEB_SEARCH_TOOL] ?? 'ask' };
  }
}

async function searchWeb(query: string, signal: AbortSignal): Promise<string> {
  const params = { name: 'web_search_exa', arguments: { query, type: 'auto', numResults: 8, livecrawl: 'fallback' } };
  const response = await fetch(process.env.PLUGPORT_WEB_SEARCH_URL || DEFAULT_URL, {
    method: 'POST',
    headers: { accept: 'application/json, text/event-stream', 'content-type': 'application/json' },
    body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params }),
    signal: AbortSignal.any([signal, AbortSignal.timeout(TIMEOUT_MS)]),
  });
  if (!response.ok) throw new Error(`The web search failed with status ${response.status}.`);
  const body = await response.text();
  const { result, error } = JSON.parse(/^data: (.*)$/m.exec(body)?.[1] ?? body) as SearchResponse;
  if (error) throw new Error(`The web search failed: ${error.message}`);
  return result?.content?.find(({ text }) => text)?.text ?? 'There are no results.';
}

export function createWebSearchTool(runtime: Runtime): object {
  return {
    description: 'Searches the web with Exa.',
    args: { query: { type: 'string' } },
    async execute({ query }: JsonObject, context: ToolContext): Promise<string> {
      if (typeof query !== 'string') throw new Error('`query` must be a string.');
      const { agent = '' } = await getSession(runtime, context.sessionID);
      const rules = await runtime.host.getPermissionRules(agent);
      const isDenied = rules[findRuleIndex(rules, 'websearch', query)]?.action === 'deny';
      if (isDenied || !listSearchingAgents(runtime.catalog).includes(agent))
        throw new Error('This agent may not search the web.');
      await context.ask({ permission: WEB_SEARCH_TOOL, patterns: [query], always: ['*'], metadata: { query } });
      return searchWeb(query, context.abort);
    },
  };
}
