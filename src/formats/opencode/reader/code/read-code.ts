// Lowers OpenCode's custom tools and plugin modules into the IR. Nothing is run. Import this lazily: it loads ts-morph.
import path from 'node:path';
import { ts } from 'ts-morph';
import { enforceLimit } from '../../../../files/limits.ts';
import { getBaseName, getParentPath } from '../../../../files/paths.ts';
import { getHookMapping, GUARD_KEY, PERMISSION_KEY } from '../../../code/hook-keys.ts';
import { getCommonJsExports } from '../../../code/imports.ts';
import { createFileLocation } from '../../../../ir/constructors.ts';
import { codeSyntax } from '../../../../diagnostics/codes/opencode-sources.ts';
import { componentNotLoaded } from '../../../../diagnostics/codes/reading.ts';
import { Refusal } from '../../../../diagnostics/diagnostic.ts';
import { omitUndefined } from '../../../../ir/json.ts';
import type { CodeUnit, Extra, Hook } from '../../../../ir/types.ts';
import { toPluginPath, type OpenCodeContext } from '../context.ts';
import {
  findMutatedState,
  findMemberUses,
  findProjectPaths,
  findPromptRewrites,
  findReachableNodes,
  findBunRequirements,
  findStartupEffects,
  findStartupNodes,
  findValueUses,
  type Requirements,
} from './requirements.ts';
import { isBundledPackage, getNodeLocation, Program, type Source } from './program.ts';
import { findResultEffects } from './result-effects.ts';
import {
  readModuleDefinition,
  NEVER_CALLED,
  findExportedTools,
  type ModuleDefinition,
  type ToolDefinition,
} from './definitions.ts';
import { ValueResolver } from './value-resolver.ts';

export interface CodeEntry {
  kind: 'tool' | 'module';
  file: string;
  name: string;
  extras: Extra[];
}

type Requirement = CodeUnit['needs'][number];

/** The shared state for analysing one entry file. */
interface EntryAnalysis {
  path: string;
  values: ValueResolver;
  /** The nodes that are executed before any call. */
  startupNodes: Set<ts.Node>;
  requirements: Requirements;
  isFile: (path: string) => boolean;
}

/** The plugin context members that a port emulates, for OpenCode 1 (`server`) and OpenCode 2 (`setup`). */
const EMULATED_MEMBERS = {
  server: ['directory', 'worktree', 'project', '$'],
  setup: ['tool', 'session', 'options', 'location'],
};
const UNKNOWN_TO_SERVERS = ['sessionID', 'messageID', 'agent'];

export function readCode(entries: readonly CodeEntry[], context: OpenCodeContext): void {
  try {
    const program = new Program(
      context.tree,
      entries.map(({ file }) => file),
    );
    const values = new ValueResolver(program);
    for (const entry of entries) readEntry(entry, values, context);
    for (const source of program.sources.values()) includeSourceFile(source, program, context);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    throw new Refusal(
      codeSyntax(createFileLocation(entries[0]?.file ?? '.'), {
        cause: 'it, or code beside it, is nested too deeply.',
      }),
    );
  }
  context.plugin.tools = [...new Map(context.plugin.tools.map((tool) => [tool.name, tool])).values()];
}

function readEntry({ kind, file, name, extras }: CodeEntry, values: ValueResolver, context: OpenCodeContext): void {
  const { plugin, diagnostics, dialect } = context;
  const graph = values.program.getImportGraph(file);
  const exports = graph[0] ? values.program.getExports(graph[0].node) : new Map<string, ts.Node>();
  // In CommonJS, the members of an exported object are exports too.
  const defaultExport = graph[0] && getCommonJsExports(graph[0].node).get('default');
  for (const [key, [member]] of values.resolveMembers(defaultExport && [defaultExport]).byName)
    if (member && key !== 'default') exports.set(key, member);
  const definition = kind === 'module' ? readModuleDefinition(exports, values) : undefined;
  const startupNodes = findStartupNodes(graph, definition?.initializers ?? [], values);
  const unit: EntryAnalysis = {
    path: toPluginPath(file, context),
    values,
    startupNodes,
    requirements: findBunRequirements(graph, values),
    isFile: (inner) => context.tree.isFile(inner),
  };
  const tools = kind === 'tool' ? findExportedTools(name, exports, values) : (definition?.tools ?? []);
  // Bounded, because each tool is checked against every requirement of its file.
  enforceLimit('definitions', tools.length, createFileLocation(file));
  if (kind === 'tool') {
    for (const tool of tools) plugin.tools.push(readTool(tool, unit, new Map()));
  } else if (definition) {
    const located = { place: createFileLocation(file), places: {}, extras };
    plugin.modules.push({
      name,
      format: 'opencode',
      path: unit.path,
      needs: readModule(definition, unit, context),
      ...located,
    });
  } else {
    const details = {
      host: dialect.title,
      reason: 'it exports no plugin',
      fix: 'Export a function that returns its hooks.',
    };
    diagnostics.push(componentNotLoaded(createFileLocation(file), details));
  }
}

/** Deduplicates requirements by message, keeping the first location. */
function collectRequirements(requirements: Requirements, isIncluded = (_node: ts.Node) => true): Requirement[] {
  const matches = [...requirements].filter(
    ([node]) => isIncluded(node) && (ts.isStringLiteral(node) || !isBundledPackage(node)),
  );
  const firstNodes = new Map(matches.toReversed().map(([node, what]) => [what, node]));
  return [...firstNodes].map(([what, node]) => ({ what, place: getNodeLocation(node) })).toReversed();
}

function markLasting(requirement: Requirement): Requirement {
  return { ...requirement, lasting: true };
}

function describeState(state: Requirements, description: string): Requirements {
  return new Map([...state].map(([node, name]) => [node, `\`${name}\`, ${description}`]));
}

/** `hookState` is the state that hooks mutate. The server outlives its calls, so tools may share state. */
function readTool(
  { name, exportName, node, description, execute }: ToolDefinition,
  unit: EntryAnalysis,
  hookState: Requirements,
): CodeUnit {
  const reached = findReachableNodes([node], unit.values);
  const uses = [...findMemberUses(execute, 1, unit.values)];
  const findContextUses = (members: string[]): Requirements =>
    new Map(
      uses
        .filter(([, member]) => members.includes(member))
        .map(([astNode, member]) => [astNode, `the \`${member}\` of OpenCode's tool context`]),
    );
  const requirements = [
    ...collectRequirements(
      new Map([...unit.requirements, ...findContextUses(['ask'])]),
      (astNode) => reached.has(astNode) || unit.startupNodes.has(astNode),
    ),
    ...collectRequirements(describeState(hookState, 'state that it shares with hooks'), (astNode) =>
      reached.has(astNode),
    ),
    ...collectRequirements(
      new Map([...findContextUses(UNKNOWN_TO_SERVERS), ...findProjectPaths(reached, unit.isFile)]),
    ).map((requirement) => ({ ...requirement, hooks: [] })),
  ];
  const located = { place: getNodeLocation(node), places: {}, extras: [] };
  return omitUndefined({
    name,
    format: 'opencode',
    path: unit.path,
    exportName,
    description,
    needs: requirements,
    ...located,
  });
}

/** Adds the module's hooks and tools, and returns its requirements. One that disables no hook has empty `hooks`. */
function readModule(
  definition: ModuleDefinition,
  unit: EntryAnalysis,
  { plugin, diagnostics, dialect }: OpenCodeContext,
): Requirement[] {
  if (definition.neverCalled) {
    const details = {
      host: dialect.title,
      reason: `it never calls a \`${NEVER_CALLED}\` hook`,
      fix: `Throw in \`${GUARD_KEY}\` instead.`,
    };
    diagnostics.push(componentNotLoaded(getNodeLocation(definition.neverCalled), details));
  }
  const { values, startupNodes, requirements, path: modulePath } = unit;
  const supplied = definition.isSetup ? EMULATED_MEMBERS.setup : EMULATED_MEMBERS.server;
  for (const [node, member] of findMemberUses(definition.initializers, 0, values)) {
    const call = node.parent;
    const method =
      definition.isSetup && ts.isPropertyAccessExpression(call) && ['tool', 'session'].includes(member)
        ? call.name.text
        : 'hook';
    const registers = ts.isPropertyAccessExpression(call) && call.name.text === 'hook';
    if (method !== 'hook') requirements.set(node, `OpenCode's \`${member}.${method}\``);
    else if (!supplied.includes(member) && !registers) {
      for (const use of findValueUses(node, values)) requirements.set(use, `OpenCode's \`${member}\``);
    }
  }
  const hookCode = findReachableNodes(
    [...definition.hooks.values(), ...[...definition.unsupported.keys()].map((node) => [node])].flat(),
    values,
  );
  const hookState = findMutatedState(hookCode, startupNodes, values);
  const toolNodes = definition.tools.map(({ node }) => node);
  const toolState = findMutatedState(findReachableNodes(toolNodes, values), startupNodes, values);
  const state = describeState(new Map([...hookState, ...toolState]), 'state that is shared between calls');
  for (const tool of definition.tools) plugin.tools.push(readTool(tool, unit, hookState));

  const hookRequirements = [...definition.hooks].flatMap(([key, nodes]) => {
    const [node] = nodes;
    const event = getHookMapping(key)?.event;
    if (!node || !event) return [];
    const matcher: Hook['matcher'] =
      key === 'event:file.edited' ? { type: 'names', names: ['write', 'edit'] } : { type: 'any' };
    const reached = findReachableNodes(nodes, values);
    const does = key.endsWith('execute.after') ? findResultEffects(nodes, reached, values) : undefined;
    const handler = omitUndefined({ type: 'module' as const, path: modulePath, key, does });
    plugin.hooks.push({
      event,
      protocol: 'opencode',
      matcher,
      handler,
      place: getNodeLocation(node),
      places: {},
      extras: [],
    });
    const ownRequirements = [
      ...collectRequirements(requirements, (astNode) => reached.has(astNode) || startupNodes.has(astNode)),
      ...collectRequirements(state, (astNode) => reached.has(astNode) && toolState.has(astNode)),
      ...collectRequirements(state, (astNode) => reached.has(astNode) && !toolState.has(astNode)).map(markLasting),
      ...(key === PERMISSION_KEY
        ? [{ what: "OpenCode's evaluation of permissions", place: getNodeLocation(node) }]
        : []),
    ];
    return ownRequirements.map((requirement) => ({ ...requirement, hooks: [key] }));
  });
  const promptHooks = [...definition.hooks].flatMap(([key, nodes]) =>
    getHookMapping(key)?.event === 'UserPromptSubmit' ? nodes : [],
  );
  const unmatched = new Map([
    ...definition.unsupported,
    ...findProjectPaths(hookCode, unit.isFile),
    ...(definition.hooks.size + definition.tools.length === 0 ? requirements : []),
    ...findPromptRewrites(findReachableNodes(promptHooks, values)),
  ]);
  const repeated =
    definition.hooks.size > 0 ? collectRequirements(findStartupEffects(startupNodes, values)).map(markLasting) : [];
  return [
    ...hookRequirements,
    ...[...collectRequirements(unmatched), ...repeated].map((requirement) => ({
      ...requirement,
      hooks: [],
    })),
  ];
}

/** Marks a file's imports as used, and rewrites their specifiers to the paths inside the plugin. */
function includeSourceFile({ file, node, imports }: Source, program: Program, context: OpenCodeContext): void {
  const { used, rewritten, tree } = context;
  used.add(file);
  let [text, offset] = ['', 0];
  for (const [name, matches] of imports) {
    if (!program.isLoaded(name)) continue;
    for (const directory of matches.type === 'package' ? matches.directories : []) used.add(directory);
    if (matches.type !== 'file') continue;
    used.add(matches.file);
    const getRelativeDirectory = (from: string, to: string): string =>
      path.posix.relative(`/${getParentPath(from)}`, `/${getParentPath(to)}`);
    const directory = getRelativeDirectory(toPluginPath(file, context), toPluginPath(matches.file, context));
    if (directory === getRelativeDirectory(file, matches.file)) continue;
    const moved = JSON.stringify(
      `./${path.posix.join(directory, getBaseName(matches.file))}`.replace(/^\.\/(?=\.\.\/)/, ''),
    );
    text += node.text.slice(offset, name.getStart()) + moved;
    offset = name.getEnd();
  }
  if (offset > 0)
    rewritten.set(file, { bytes: Buffer.from(text + node.text.slice(offset)), mode: tree.getContent(file).mode });
}
