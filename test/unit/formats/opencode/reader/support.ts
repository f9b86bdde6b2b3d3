import { readOpenCode } from '../../../../../src/formats/opencode/reader/index.ts';
import { resolveReferences } from '../../../../../src/transforms/references.ts';
import { pluginSchema } from '../../../../../src/ir/plugin.ts';
import { createTree, type Files } from '../../../../support/files.ts';

export async function readTestProject(files: Files, name = 'My App') {
  const [readResult] = await readOpenCode(createTree(files, name));
  if (!readResult) throw new Error('Nothing was read.');
  resolveReferences([readResult.plugin]);
  pluginSchema.encode(readResult.plugin);
  const codes = readResult.diagnostics.map(({ code }) => code);
  return { ...readResult, codes, paths: readResult.plugin.files.map(({ path }) => path) };
}

export const getNames = (parts: { name: string }[]) => parts.map(({ name }) => name);
