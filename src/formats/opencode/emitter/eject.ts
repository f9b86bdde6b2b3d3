// Generates a user-editable plugin file with one function per hook.
import { format } from 'prettier';
import { Project, VariableDeclarationKind, type FunctionDeclarationStructure, type OptionalKind } from 'ts-morph';
import { BRIDGE_FILE } from '../descriptor.ts';
import { flattenHandler } from '../flat-handlers.ts';
import { formatHookName } from '../../../ir/inventory.ts';
import type { Hook, Plugin } from '../../../ir/types.ts';
import { stripLocations } from './descriptor-entries.ts';
import { getUnsupportedReason } from './hooks.ts';

const FILE_HEADER = `// Written by plugport, and yours to edit. Each function is one hook: it gets the event, and gives a verdict.
// \`run\` does what the hook did on its source host. Change its action, act on its verdict, or return one of your own.
`;

/** Escapes line terminators and comment delimiters in `text`. */
function escapeComment(text: string): string {
  return text.replace(/[\p{Cc}\p{Zl}\p{Zp}]+/gu, ' ').replaceAll('*/', '*\\/');
}

function createFunctionName({ event, matcher }: Hook, usedNames: Map<string, number>): string {
  const words = [event, ...(matcher.type === 'names' ? matcher.names.slice(0, 3) : [])]
    .join(' ')
    .match(/[A-Za-z0-9]+/g);
  const base = `on${(words ?? []).map((word) => word.charAt(0).toUpperCase() + word.slice(1)).join('')}`;
  let name = base;
  for (let count = usedNames.get(base) ?? 2; usedNames.has(name); usedNames.set(base, ++count))
    name = `${base}${count}`;
  usedNames.set(name, 2);
  return name;
}

function createFunctionBody(hook: Hook): string {
  return `return run(event, ${JSON.stringify(flattenHandler(hook.handler))});`;
}

function createStub(hook: Hook, name: string, reason: string): string {
  const lines = [
    `${formatHookName(hook)}: ${reason}`,
    `async function ${name}(event: HookEvent, run: Run): Promise<Verdict> {`,
    `  ${createFunctionBody(hook)}`,
    '}',
  ];
  return `\n${lines.map((line) => `// ${escapeComment(line)}\n`).join('')}`;
}

/** `hooks` are the supported hooks. The plugin's other hooks become commented-out stubs. */
export function generateEjectedSource(plugin: Plugin, hooks: readonly Hook[]): Promise<string> {
  const project = new Project({ useInMemoryFileSystem: true, skipLoadingLibFiles: true });
  const file = project.createSourceFile('plugin.ts');
  const types = ['Hook', 'OpenCodePlugin', ...(hooks.length > 0 ? ['HookEvent', 'Run', 'Verdict'] : [])].sort();
  file.addImportDeclaration({
    moduleSpecifier: `../${BRIDGE_FILE}`,
    namedImports: ['ejectedPlugin', ...types.map((name) => ({ name, isTypeOnly: true }))],
  });

  const usedNames = new Map<string, number>();
  // On the source host, identical handlers of one event run once. Sharing a function preserves that.
  const names = new Map<string, string>();
  // Added in one call, because ts-morph parses the whole file again after each change.
  const functions: OptionalKind<FunctionDeclarationStructure>[] = [];
  const rows = hooks.map((hook) => {
    const identity = hook.event + createFunctionBody(hook);
    const name = names.get(identity) ?? createFunctionName(hook, usedNames);
    if (!names.has(identity)) {
      names.set(identity, name);
      functions.push({
        name,
        isAsync: true,
        docs: [escapeComment(formatHookName(hook))],
        parameters: [
          { name: 'event', type: 'HookEvent' },
          { name: 'run', type: 'Run' },
        ],
        returnType: 'Promise<Verdict>',
        statements: createFunctionBody(hook),
      });
    }
    return `${JSON.stringify(stripLocations({ ...hook, handler: undefined })).slice(0, -1)}, handler: ${name} }`;
  });
  file.addFunctions(functions);
  const declareConstant = (name: string, type: string, initializer: string): void =>
    void file.addVariableStatement({
      leadingTrivia: '\n',
      declarationKind: VariableDeclarationKind.Const,
      declarations: [{ name, type, initializer }],
    });
  declareConstant('hooks', 'Hook[]', `[${rows.join(',\n')}]`);
  declareConstant(
    'plugin',
    'OpenCodePlugin',
    `ejectedPlugin(new URL('..', import.meta.url), ${JSON.stringify(plugin.name)}, hooks)`,
  );
  file.addExportAssignment({ isExportEquals: false, expression: 'plugin' });

  const stubs = plugin.hooks.flatMap((hook) => {
    const reason = hook.handler.type !== 'module' && getUnsupportedReason(hook);
    return reason ? createStub(hook, createFunctionName(hook, usedNames), reason) : [];
  });
  return format(FILE_HEADER + file.getFullText() + stubs.join(''), {
    parser: 'babel-ts',
    singleQuote: true,
    printWidth: 120,
  });
}
