// Finds the code that a hook or tool executes, and the OpenCode features that this code requires.
import { ts } from 'ts-morph';
import { getCommonJsExports, isBunShell, isRequire, isScript, visitValues } from '../../../code/imports.ts';
import type { Source } from './program.ts';
import { isFunction, getRootExpression, type FunctionNode, type ValueResolver } from './value-resolver.ts';

/** Maps a node to its requirement, as a phrase that completes "needs". */
export type Requirements = Map<ts.Node, string>;

const MUTATORS = new Set('add set delete clear push pop shift unshift splice sort reverse fill'.split(' '));

/** Returns every node that calling `roots` can execute. */
export function findReachableNodes(roots: readonly ts.Node[], { program }: ValueResolver): Set<ts.Node> {
  const reached = new Set<ts.Node>();
  const pending = new Set(roots);
  for (const root of pending) {
    visitValues(root, (node) => {
      if (reached.has(node)) return false;
      reached.add(node);
      const declaration = program.getDeclaration(node);
      if (declaration) pending.add(declaration);
      return true;
    });
  }
  return reached;
}

/** Returns the nodes executed by loading `graph` and calling `initializers`, with functions called or passed on. */
export function findStartupNodes(
  graph: readonly Source[],
  initializers: readonly FunctionNode[],
  values: ValueResolver,
): Set<ts.Node> {
  const reached = new Set<ts.Node>();
  const pending = new Set<ts.Node>([...graph.map(({ node }) => node), ...initializers]);
  for (const root of pending) {
    visitValues(root, (node) => {
      if (node !== root && isFunction(node)) return false;
      reached.add(node);
      if (!ts.isCallExpression(node) && !ts.isNewExpression(node)) return true;
      const passedArguments = isRegistration(node) ? [] : (node.arguments ?? []);
      for (const called of values.resolveFunctions([node.expression, ...passedArguments])) pending.add(called);
      for (const type of values.resolveValues(node.expression).filter(ts.isClassLike)) {
        for (const constructor of type.members.filter(ts.isConstructorDeclaration)) pending.add(constructor);
      }
      return true;
    });
  }
  return reached;
}

/** Matches `ctx.tool.hook('execute.before', ...)`, the call that registers a hook in OpenCode 2. */
export function isRegistration(node: ts.Node): node is ts.CallExpression & { expression: ts.PropertyAccessExpression } {
  return (
    ts.isCallExpression(node) && ts.isPropertyAccessExpression(node.expression) && node.expression.name.text === 'hook'
  );
}

function importsOnlyShell(node: ts.Node, program: ValueResolver['program']): boolean {
  const { name, namedBindings } = (ts.isImportDeclaration(node) && node.importClause) || {};
  if (name || !namedBindings || !ts.isNamedImports(namedBindings)) return false;
  return namedBindings.elements.every(
    (element) => (element.propertyName ?? element.name).text === '$' || program.getReferences(element).length === 0,
  );
}

/** Finds uses of Bun-specific APIs, and unresolved imports. */
export function findBunRequirements(graph: readonly Source[], { program }: ValueResolver): Requirements {
  const requirements: Requirements = new Map();
  for (const { node: file, imports } of graph) {
    const [assigned] =
      file === graph[0]?.node || file.fileName.endsWith('.cjs') ? [] : getCommonJsExports(file).values();
    if (assigned) requirements.set(assigned, "Bun's `import` of CommonJS");
    for (const [name, resolved] of imports) {
      if (resolved.type === 'absent' && program.isLoaded(name)) requirements.set(name, resolved.requirement);
      if (name.text === 'bun' && program.isLoaded(name) && !importsOnlyShell(name.parent, program))
        requirements.set(name, "Bun's module `bun`");
      const isModule = resolved.type === 'sdk' || (resolved.type === 'file' && isScript(resolved.file));
      if (isModule && isRequire(name.parent)) requirements.set(name, "Bun's `require` of a module");
    }
    visitValues(file, (node) => {
      if (ts.isJsxOpeningLikeElement(node)) requirements.set(node, "Bun's JSX");
      const isBun = ts.isIdentifier(node) && node.text === 'Bun' && !program.getDeclaration(node);
      // A CommonJS file is not transpiled.
      const isReplaced = isBun && isBunShell(node.parent) && isScript(file.fileName);
      const { parent } = node;
      if (!isBun || isReplaced || ts.isTypeOfExpression(parent) || (parent as ts.NamedDeclaration).name === node)
        return;
      requirements.set(node, `Bun's \`${ts.isPropertyAccessExpression(parent) ? `Bun.${parent.name.text}` : 'Bun'}\``);
    });
  }
  return requirements;
}

/** Maps each use of a member of the objects that `functions` receive as parameter `index` to the member's name. */
export function findMemberUses(
  functions: readonly FunctionNode[],
  index: number,
  values: ValueResolver,
): Map<ts.Node, string> {
  const { program } = values;
  const uses = new Map<ts.Node, string>();
  const bindings = new Set<ts.ParameterDeclaration | ts.VariableDeclaration | ts.BindingElement | undefined>(
    functions.map(({ parameters }) => parameters[index]),
  );
  for (const binding of bindings) {
    for (const element of binding && ts.isObjectBindingPattern(binding.name) ? binding.name.elements : []) {
      const name = (element.propertyName ?? element.name).getText();
      const references = ts.isIdentifier(element.name) ? program.getReferences(element) : [element];
      if (element.dotDotDotToken) bindings.add(element);
      else for (const usage of references) uses.set(usage, name);
    }
    for (const reference of binding ? program.getReferences(binding) : []) {
      const outer = ts.findAncestor(
        reference,
        ({ parent }) => getRootExpression(parent) !== reference || ts.isPropertyAccessExpression(parent),
      );
      const { parent } = outer ?? reference;
      if (ts.isPropertyAccessExpression(parent)) uses.set(parent, parent.name.text);
      if (ts.isVariableDeclaration(parent)) bindings.add(parent);
      if (!ts.isCallExpression(parent)) continue;
      const position = parent.arguments.findIndex((argument) => argument === outer);
      for (const called of values.resolveFunctions([parent.expression])) bindings.add(called.parameters[position]);
    }
  }
  return uses;
}

/**
 * Returns the nodes that use the value of `node`. Storing it in a variable, or passing it to one of the program's own
 * functions, is no use: the references to that variable or parameter are followed instead.
 */
export function findValueUses(node: ts.Node, values: ValueResolver): ts.Node[] {
  const { program } = values;
  const pending = new Set([node]);
  const uses: ts.Node[] = [];
  for (const value of pending) {
    const { parent } = value;
    const isAssignment = ts.isBinaryExpression(parent) && parent.operatorToken.kind === ts.SyntaxKind.EqualsToken;
    if (isAssignment && parent.left === value) continue;
    let variables: (ts.Node | undefined)[] = [];
    if (ts.isVariableDeclaration(parent)) variables = [parent];
    else if (isAssignment && ts.isExpressionStatement(parent.parent)) variables = [program.getDeclaration(parent.left)];
    else if (ts.isCallExpression(parent) && ts.isIdentifier(parent.expression)) {
      const index = parent.arguments.findIndex((argument) => argument === value);
      variables = values.resolveFunctions([parent.expression]).map(({ parameters }) => parameters[index]);
    }
    const isPlain = (variable: ts.Node | undefined): variable is ts.Node =>
      variable !== undefined &&
      (ts.isVariableDeclaration(variable) || (ts.isParameter(variable) && !variable.dotDotDotToken)) &&
      ts.isIdentifier(variable.name);
    if (variables.length === 0 || !variables.every(isPlain)) uses.push(value);
    else
      for (const reference of variables.flatMap((variable) => program.getReferences(variable))) pending.add(reference);
  }
  return uses;
}

/** Finds startup statements with side effects, which a port would repeat for every hook call. */
export function findStartupEffects(start: ReadonlySet<ts.Node>, { program }: ValueResolver): Requirements {
  const effects: Requirements = new Map();
  for (const statement of [...start].filter(ts.isExpressionStatement)) {
    let root = getRootExpression(statement.expression);
    if (isRegistration(statement.expression)) continue;
    const isCall = ts.isCallExpression(root) || ts.isTaggedTemplateExpression(root);
    while (ts.isCallExpression(root)) root = getRootExpression(root.expression);
    const declaration = program.getDeclaration(root);
    const isExternal = declaration
      ? ts.findAncestor(declaration, ts.isImportDeclaration)
      : !/^(?:console|Object|this)$/.test(root.getText());
    if (isCall && isExternal && !/^(?:fs\.)?mkdir/.test(statement.getText().replace(/^await /, '')))
      effects.set(statement, 'to start only once, and not for every call of a hook');
  }
  return effects;
}

/** Finds project-relative paths to the configuration's files, which a port stores elsewhere. */
export function findProjectPaths(code: ReadonlySet<ts.Node>, isFile: (path: string) => boolean): Requirements {
  const texts = [...code].filter((node) => ts.isStringLiteral(node) || ts.isTemplateLiteralToken(node));
  return new Map(
    texts.flatMap((node): [ts.Node, string][] => {
      const path = /\.opencode\/[\w./-]+/.exec(node.text)?.[0];
      return path && isFile(path) ? [[node, `\`${path}\` to be in the open project`]] : [];
    }),
  );
}

/** Finds assignments that replace a prompt's text. An assignment that includes the old text only extends it. */
export function findPromptRewrites(calls: ReadonlySet<ts.Node>): Requirements {
  const replacesText = (node: ts.Node): boolean => {
    if (!ts.isBinaryExpression(node) || node.operatorToken.kind !== ts.SyntaxKind.EqualsToken) return false;
    const target = node.left.getText();
    return target.endsWith('.text') && !node.right.getText().replaceAll(`${target}.`, '').includes(target);
  };
  return new Map(
    [...calls].filter(replacesText).map((node) => [node, "to replace the user's prompt, and not just add to it"]),
  );
}

function getMutationTarget(node: ts.Node): ts.Node | undefined {
  if (ts.isBinaryExpression(node)) {
    const { kind } = node.operatorToken;
    return kind >= ts.SyntaxKind.FirstAssignment && kind <= ts.SyntaxKind.LastAssignment ? node.left : undefined;
  }
  if (ts.isPrefixUnaryExpression(node) || ts.isPostfixUnaryExpression(node)) {
    return [ts.SyntaxKind.PlusPlusToken, ts.SyntaxKind.MinusMinusToken].includes(node.operator)
      ? node.operand
      : undefined;
  }
  if (ts.isDeleteExpression(node)) return node.expression;
  if (!ts.isCallExpression(node) || !ts.isPropertyAccessExpression(node.expression)) return undefined;
  if (node.expression.getText() === 'Object.assign') return node.arguments[0];
  return MUTATORS.has(node.expression.name.text) ? node.expression.expression : undefined;
}

/**
 * Returns the variables and objects that are created at startup and mutated in `calls`, with their names. A process
 * that runs for one call would lose those mutations.
 */
export function findMutatedState(
  calls: ReadonlySet<ts.Node>,
  start: ReadonlySet<ts.Node>,
  values: ValueResolver,
): Requirements {
  const instantiatedClasses = new Set(
    [...start].filter(ts.isNewExpression).flatMap((node) => values.resolveValues(node.expression)),
  );
  const state: Requirements = new Map();
  for (const node of calls) {
    const target = getMutationTarget(node);
    if (!target) continue;
    const root = getRootExpression(target);
    const mutator = ts.findAncestor(node, isFunction);
    const isThis = root.kind === ts.SyntaxKind.ThisKeyword;
    const owner = isThis
      ? (ts.findAncestor(root, ts.isClassLike) ?? mutator?.parent)
      : values.program.getDeclaration(root);
    if (root.getText() === 'globalThis') state.set(root, 'globalThis');
    if (!owner || !mutator || ts.isConstructorDeclaration(mutator) || ts.findAncestor(owner, ts.isImportDeclaration))
      continue;
    const ownerScope = ts.findAncestor(owner.parent, isFunction);
    // A startup function may also run during calls, and then has new local variables each time.
    const outlivesCall = ts.isClassLike(owner)
      ? instantiatedClasses.has(owner)
      : start.has(owner) && !(start.has(mutator) && ownerScope) && ownerScope !== mutator;
    if (outlivesCall) state.set(owner, (isThis ? target : root).getText());
  }
  return state;
}
