// Analyses what a hook that runs after a tool does with the tool's result.
import { ts } from 'ts-morph';
import type { Handler } from '../../../../ir/types.ts';
import { findBuiltinToolId } from '../../../tool-names.ts';
import { opencode } from '../../dialect.ts';
import { isBundledPackage } from './program.ts';
import { isFunction, getRootExpression, type ValueResolver } from './value-resolver.ts';

type HookEffects = Extract<Handler, { type: 'module' }>['does'];

const { SyntaxKind: Kind } = ts;
const RESULT_FIELD = /\.(?:output|result|content|text)$|\[["']output["']\]$/;

/** Whether `value` includes all of `target`, as `target + "more"` does. */
function preservesValue(value: ts.Node, target: string): boolean {
  const includesTarget = (inner: ts.Node): boolean => preservesValue(inner, target);
  if (ts.isParenthesizedExpression(value) || ts.isSpreadElement(value)) return includesTarget(value.expression);
  if (ts.isTemplateExpression(value)) return value.templateSpans.some(({ expression }) => includesTarget(expression));
  if (ts.isArrayLiteralExpression(value)) return value.elements.some(includesTarget);
  if (ts.isConditionalExpression(value)) return [value.whenTrue, value.whenFalse].every(includesTarget);
  if (!ts.isBinaryExpression(value)) return value.getText() === target;
  const { kind } = value.operatorToken;
  if (kind === Kind.PlusToken) return includesTarget(value.left) || includesTarget(value.right);
  return (kind === Kind.QuestionQuestionToken || kind === Kind.BarBarToken) && includesTarget(value.left);
}

function replacesResult(node: ts.Node, { program }: ValueResolver): boolean {
  const isExternalObject = (object: ts.Node): boolean => {
    const declaration = program.getDeclaration(getRootExpression(object));
    return !(
      declaration &&
      ts.isVariableDeclaration(declaration) &&
      declaration.initializer &&
      ts.isObjectLiteralExpression(declaration.initializer)
    );
  };
  if (ts.isCallExpression(node) && node.expression.getText() === 'Object.assign') {
    const [target, ...sources] = node.arguments;
    return (
      target !== undefined &&
      isExternalObject(target) &&
      sources.some((source) => /\boutput\s*[:,}]/.test(source.getText()))
    );
  }
  if (!ts.isBinaryExpression(node) || node.operatorToken.kind !== Kind.EqualsToken) return false;
  const target = node.left.getText();
  return RESULT_FIELD.test(target) && isExternalObject(node.left) && !preservesValue(node.right, target);
}

/** An uncaught throw in the hook function replaces the result with the error message. */
function throwsUncaught(node: ts.Node, hooks: ReadonlySet<ts.Node>): boolean {
  if (!ts.isThrowStatement(node)) return false;
  const isCaught = ({ parent, pos }: ts.Node): boolean =>
    ts.isTryStatement(parent) && parent.catchClause !== undefined && parent.tryBlock.pos === pos;
  return hooks.has(ts.findAncestor(node, (outer) => isFunction(outer) || isCaught(outer)) ?? node);
}

/** Whether the tool cannot be the shell when `condition` evaluates to `truth`. */
function excludesShell(condition: ts.Node, truth: boolean): boolean {
  if (ts.isParenthesizedExpression(condition)) return excludesShell(condition.expression, truth);
  if (ts.isPrefixUnaryExpression(condition) && condition.operator === Kind.ExclamationToken)
    return excludesShell(condition.operand, !truth);
  const isTool = (node?: ts.Node): boolean => /(?:^|\.)tool$/.test(node?.getText() ?? '');
  const isOneOf = (names: readonly ts.Node[], includesTarget: boolean): boolean =>
    names.every(ts.isStringLiteralLike) &&
    includesTarget !== names.some(({ text }) => findBuiltinToolId(text, opencode) === 'shell');
  if (ts.isCallExpression(condition) && ts.isPropertyAccessExpression(condition.expression)) {
    const { expression: list, name } = condition.expression;
    const testsTool = name.text === 'includes' && isTool(condition.arguments[0]);
    return testsTool && ts.isArrayLiteralExpression(list) && isOneOf(list.elements, truth);
  }
  if (!ts.isBinaryExpression(condition)) return false;
  const { left, right } = condition;
  const operator = condition.operatorToken.getText();
  if (operator === '&&' || operator === '||')
    return [left, right][(operator === '&&') === truth ? 'some' : 'every']((side) => excludesShell(side, truth));
  return /^[!=]==?$/.test(operator) && isTool(left) && isOneOf([right], operator.startsWith('=') === truth);
}

/** Whether an enclosing `if`, or an earlier `if` that returns, makes `node` unreachable for shell commands. */
function skipsShell(node: ts.Node): boolean {
  const { parent } = node;
  if (ts.isSourceFile(parent)) return false;
  if (ts.isIfStatement(parent) && node !== parent.expression) {
    if (excludesShell(parent.expression, node === parent.thenStatement)) return true;
  }
  const endsWithReturn = (branch: ts.Statement): boolean =>
    ts.isReturnStatement(ts.isBlock(branch) ? (branch.statements.at(-1) ?? branch) : branch);
  const earlier = ts.isBlock(parent) ? parent.statements.filter(({ end }) => end <= node.pos) : [];
  const returnsForShell = (statement: ts.Statement): boolean =>
    ts.isIfStatement(statement) &&
    endsWithReturn(statement.thenStatement) &&
    excludesShell(statement.expression, false);
  return earlier.some(returnsForShell) || skipsShell(parent);
}

/** `reached` contains every node that the hook can execute. */
export function findResultEffects(
  hook: readonly ts.Node[],
  reached: ReadonlySet<ts.Node>,
  values: ValueResolver,
): HookEffects {
  const functions = new Set<ts.Node>(values.resolveFunctions(hook));
  const hidingNodes = [...reached].filter(
    (node) => (replacesResult(node, values) || throwsUncaught(node, functions)) && !isBundledPackage(node),
  );
  const readsExit = (node: ts.Node): boolean =>
    ts.isPropertyAccessExpression(node) && node.name.text === 'exit' && node.expression.getText() !== 'process';
  const effects: HookEffects = [];
  if (hidingNodes.length > 0) effects.push('hide-result');
  if (!hidingNodes.every(skipsShell)) effects.push('hide-shell-result');
  if ([...reached].some(readsExit)) effects.push('read-exit-code');
  return effects.length > 0 ? effects : undefined;
}
