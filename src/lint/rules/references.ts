import { normalizeTreePath, joinPath, getParentPath, getRelativePath } from '../../files/paths.ts';
import { createFenceTracker } from '../../syntax/parse-prompt.ts';
import { createLocationTracker } from '../../syntax/location-tracker.ts';
import { nameClash } from '../../diagnostics/codes/validation.ts';
import { linkDead, referenceDead } from '../../diagnostics/codes/validation-prompts.ts';
import type { Diagnostic } from '../../diagnostics/diagnostic.ts';
import { listRunnableComponents } from '../../ir/inventory.ts';
import { getRawText } from '../../ir/segments.ts';
import { findClosestName } from '../../diagnostics/suggest.ts';
import type { SourceLocation, Plugin } from '../../ir/types.ts';
import { findNameCollisions } from '../../formats/name-collisions.ts';
import { getFieldLocation, type PromptKind, type PromptComponent, type LintContext } from '../lint-context.ts';
import { checkUnexpandedVariable } from './variables.ts';

/** Matches every candidate in one pass over a body: a link, a variable followed by a path, or `plugin:name`. */
const MENTION =
  /\]\((?<link>[^\s()#:$<>{}*]{1,300})(?:#[^\s()]{0,200})?\)|`(?<bundled>references\/[\w./-]{1,200}\.md)`|\$(?:\{(?<variable>[A-Z_]{1,40})\}|(?<braceless>[A-Z]{1,20}_PLUGIN_ROOT))(?<path>\/[\w./-]{1,300}(?![\w./*<{[$-]))?|:(?<=\w:)(?<name>[a-z][\w:-]{0,200})(?![\w:/*<{[$-]|\.\w)/g;
const QUALIFIER = /(?:(?<![\w./:@$~<\\-])\/|_type[\s"'`*]{0,4}[=:][\s"'`*]{0,4})(?<plugin>[\w-]+)$/;

/** Matches a sentence that tells the model to create the file that follows. */
const FILE_CREATION_PHRASE = /\b(?:(?:write|save|append|output)\b[^.]{0,60}\b(?:to|in|into|as)|create)\s[`"']?$/i;

/** Reports links, paths and names in prompts and frontmatter that do not resolve. */
export function* checkReferences(context: LintContext): Generator<Diagnostic> {
  const { plugin } = context;
  for (const { kind, part } of context.prompts) {
    yield* checkBody(kind, part, context);
    if ('agent' in part && typeof part.agent === 'string') yield* checkField('agent', part.agent, part, context);
    for (const name of part.skills) yield* checkField('skill', name, part, context);
  }
  for (const { command, skill } of context.dialect.layout?.naming.precedence ? findNameCollisions(plugin) : [])
    yield nameClash(skill.place, {
      name: skill.name,
      otherComponent: `the command ${command.path ?? 'in the manifest'}`,
    });
}

const namesByPlugin = new WeakMap<Plugin, Partial<Record<PromptKind | 'any', Set<string>>>>();

function getComponentNames(plugin: Plugin, kind: PromptKind | 'any' = 'any'): Set<string> {
  const known = namesByPlugin.get(plugin) ?? {};
  namesByPlugin.set(plugin, known);
  const listComponents = (): PromptComponent[] =>
    kind === 'any' ? listRunnableComponents(plugin) : plugin[`${kind}s`];
  return (known[kind] ??= new Set(
    listComponents().flatMap((part) => ('label' in part && part.label ? [part.name, part.label] : part.name)),
  ));
}

/** A bare name may be a user component, so it is reported only if it nearly matches one of the plugin's. */
function* checkField(
  kind: PromptKind,
  rawName: string,
  part: PromptComponent,
  context: LintContext,
): Generator<Diagnostic> {
  const [, prefix, name = rawName] = /^([^:]+):(.+)$/.exec(rawName) ?? [];
  const owner = prefix ? context.siblings.get(prefix) : context.plugin;
  if (!owner || getComponentNames(owner).has(name)) return;
  const nearest = findClosestName(name, kind === 'agent' ? owner.agents : owner.skills);
  const suggestion = nearest && (prefix ? `${prefix}:${nearest}` : nearest);
  if (prefix || suggestion)
    yield referenceDead(getFieldLocation(part, kind === 'agent' ? kind : 'skills'), {
      kind,
      name: rawName,
      suggestion,
    });
}

function* checkBody(kind: PromptKind, part: PromptComponent, context: LintContext): Generator<Diagnostic> {
  const { plugin, tree, dialect, siblings } = context;
  const body = getRawText(part.prompt);
  const locateOffset = createLocationTracker(body, part.places.prompt);
  const getLocation = (offset: number, length: number): SourceLocation => locateOffset(offset, length) ?? part.place;
  const isFenced = createFenceTracker(body);
  const directory = getParentPath(part.place.file);
  const syntax = dialect.syntax[kind];
  const reportedVariables = new Set<string>();
  const getLinePrefix = (offset: number): string => body.slice(Math.max(0, offset - 400), offset).replace(/^.*\n/s, '');
  const checkPath = (base: string, rawPath: string, offset: number, length = rawPath.length): Diagnostic[] => {
    const path = normalizeTreePath(joinPath(base, rawPath.replaceAll('%20', ' ').replace(/(?<!\.)\.+$/, '')));
    const isInPlugin = path?.startsWith(plugin.root) && !/(?:^|\/)(?:node_modules|\.?venv)(?:\/|$)/.test(path);
    return path && isInPlugin && !tree.getKind(path) && !FILE_CREATION_PHRASE.test(getLinePrefix(offset))
      ? [linkDead(getLocation(offset, length), { path: getRelativePath(plugin.root, path) })]
      : [];
  };

  for (const { 0: mention, groups = {}, index } of body.matchAll(MENTION)) {
    const { link, bundled, variable, braceless, path, name } = groups;
    const relative = link ?? bundled;
    if (relative !== undefined) {
      // Only skills are given their own directory, against which relative paths resolve.
      const isFile = kind === 'skill' && /^[\w.].*\.\w+$/.test(relative);
      if (!isFile || tree.getKind(joinPath(directory, relative)) || isFenced(index)) continue;
      const before = getLinePrefix(index);
      const isExample = link ? before.split('`').length % 2 === 0 : /example|e\.g\./i.test(before);
      const isAtRoot = bundled && tree.getKind(joinPath(plugin.root, bundled));
      if (!isExample && !isAtRoot) yield* checkPath(directory, relative, index + (link ? 2 : 1));
    } else if (variable !== undefined) {
      const meaning = syntax.variables?.find((known) => dialect.variables[known]?.includes(variable));
      const base = meaning === 'pluginRoot' ? plugin.root : meaning === 'skillDir' ? directory : undefined;
      if (base !== undefined && path && !isFenced(index)) yield* checkPath(base, path.slice(1), index, mention.length);
      const inBlock = syntax.shell?.variables?.some((known) => dialect.variables[known]?.includes(variable));
      const diagnostic =
        !meaning &&
        !inBlock &&
        path &&
        checkUnexpandedVariable(variable, getLocation(index, `\${${variable}}`.length), syntax, dialect);
      if (!diagnostic || reportedVariables.has(variable)) continue;
      reportedVariables.add(variable);
      if (!body.includes(`${variable}=`)) yield diagnostic;
    } else if (braceless !== undefined) {
      // If the path exists in the plugin, the mention is not an example.
      const isExistingPath = path && tree.getKind(joinPath(plugin.root, path.slice(1).replace(/\.$/, '')));
      const diagnostic =
        isExistingPath &&
        checkUnexpandedVariable(braceless, getLocation(index, braceless.length + 1), syntax, dialect, `$${braceless}`);
      if (diagnostic) yield diagnostic;
    } else if (name !== undefined && plugin.layout === 'plugin') {
      const before = body.slice(Math.max(0, index - 100), index);
      const prefix = QUALIFIER.exec(before)?.groups?.plugin;
      const owner = prefix === undefined ? undefined : siblings.get(prefix);
      const componentName = name.replace(/(?<![:-])[:-]+$/, '');
      const unprefixed =
        owner === plugin &&
        !getComponentNames(owner).has(`${prefix}:${componentName}`) &&
        findUnprefixedName(componentName, before, context);
      if (unprefixed)
        yield referenceDead(getLocation(index - plugin.name.length, `${prefix}:${componentName}`.length), {
          ...unprefixed,
          name: `${prefix}:${componentName}`,
        });
      // On a host that adds no prefix, a component's own name may include it.
      if (owner?.opaque.some((other) => other.kind === 'workflow' && other.name === componentName)) continue;
      if (
        !owner ||
        getComponentNames(owner).has(componentName) ||
        getComponentNames(owner).has(`${prefix}:${componentName}`)
      )
        continue;
      const nearest = findClosestName(componentName, getComponentNames(owner));
      const args = {
        kind: 'command, skill or agent',
        name: `${prefix}:${componentName}`,
        suggestion: nearest && `${prefix}:${nearest}`,
      };
      yield referenceDead(getLocation(index - owner.name.length, args.name.length), args);
    }
  }
}

/** Returns the host's name for a component if it has no prefix although the prompt uses one. */
function findUnprefixedName(
  name: string,
  before: string,
  { plugin, dialect }: LintContext,
): { kind: string; suggestion: string } | undefined {
  const kinds = before.endsWith(`/${plugin.name}`) ? (['command', 'skill'] as const) : (['agent'] as const);
  const qualifiedNames = kinds
    .filter((kind) => getComponentNames(plugin, kind).has(name))
    .map((kind) => ({ kind, suggestion: dialect.getQualifiedName(kind, plugin.name, name) }));
  return qualifiedNames.every(({ suggestion }) => suggestion === name) ? qualifiedNames[0] : undefined;
}
