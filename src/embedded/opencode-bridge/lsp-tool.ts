import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Json, JsonObject } from '../../ir/types.ts';
import { truncateText } from '../../runtime/hooks/verdict.ts';
import type { Catalog } from './catalog.ts';
import type { Runtime, Session } from './runtime.ts';
import { isDeniedByUserRules } from './user-rules.ts';

const METHODS: Readonly<Record<string, string>> = {
  goToDefinition: 'textDocument/definition',
  findReferences: 'textDocument/references',
  hover: 'textDocument/hover',
  documentSymbol: 'textDocument/documentSymbol',
  workspaceSymbol: 'workspace/symbol',
  goToImplementation: 'textDocument/implementation',
  prepareCallHierarchy: 'textDocument/prepareCallHierarchy',
  incomingCalls: 'callHierarchy/incomingCalls',
  outgoingCalls: 'callHierarchy/outgoingCalls',
};

export const LSP_TOOL = {
  name: 'lsp',
  description:
    'Asks a language server about the code at a place. Lines and characters count from 1, in the answer too.',
  properties: {
    operation: { type: 'string', enum: Object.keys(METHODS) },
    filePath: { type: 'string' },
    line: { type: 'integer' },
    character: { type: 'integer' },
  },
};

export function hasLanguageServers({ plugins }: Catalog): boolean {
  return plugins.some(({ plugin }) => plugin.lspServers.length > 0);
}

export async function runLspTool(runtime: Runtime, session: Session, input: JsonObject): Promise<string> {
  const { host, languageServers } = runtime;
  const { operation, filePath, line = 1, character = 1 } = input;
  const method = typeof operation === 'string' && Object.hasOwn(METHODS, operation) && METHODS[operation];
  if (!method || typeof filePath !== 'string') throw new Error('Give one of the listed operations, and a filePath.');
  const file = resolve(host.directory, filePath);
  const readCall = { tool: { type: 'builtin', id: 'read' }, input: { file_path: file } } as const;
  if (await isDeniedByUserRules(host, session.agent, readCall, { projectDir: host.directory })) {
    throw new Error(`The user's rules do not allow reading ${file}.`);
  }
  let params: JsonObject = {
    textDocument: { uri: pathToFileURL(file).href },
    position: { line: Number(line) - 1, character: Number(character) - 1 },
    context: { includeDeclaration: true },
    query: '',
  };
  if (method.startsWith('callHierarchy/')) {
    const items = await languageServers.sendRequest(file, 'textDocument/prepareCallHierarchy', params);
    if (!Array.isArray(items) || !items[0]) return 'There is nothing to call at this place.';
    params = { item: items[0] };
  }
  const toOneBased = (key: string, value: Json): Json =>
    (key === 'line' || key === 'character') && typeof value === 'number' ? value + 1 : value;
  return truncateText(JSON.stringify(await languageServers.sendRequest(file, method, params), toOneBased));
}
