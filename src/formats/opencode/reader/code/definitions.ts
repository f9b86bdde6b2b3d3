// Finds the tools and hooks that a file's exports define.
import { ts } from 'ts-morph';
import { getHookMapping, GUARD_KEY, HOOK_KEYS, PERMISSION_KEY } from '../../../code/hook-keys.ts';
import { isRegistration, findReachableNodes } from './requirements.ts';
import type { FunctionNode, ValueResolver } from './value-resolver.ts';

export interface ToolDefinition {
  name: string;
  exportName?: string;
  node: ts.Node;
  description?: string;
  execute: FunctionNode[];
}

export interface ModuleDefinition {
  /** The functions that OpenCode calls once, with its context. */
  initializers: FunctionNode[];
  /** Written for OpenCode 2 alone. */
  isSetup: boolean;
  hooks: Map<string, ts.Node[]>;
  tools: ToolDefinition[];
  /** Nodes that no other host can run or that cannot be resolved statically, with a phrase that completes "needs". */
  unsupported: Map<ts.Node, string>;
  neverCalled?: ts.Node;
}

/** Hooks without an equivalent elsewhere in which a throw blocks a command. */
const BLOCKING_KEYS = ['command.execute.before', 'shell.env', 'shell:create.before'];
const EVENT_TYPE =
  /^(?:session|message|file|permission|todo|lsp|tui|command|server|installation|pty|vcs|question)\.[a-z.]+$/;
/** OpenCode declares this hook and never calls it. */
export const NEVER_CALLED = 'permission.ask';

function readToolDefinition(name: string, node: ts.Node, values: ValueResolver): ToolDefinition {
  const { byName } = values.resolveMembers([node]);
  return {
    name,
    node,
    description: values.resolveString(byName.get('description')),
    execute: values.resolveFunctions(byName.get('execute')),
  };
}

/** The default export is named after the file, and any other export `file_export`. */
export function findExportedTools(
  stem: string,
  exports: ReadonlyMap<string, ts.Node>,
  values: ValueResolver,
): ToolDefinition[] {
  return [...exports].flatMap(([exportName, node]) => {
    const { byName, unknown } = values.resolveMembers([node]);
    const isTool = byName.has('execute') || (exportName === 'default' && unknown.some(ts.isCallExpression));
    return isTool
      ? { ...readToolDefinition(exportName === 'default' ? stem : `${stem}_${exportName}`, node, values), exportName }
      : [];
  });
}

export function readModuleDefinition(
  exports: ReadonlyMap<string, ts.Node>,
  values: ValueResolver,
): ModuleDefinition | undefined {
  const main = exports.get('default');
  const { byName } = values.resolveMembers(main && [main]);
  const [server, setup] = [byName.get('server'), byName.get('setup')];
  const candidates = server ?? setup ?? [...exports.values()];
  const initializers = [...new Set(values.resolveFunctions(candidates))];
  const definition: ModuleDefinition = {
    initializers,
    isSetup: !server && !!setup,
    hooks: new Map(),
    tools: [],
    unsupported: new Map(),
  };
  const addHook = (key: string, nodes: ts.Node[]): void => {
    if (getHookMapping(key)) definition.hooks.set(key, [...(definition.hooks.get(key) ?? []), ...nodes]);
    else for (const node of nodes) definition.unsupported.set(node, `OpenCode's \`${key}\` hook`);
  };
  const addRegisteredHook = (key: string, nodes: ts.Node[]): void => {
    addHook(key, nodes);
    if (BLOCKING_KEYS.includes(key) && [...findReachableNodes(nodes, values)].some(ts.isThrowStatement))
      addHook(PERMISSION_KEY, nodes);
  };
  const reached = [...findReachableNodes(candidates, values)];
  const unresolved = candidates
    .flatMap((node) => values.resolveValues(node))
    .filter((node) => isExternalValue(node, main, values));

  for (const call of definition.isSetup ? reached.filter(isRegistration) : []) {
    const [name, handler = call] = call.arguments;
    const key = values.resolveString(name && [name]);
    if (key === undefined) unresolved.push(call);
    else addRegisteredHook(`${call.expression.expression.getText().replace(/^[^]*\./, '')}:${key}`, [handler]);
  }
  const returned = values.resolveMembers(definition.isSetup ? [] : values.getReturnValues(initializers));
  for (const [key, nodes] of returned.byName) {
    if (key === 'event') addEvents(nodes, addHook, definition, values);
    else if (key === NEVER_CALLED) definition.neverCalled = nodes[0];
    else if (key !== 'tool') addRegisteredHook(key, nodes);
    // The `config` and `event` hooks can also deny a tool call, with a rule or by rejecting a permission request.
    const refusal = key === 'config' ? 'deny' : key === 'event' && 'reject';
    if (
      refusal &&
      [...findReachableNodes(nodes, values)].some((node) => ts.isStringLiteralLike(node) && node.text === refusal)
    )
      addHook(PERMISSION_KEY, nodes);
  }
  const tools = values.resolveMembers(returned.byName.get('tool'));
  for (const [name, [node]] of tools.byName) if (node) definition.tools.push(readToolDefinition(name, node, values));
  for (const node of tools.unknown) definition.unsupported.set(node, 'tools whose names are known only at run time');

  // A hook may also be assigned to the object after it is created.
  for (const literal of definition.isSetup ? [] : reached.filter(ts.isStringLiteralLike)) {
    if (literal.text.includes('.') && getHookMapping(literal.text) && !definition.hooks.has(literal.text))
      addHook(literal.text, candidates);
  }
  for (const node of returned.unknown) if (mayBeObject(node)) unresolved.push(node);
  for (const node of unresolved) definition.unsupported.set(node, 'hooks whose names are known only at run time');
  // An unresolved hook may be a guard, and the runner calls any guard that it finds at run time.
  if (unresolved.length > 0) addHook(definition.isSetup ? 'tool:execute.before' : GUARD_KEY, candidates);
  return initializers.length > 0 || unresolved.length > 0 ? definition : undefined;
}

/** OpenCode calls every exported function, including helpers, whose non-object results contain no hooks. */
function mayBeObject(node: ts.Node): boolean {
  const nonObjectPredicates = [
    ts.isLiteralExpression,
    ts.isTemplateExpression,
    ts.isBinaryExpression,
    ts.isPrefixUnaryExpression,
    ts.isArrayLiteralExpression,
  ];
  return !nonObjectPredicates.some((test) => test(node)) && !/^(?:undefined|null|true|false)$/.test(node.getText());
}

/** An export that comes from a package, or from an unresolvable call, may be a plugin. */
function isExternalValue(node: ts.Node, main: ts.Node | undefined, values: ValueResolver): boolean {
  if (ts.findAncestor(node, (ancestor) => ts.isImportDeclaration(ancestor) || ts.isExportDeclaration(ancestor)))
    return true;
  if (!ts.isCallExpression(node)) return false;
  return (
    (main !== undefined && values.resolveValues(main).includes(node)) ||
    values.resolveValues(node.expression).some(ts.isImportSpecifier)
  );
}

/** The `event` hook receives every event, so the event types in its string literals identify those it handles. */
function addEvents(
  nodes: ts.Node[],
  addHook: (key: string, nodes: ts.Node[]) => void,
  definition: ModuleDefinition,
  values: ValueResolver,
): void {
  const literals = [...findReachableNodes(nodes, values)]
    .filter(ts.isStringLiteralLike)
    .filter(({ text }) => EVENT_TYPE.test(text) && !/\.(?:log|txt|json|md)$/.test(text));
  for (const literal of literals) {
    const key = `event:${literal.text}`;
    if (getHookMapping(key)) definition.hooks.set(key, nodes);
    else definition.unsupported.set(literal, `OpenCode's \`${literal.text}\` event`);
  }
  if (literals.length > 0) return;
  for (const key of Object.keys(HOOK_KEYS)) if (key.startsWith('event:')) addHook(key, nodes);
  for (const node of nodes) definition.unsupported.set(node, "every one of OpenCode's events");
}
