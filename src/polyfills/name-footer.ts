// A footer that gives the target's names for the source host's tools and memory file, where a prompt mentions them.
import { HOSTS } from '../formats/registry.ts';
import { REPOSITORY_INSTRUCTIONS } from '../formats/rule-format.ts';
import { findBuiltinToolId } from '../formats/tool-names.ts';
import { appendText, getRawText } from '../ir/segments.ts';
import type { Agent, Format, Instruction, Plugin, Prompt, ToolId } from '../ir/types.ts';

const OPENER = '\n<!-- plugport 1 names begin -->\n';
const CLOSER = '<!-- plugport end -->\n';

/** The tool that does the work of a missing one. */
const SUBSTITUTE_TOOLS: Partial<Record<ToolId, ToolId>> = {
  read: 'shell',
  glob: 'shell',
  grep: 'shell',
  'notebook-edit': 'edit',
  'todo-write': 'task-create',
  'task-create': 'todo-write',
  'task-get': 'todo-write',
  'task-list': 'todo-write',
  'task-update': 'todo-write',
};
/** What the model does in place of a missing tool. */
const SUBSTITUTE_ACTIONS: Partial<Record<ToolId, string>> = {
  skill: "read the skill's SKILL.md",
  'ask-user': 'ask in your reply, and wait for the answer',
  'tool-search': 'call the tool that you need directly',
};

export interface NameFooter {
  lines: string[];
  /** The mentioned tools for which the target has no equivalent. */
  missingTools: string[];
  /** A `cd` in the prompt's raw text that the footer asks the model to repeat. */
  lostCd?: RegExpExecArray;
}

const PROHIBITION = /\b(?:do not|don't|never) (?:use|call|invoke) (?:the )?[`*]*$/i;
const mentionPatterns = new Map<Format, RegExp>();
/** Each prompt is searched once, for all targets. */
const mentionsByPrompt = new WeakMap<Prompt, string[]>();

/** A name that is an English word counts only before "tool". One such as `WebFetch` or `read_file` always counts. */
function createMentionPattern(format: Format): RegExp {
  const { tools, toolAliases } = HOSTS[format].dialect;
  const names = [...Object.values(tools), ...Object.keys(toolAliases)].filter((name) => /^\w+$/.test(name));
  const alternatives = names.map((name) =>
    /[a-z][A-Z_]/.test(name) && name !== 'PowerShell' ? name : String.raw`${name}(?=[\x60*]* tools?\b)`,
  );
  const memoryFile = listMemoryFiles(format)[0]?.replaceAll('.', '\\.') ?? [];
  return new RegExp(String.raw`\b(?:${[alternatives, memoryFile].flat().join('|')})\b`, 'g');
}

/** The files in a project's root that the host loads at the start of a session, the preferred one first. */
function listMemoryFiles(format: Format): string[] {
  const files = HOSTS[format].project?.memory.flatMap((path) => /^\.\.\/(.*)/.exec(path)?.[1] ?? []);
  return files?.length ? files : [REPOSITORY_INSTRUCTIONS];
}

function listModelToolNames(id: ToolId | undefined, format: Format): readonly string[] {
  const {
    modelToolNames,
    dialect: { tools },
  } = HOSTS[format];
  return (id && (modelToolNames?.[id] ?? (tools[id] ? [tools[id]] : undefined))) ?? [];
}

/** Whether each mention is like "do not use EnterPlanMode", which also holds where the tool is missing. */
function isOnlyProhibited(name: string, texts: string[]): boolean {
  return texts.every((text) =>
    text
      .split(name)
      .slice(0, -1)
      .every((before) => PROHIBITION.test(before.slice(-30))),
  );
}

function listTexts(prompt: Prompt): string[] {
  return prompt.flatMap((segment) => (segment.type === 'text' ? segment.text : []));
}

function findMentions(prompt: Prompt, from: Format): string[] {
  const cached = mentionsByPrompt.get(prompt);
  if (cached) return cached;
  const pattern = mentionPatterns.get(from) ?? createMentionPattern(from);
  mentionPatterns.set(from, pattern);
  const mentions = [...new Set(listTexts(prompt).flatMap((text) => text.match(pattern) ?? []))];
  mentionsByPrompt.set(prompt, mentions);
  return mentions;
}

/** Matches a code sample that ends with `cd`, which can only be intended to affect later commands. */
const TRAILING_CD = /cd (?<=(?:^[ \t]*|&& )cd )(?!"?\$\{?\w*PROJECT_DIR\}?"?$)[^\r\n;&|]+(?=\r?\n[ \t]*```)/m;

/** Finds a `cd` in the prompt's raw text that persists on `from` and not on `to`. In a subagent none ever persists. */
function findLostCd(component: Agent | Instruction, from: Format, to: Format): RegExpExecArray | null {
  const isLost = HOSTS[from].protocol.quirks.keepsShellDirectory && !HOSTS[to].protocol.quirks.keepsShellDirectory;
  if (!isLost || 'mode' in component || component.fork) return null;
  const text = getRawText(component.prompt);
  // The substring search is several times as fast as the pattern, and rules out most prompts.
  return text.includes('cd ') ? TRAILING_CD.exec(text) : null;
}

export function createNameFooter(component: Agent | Instruction, from: Format, to: Format): NameFooter {
  const { prompt } = component;
  const footer: NameFooter = { lines: [], missingTools: [] };
  for (const name of findMentions(prompt, from)) {
    const id = findBuiltinToolId(name, HOSTS[from].dialect);
    if (!id) {
      const memoryFiles = listMemoryFiles(to);
      if (memoryFiles.includes(name)) continue;
      footer.lines.push(
        `Sessions here load ${memoryFiles[0]} in place of ${name}. Read both, and write to ${memoryFiles[0]}.`,
      );
      continue;
    }
    const ownNames = listModelToolNames(id, to);
    if (ownNames.includes(name)) continue;
    const names = ownNames.length > 0 ? ownNames : listModelToolNames(SUBSTITUTE_TOOLS[id], to);
    const action =
      names.length > 0 ? `use ${names.map((other) => `\`${other}\``).join(' or ')}` : SUBSTITUTE_ACTIONS[id];
    if (!action && isOnlyProhibited(name, listTexts(prompt))) continue;
    footer.lines.push(action ? `In place of the tool ${name}, ${action}.` : `There is no tool ${name} here.`);
    if (!action) footer.missingTools.push(name);
  }
  footer.lostCd = findLostCd(component, from, to) ?? undefined;
  if (footer.lostCd)
    footer.lines.push(
      'Each shell command starts in the project. Repeat a `cd` from above in every command that follows it.',
    );
  return footer;
}

/** Returns `plugin` with each footer that `getFooter` returns. The default is the footer for the host `to`. */
export function addNameFooters(
  plugin: Plugin,
  to: Format,
  getFooter = (component: Agent | Instruction): NameFooter | undefined =>
    createNameFooter(component, plugin.format, to),
): Plugin {
  if (plugin.format === to) return plugin;
  const addFooter = <Component extends Agent | Instruction>(component: Component): Component => {
    const footer = getFooter(component);
    return footer?.lines.length ? { ...component, prompt: applyNameFooter(component.prompt, footer) } : component;
  };
  const { commands, skills, agents } = plugin;
  return { ...plugin, commands: commands.map(addFooter), skills: skills.map(addFooter), agents: agents.map(addFooter) };
}

function applyNameFooter(prompt: Prompt, { lines }: NameFooter): Prompt {
  const extended = prompt.map((segment) => ({ ...segment }));
  appendText(extended, OPENER + lines.map((line) => `- ${line}\n`).join('') + CLOSER);
  return extended;
}

/** Modifies `prompt` in place. */
export function revertNameFooter(prompt: Prompt): void {
  const index = prompt.findLastIndex((segment) => segment.type === 'text' && segment.text.includes(OPENER));
  const segment = prompt[index];
  if (segment?.type !== 'text') return;
  const start = segment.text.lastIndexOf(OPENER);
  const end = segment.text.indexOf(CLOSER, start);
  if (end >= 0) segment.text = segment.text.slice(0, start) + segment.text.slice(end + CLOSER.length);
  if (segment.text === '') prompt.splice(index, 1);
}
