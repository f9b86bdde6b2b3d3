// Maps the OpenCode component names in a port's prompts back to the source host's names.
import { HOSTS } from '../../registry.ts';
import { listPromptComponents } from '../../../ir/inventory.ts';
import { appendText } from '../../../ir/segments.ts';
import type { Plugin, Prompt, ReferenceTarget } from '../../../ir/types.ts';
import { BUILTIN_AGENTS } from '../../../ir/vocabulary.ts';
import type { Dialect } from '../../dialect.ts';
import { formatReference } from '../../print-prompt.ts';
import { parseTool } from '../../tool-names.ts';
import { opencode } from '../dialect.ts';
import { getQualifiedName } from '../names.ts';

type Kind = 'command' | 'skill' | 'agent';

const NAME = /(?<![\w./:@$~<\\-])\/?[\p{L}\p{N}](?:[\p{L}\p{N}_.~/-]{0,400}[\p{L}\p{N}_])?/gu;
const AGENT_KEY = /(?:subagent_type|agent_type|agentType)[\s"'`*]{0,4}[=:][\s"'`*]{0,4}$/;

export function resolvePortReferences(plugins: readonly Plugin[]): void {
  const targetsByName = new Map<string, Partial<Record<Kind, ReferenceTarget>>>();
  for (const plugin of plugins) {
    for (const kind of ['command', 'skill', 'agent'] as const) {
      for (const { name } of plugin[`${kind}s`]) {
        const key = getQualifiedName(kind, plugin.name, name);
        targetsByName.set(key, { ...targetsByName.get(key), [kind]: { kind, plugin: plugin.name, name } });
      }
    }
  }
  for (const plugin of plugins) {
    const scope = { plugin: plugin.name, servers: plugin.mcpServers.map(({ name }) => name) };
    const resolveTarget = (word: string, before: string): ReferenceTarget | undefined => {
      const { command, skill, agent } = targetsByName.get(word.replace(/^\//, '')) ?? {};
      if (word.startsWith('/')) return command ?? skill;
      const builtin = BUILTIN_AGENTS.find((id) => opencode.builtinAgents[id] === word);
      if (builtin && AGENT_KEY.test(before)) return { kind: 'builtin-agent', name: builtin };
      const tool = word.includes('_') ? parseTool(word, opencode, scope) : undefined;
      return tool?.type === 'mcp' && tool.plugin && tool.tool ? { kind: 'tool', tool } : (agent ?? skill ?? command);
    };
    for (const component of listPromptComponents(plugin)) {
      component.prompt = parseReferences(component.prompt, resolveTarget, HOSTS[plugin.format].dialect);
      if ('agent' in component && typeof component.agent === 'string')
        component.agent = targetsByName.get(component.agent)?.agent ?? component.agent;
    }
  }
}

function parseReferences(
  prompt: Prompt,
  resolveTarget: (word: string, before: string) => ReferenceTarget | undefined,
  sourceDialect: Dialect,
): Prompt {
  const result: Prompt = [];
  for (const segment of prompt) {
    if (segment.type !== 'text') {
      result.push(segment);
      continue;
    }
    const { text } = segment;
    let offset = 0;
    for (const { 0: word, index } of text.matchAll(NAME)) {
      const target = resolveTarget(word, text.slice(Math.max(0, index - 32), index));
      const name = target && formatReference(target, sourceDialect);
      if (!name) continue;
      const slash = word.startsWith('/');
      appendText(result, text.slice(offset, index));
      result.push({ type: 'reference', target, slash, spelling: slash ? `/${name}` : name });
      offset = index + word.length;
    }
    appendText(result, text.slice(offset));
  }
  return result;
}
