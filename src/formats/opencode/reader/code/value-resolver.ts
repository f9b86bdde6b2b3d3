// Statically resolves the possible values of an expression.
import { ts } from 'ts-morph';
import { isSdk, visitValues } from '../../../code/imports.ts';
import type { Program } from './program.ts';

export type FunctionNode = ts.FunctionLikeDeclaration & { body: ts.Node };

export interface Members {
  /** A name maps to several nodes if branches produce different objects. */
  byName: Map<string, ts.Node[]>;
  /** The nodes whose members cannot be resolved. */
  unknown: ts.Node[];
}

export function isFunction(node: ts.Node): node is FunctionNode {
  return ts.isFunctionLike(node) && 'body' in node && node.body !== undefined;
}

function getReturnExpressions({ body }: FunctionNode): ts.Node[] {
  if (!ts.isBlock(body)) return [body];
  const expressions: ts.Node[] = [];
  visitValues(body, (node) => {
    if (ts.isReturnStatement(node) && node.expression) expressions.push(node.expression);
    return !isFunction(node);
  });
  return expressions;
}

/** Returns the leftmost expression of an access chain: `a` in `a.b[c]!.d`. */
export function getRootExpression(node: ts.Node): ts.Node {
  const isAccess = ts.isPropertyAccessExpression(node) || ts.isElementAccessExpression(node) || isWrapper(node);
  return isAccess ? getRootExpression(node.expression) : node;
}

function isWrapper(node: ts.Node): node is ts.Node & { expression: ts.Expression } {
  return (
    ts.isParenthesizedExpression(node) ||
    ts.isAssertionExpression(node) ||
    ts.isSatisfiesExpression(node) ||
    ts.isNonNullExpression(node) ||
    ts.isAwaitExpression(node)
  );
}

/** Repeated `b = a + a` grows a string exponentially. A longer name or description is treated as unknown. */
const MAX_CONCATENATION_LENGTH = 65_536;

export class ValueResolver {
  readonly program: Program;
  private readonly valueCache = new Map<ts.Node, ts.Node[]>();
  private readonly concatenationCache = new Map<ts.Node, string | undefined>();

  constructor(program: Program) {
    this.program = program;
  }

  /** Each result is a literal, a function, or a node that cannot be resolved further. */
  resolveValues(node: ts.Node): ts.Node[] {
    let values = this.valueCache.get(node);
    if (!values) {
      // The empty cache entry ends the recursion for a circular definition.
      this.valueCache.set(node, []);
      values = [...new Set(this.resolveStep(node)?.flatMap((next) => this.resolveValues(next)) ?? [node])];
      this.valueCache.set(node, values);
    }
    return values;
  }

  resolveFunctions(nodes: readonly ts.Node[] = []): FunctionNode[] {
    return nodes.flatMap((node) => this.resolveValues(node)).filter(isFunction);
  }

  getReturnValues(functions: readonly FunctionNode[]): ts.Node[] {
    return functions.flatMap(getReturnExpressions);
  }

  resolveString(nodes: readonly ts.Node[] = []): string | undefined {
    const [value, other] = nodes.flatMap((node) => this.resolveValues(node));
    if (!value || other) return undefined;
    if (ts.isStringLiteralLike(value)) return value.text;
    if (!ts.isBinaryExpression(value) || value.operatorToken.kind !== ts.SyntaxKind.PlusToken) return undefined;
    if (!this.concatenationCache.has(value)) {
      this.concatenationCache.set(value, undefined);
      const [left, right] = [this.resolveString([value.left]), this.resolveString([value.right])];
      if (left !== undefined && right !== undefined && left.length + right.length <= MAX_CONCATENATION_LENGTH)
        this.concatenationCache.set(value, left + right);
    }
    return this.concatenationCache.get(value);
  }

  resolveMembers(nodes: readonly ts.Node[] = []): Members {
    const members: Members = { byName: new Map(), unknown: [] };
    const objects = new Set(nodes.flatMap((node) => this.resolveValues(node)));
    for (const object of objects) {
      if (ts.isSourceFile(object)) {
        for (const [name, declaration] of this.program.getExports(object)) members.byName.set(name, [declaration]);
      } else if (!ts.isObjectLiteralExpression(object)) members.unknown.push(object);
      for (const member of ts.isObjectLiteralExpression(object) ? object.properties : []) {
        if (ts.isSpreadAssignment(member)) {
          for (const spread of this.resolveValues(member.expression)) objects.add(spread);
          continue;
        }
        const name = ts.isComputedPropertyName(member.name)
          ? this.resolveString([member.name.expression])
          : member.name.text;
        if (name === undefined) members.unknown.push(member);
        else members.byName.set(name, [...(members.byName.get(name) ?? []), member]);
      }
    }
    return members;
  }

  private resolveStep(node: ts.Node): ts.Node[] | undefined {
    if (isWrapper(node) || ts.isExportAssignment(node)) return [node.expression];
    if (ts.isPropertyAssignment(node) || ts.isVariableDeclaration(node)) return node.initializer && [node.initializer];
    if (ts.isShorthandPropertyAssignment(node)) return [node.name];
    if (ts.isConditionalExpression(node)) return [node.whenTrue, node.whenFalse];
    if (ts.isPropertyAccessExpression(node)) return this.resolveMembers([node.expression]).byName.get(node.name.text);
    if (ts.isBinaryExpression(node)) {
      const operator = node.operatorToken.getText();
      if (operator === '&&') return [node.right];
      return operator === '||' || operator === '??' ? [node.left, node.right] : undefined;
    }
    if (ts.isCallExpression(node)) {
      // `tool()` and `Plugin.define()` return their argument.
      const from = ts.findAncestor(
        this.program.getDeclaration(getRootExpression(node.expression)),
        ts.isImportDeclaration,
      );
      const fromSdk = from && ts.isStringLiteral(from.moduleSpecifier) && isSdk(from.moduleSpecifier.text);
      const returnsArgument = fromSdk || /^(?:Promise\.resolve|Object\.freeze)$/.test(node.expression.getText());
      if (returnsArgument) return node.arguments.slice(0, 1);
      const called = this.resolveFunctions([node.expression]);
      if (called.length === 0) return undefined;
      // A function defined in the plugin may also return its argument.
      const getPassedArgument = (result: ts.Node): ts.Node | undefined =>
        ts.isParameter(result) && called.includes(result.parent as FunctionNode)
          ? node.arguments[result.parent.parameters.indexOf(result)]
          : undefined;
      return this.getReturnValues(called)
        .flatMap((result) => this.resolveValues(result))
        .map((result) => getPassedArgument(result) ?? result);
    }
    const declaration = this.program.getDeclaration(node);
    return declaration && [declaration];
  }
}
