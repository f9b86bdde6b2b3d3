// Reads the hooks of an ejected plugin file, without running it.
import { ts } from 'ts-morph';
import { hookSchema } from '../../../ir/hooks.ts';
import { isObject } from '../../../ir/json.ts';
import type { CodeUnit, Hook, Json, JsonObject } from '../../../ir/types.ts';
import { parseDescriptorValue } from './parse-descriptor-value.ts';
import { getNodeLocation } from './code/program.ts';
import { restoreHandler, type FlatHandler } from '../flat-handlers.ts';

/** Returns undefined if `node` is not a JSON-like literal. */
function evaluateLiteral(node: ts.Node | undefined): Json | undefined {
  if (!node) return undefined;
  if (ts.isStringLiteralLike(node)) return node.text;
  if (ts.isNumericLiteral(node)) return Number(node.text);
  if (node.kind === ts.SyntaxKind.TrueKeyword || node.kind === ts.SyntaxKind.FalseKeyword) {
    return node.kind === ts.SyntaxKind.TrueKeyword;
  }
  if (ts.isObjectLiteralExpression(node)) return evaluateProperties(node.properties);
  const items = ts.isArrayLiteralExpression(node) ? node.elements.map(evaluateLiteral) : [undefined];
  return items.every((item) => item !== undefined) ? items : undefined;
}

function getPropertyName({ name }: ts.ObjectLiteralElementLike): string | undefined {
  return name && (ts.isIdentifier(name) || ts.isStringLiteral(name)) ? name.text : undefined;
}

function evaluateProperties(members: readonly ts.ObjectLiteralElementLike[]): JsonObject | undefined {
  const entries = members.map((member) => [
    getPropertyName(member),
    ts.isPropertyAssignment(member) ? evaluateLiteral(member.initializer) : undefined,
  ]);
  return entries.flat().includes(undefined) ? undefined : (Object.fromEntries(entries) as JsonObject);
}

/** Returns the action of a function whose only statement is `return run(event, action)`. */
function readHandlerAction(declared: ts.FunctionDeclaration | undefined): Hook['handler'] | undefined {
  const [statement, ...otherStatements] = declared?.body?.statements ?? [];
  const call =
    statement && otherStatements.length === 0 && ts.isReturnStatement(statement) ? statement.expression : undefined;
  if (
    !call ||
    !ts.isCallExpression(call) ||
    `${call.expression.getText()} ${call.arguments[0]?.getText()}` !== 'run event'
  ) {
    return undefined;
  }
  const action = evaluateLiteral(call.arguments[1]);
  try {
    return action ? restoreHandler(action as unknown as FlatHandler) : undefined;
  } catch {
    // An action with a missing field was edited, and is treated as code.
    return undefined;
  }
}

/**
 * Edits to a hook's action or fields are preserved. A hook rewritten as code becomes a hook of the module at `path`,
 * which only the bridge can run; if its event cannot be read, it is treated as a guard.
 */
export function readEjectedHooks(text: string, file: string, path: string): { hooks: Hook[]; modules: CodeUnit[] } {
  const source = ts.createSourceFile(`/${file}`, text, ts.ScriptTarget.Latest, true);
  const variables = source.statements
    .filter(ts.isVariableStatement)
    .flatMap(({ declarationList }) => [...declarationList.declarations]);
  const list = variables.find(({ name }) => name.getText() === 'hooks')?.initializer ?? source;
  const functions = new Map(
    source.statements.filter(ts.isFunctionDeclaration).map((declaration) => [declaration.name?.text, declaration]),
  );
  const needs: CodeUnit['needs'] = [];
  const hooks = (ts.isArrayLiteralExpression(list) ? list.elements : [list]).map((row): Hook => {
    const members = ts.isObjectLiteralExpression(row) ? row.properties : undefined;
    const handlerProperty = members?.find((member) => getPropertyName(member) === 'handler');
    const fields = members && evaluateProperties(members.filter((member) => member !== handlerProperty));
    const key =
      handlerProperty && ts.isPropertyAssignment(handlerProperty) && ts.isIdentifier(handlerProperty.initializer)
        ? handlerProperty.initializer.text
        : 'handler';
    const place = getNodeLocation(row);
    const handler = fields && readHandlerAction(functions.get(key));
    if (!handler) needs.push({ what: "plugport's bridge, since it was rewritten as code", place, hooks: [key] });
    const defaults = { event: 'PreToolUse', protocol: 'opencode', matcher: { type: 'any' } } as const;
    const extras = [fields?.extras ?? []].flat().map((extra) => (isObject(extra) ? { ...extra, place } : extra));
    return parseDescriptorValue(
      hookSchema,
      { ...defaults, ...fields, handler: handler ?? { type: 'module', path, key }, place, places: {}, extras },
      place,
    );
  });
  const place = needs[0]?.place;
  return {
    hooks,
    modules: place ? [{ name: 'hooks', format: 'opencode', path, needs, place, places: {}, extras: [] }] : [],
  };
}
