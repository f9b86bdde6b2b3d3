// Loads ported OpenCode code, and initialises its plugins as OpenCode would.
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { readTextFile } from '../../files/text-files.ts';
import {
  CODE_DESCRIPTOR,
  CODE_VERSION,
  getTranspiledPath,
  type CodeDescriptor,
} from '../../formats/code/ported-code.ts';
import type { Json } from '../../ir/types.ts';
import { createBunShell } from './bun-shell.ts';

export type Members = Record<string, unknown>;
export type Callable = (...parameters: unknown[]) => unknown;

export function isCallable(value: unknown): value is Callable {
  return typeof value === 'function';
}

export function readDescriptor(root: string): CodeDescriptor {
  const descriptor: CodeDescriptor = JSON.parse(readTextFile(join(root, CODE_DESCRIPTOR)));
  if (descriptor.version !== CODE_VERSION) throw new Error(`${CODE_DESCRIPTOR} is of another version of plugport`);
  return descriptor;
}

/** Returns the root of the Git repository that contains `directory`, or `directory` if there is none. */
export function findWorktree(directory: string, current = directory): string {
  if (existsSync(join(current, '.git'))) return current;
  return dirname(current) === current ? directory : findWorktree(directory, dirname(current));
}

/** `path` is the path of the source file, not of the transpiled module. */
export async function importCode(path: string): Promise<Members> {
  const exports = (await import(pathToFileURL(getTranspiledPath(path)).href)) as Members;
  return exports.__commonJs ? { default: exports.__commonJs, ...exports.__commonJs } : exports;
}

/** Returns the hooks of each plugin that a module exports. OpenCode 2 hooks are keyed as `domain:name`. */
export async function startModule(path: string, directory: string, options?: Json): Promise<Members[]> {
  const exports = await importCode(path);
  const { server, setup } = (exports.default ?? {}) as Members;
  const started: Members[] = [];
  if (!isCallable(server) && isCallable(setup)) {
    const createDomain = (name: string): Members => ({
      hook: (key: string, handler: unknown) => void started.push({ [`${name}:${key}`]: handler }),
    });
    const context: Members = { options: options ?? {}, location: { directory } };
    await setup(new Proxy(context, { get: (target, name: string) => target[name] ?? createDomain(name) }));
    return started;
  }
  const worktree = findWorktree(directory);
  const throwMissingClient = (): never => {
    throw new Error("OpenCode's `client` exists only in OpenCode.");
  };
  const input = {
    directory,
    worktree,
    project: { id: 'global', worktree },
    $: createBunShell(directory),
    client: new Proxy({}, { get: throwMissingClient }),
  };
  for (const initializePlugin of new Set((isCallable(server) ? [server] : Object.values(exports)).filter(isCallable))) {
    if (!/^class\b/.test(String(initializePlugin)))
      started.push(((await initializePlugin(input, options)) ?? {}) as Members);
  }
  return started;
}
