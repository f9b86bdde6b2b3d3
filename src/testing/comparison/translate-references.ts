import { HOSTS } from '../../formats/registry.ts';
import { formatToolName } from '../../formats/tool-names.ts';
import { listPromptComponents } from '../../ir/inventory.ts';
import type { SegmentOf } from '../../ir/types.ts';
import { getListedName, type HostPlugin } from '../host-plugin.ts';
import { applySkillPrefix } from '../../polyfills/skill-prefix.ts';

function getReferenceText({ target, slash }: SegmentOf<'reference'>, port: HostPlugin): string | undefined {
  const { dialect } = HOSTS[port.format];
  if (target.kind === 'tool') return formatToolName(target.tool, dialect);
  if (target.kind === 'builtin-agent') return dialect.builtinAgents[target.name];
  const component = port.source[`${target.kind}s`].find(({ name }) => name === target.name);
  const name =
    target.plugin === port.source.name
      ? getListedName(port, component)
      : dialect.getQualifiedName(target.kind, target.plugin, target.name);
  // Where the host lists a skill without its plugin, a reference keeps the prefix that its Skill tool accepts.
  const keepsPrefix = !dialect.layout?.skillsAreAgents && !HOSTS[port.format].capabilities?.hasBareSkillNames;
  if (target.kind === 'skill' && !slash && dialect.layout && keepsPrefix && name?.includes(':') === false)
    return `${target.plugin}:${name}`;
  return name !== undefined && slash ? applySkillPrefix(name, HOSTS[port.format].capabilities) : name;
}

/** The result rewrites a line of the source's prompts with the names that `port` gives to components and tools. */
export function createReferenceTranslator(port: HostPlugin): (line: string) => string {
  const references = listPromptComponents(port.source).flatMap(({ prompt }) =>
    prompt.filter((segment) => segment.type === 'reference'),
  );
  // The IR has a slash in place of the character that a user types on the source host.
  const getSourceText = ({ slash, spelling }: SegmentOf<'reference'>): string =>
    slash ? applySkillPrefix(spelling.slice(1), HOSTS[port.source.format].capabilities) : spelling;
  const translations = new Map(
    references.map((reference) => [getSourceText(reference), getReferenceText(reference, port)]),
  );
  if (translations.size === 0) return (line) => line;
  const longestFirst = [...translations.keys()].toSorted((a, b) => b.length - a.length);
  const pattern = new RegExp(
    `(?<![\\w-])(?:${longestFirst.map((spelling) => RegExp.escape(spelling)).join('|')})(?![\\w-])`,
    'g',
  );
  return (line) => line.replace(pattern, (spelling) => translations.get(spelling) ?? spelling);
}
