import fs from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, expect } from 'vitest';
import { convert, type ConvertOptions } from '../../../src/convert/convert.ts';
import type { OpenCodeClient } from '../../../src/formats/opencode/driver-client.ts';
import { toOpenCodeCall } from '../../../src/formats/opencode/tool-calls.ts';
import type { OpenCodeVersion } from '../../../src/formats/opencode/tool-calls.ts';
import { createTemporaryDirectory, writeFiles, type Files } from '../../support/files.ts';
import { startOpenCode, type HostOptions } from '../../support/hosts.ts';

/** Converts the sources into one project, deletes them, and moves the project to a path with a space. */
export async function createPortedProject(sources: (string | Files)[], options: Partial<ConvertOptions> = {}) {
  const directory = createTemporaryDirectory();
  const [input, out, project] = ['input', 'out', 'moved project'].map((name) => path.join(directory, name));
  const results = [];
  for (const source of sources) {
    if (typeof source === 'string') fs.cpSync(source, input, { recursive: true });
    else writeFiles(input, source);
    const result = await convert(input, { to: 'opencode', out, ...options });
    // Some plugins listed in marketplace manifests are missing from the corpus.
    expect(result.diagnostics.filter(({ severity, code }) => severity === 'error' && code !== 'path-missing')).toEqual(
      [],
    );
    results.push(result);
    fs.rmSync(input, { recursive: true });
  }
  fs.renameSync(out, project);
  return { project, results };
}

/** Starts one server for the tests of a `describe`. */
export function useOpenCode(version: OpenCodeVersion, options: () => Promise<HostOptions>) {
  const host = {} as OpenCodeClient;
  beforeAll(async () => void Object.assign(host, await startOpenCode(version, await options())));
  afterAll(() => host.stop?.());
  return host;
}

/** Creates builders of model tool calls in the format of `version`. */
export function createStepBuilders(version: OpenCodeVersion) {
  const createCall = (id: any, input: any) => {
    const { name, args } = toOpenCodeCall({ tool: { type: 'builtin', id }, input }, version)!;
    return { tool: name, input: args };
  };
  return {
    shell: (command: string) => createCall('shell', { command }),
    read: (file_path: string) => createCall('read', { file_path }),
    write: (file_path: string, content = 'text') => createCall('write', { file_path, content }),
    edit: (file_path: string, old_string: string, new_string: string) =>
      createCall('edit', { file_path, old_string, new_string }),
    skill: (skill: string, args?: string) => createCall('skill', { skill, ...(args && { args }) }),
    agent: (subagent_type: string, prompt: string) =>
      createCall('agent', { subagent_type, prompt, description: 'job' }),
    patch: (...lines: string[]) => ({
      tool: version === 1 ? 'apply_patch' : 'patch',
      input: { patchText: ['*** Begin Patch', ...lines, '*** End Patch'].join('\n') },
    }),
  };
}

export const addFrontmatter = (fields: string, body: string) => `---\n${fields}\n---\n${body}\n`;
