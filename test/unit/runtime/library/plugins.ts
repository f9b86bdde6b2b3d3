import fs from 'node:fs';
import { onTestFinished } from 'vitest';
import { createRuntime, type RuntimeOptions } from '../../../../src/runtime.ts';
import { createTemporaryDirectory, type Files } from '../../../support/files.ts';

/** Creates the files of a Claude Code plugin inside `directory`. */
export const createPluginFiles = (directory: string, manifest: object, files: Files = {}): Files =>
  prefixPaths(directory, {
    '.claude-plugin/plugin.json': { name: directory.split('/').at(-1), ...manifest },
    ...files,
  });

export const prefixPaths = (directory: string, files: Files): Files =>
  Object.fromEntries(Object.entries(files).map(([file, content]) => [`${directory}/${file}`, content]));

export const createHooks = (event: string, handler: string | object, matcher?: string) => ({
  [event]: [{ matcher, hooks: [typeof handler === 'string' ? { type: 'command', command: handler } : handler] }],
});

/** Creates a runtime for a new project. By default it loads every top-level directory. */
export async function createTestRuntime(files: Files, options: RuntimeOptions = {}) {
  const project = createTemporaryDirectory(files);
  const plugins = [...new Set(Object.keys(files).map((file) => file.split('/')[0]))];
  const runtime = await createRuntime({ project, home: createTemporaryDirectory(), plugins, ...options });
  onTestFinished(() => runtime.close());
  const getStates = () => Object.fromEntries(runtime.plugins.map(({ id, state }) => [id, state]));
  const getCodes = () => runtime.diagnostics.map(({ code }) => code);
  return { runtime, project, states: getStates, codes: getCodes };
}

/** A zombie process counts as terminated. */
export function isAlive(pid: number) {
  try {
    process.kill(pid, 0);
    return process.platform !== 'linux' || !/\) Z /.test(fs.readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}
