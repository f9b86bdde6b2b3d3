import { createEmitOptions, type PortOptions } from '../../src/convert/emit-options.ts';
import type { Plan } from '../../src/emitters/emitter.ts';
import { planPlugin } from '../../src/emitters/plan-plugin.ts';
import { RECEIPT_VERSION, STATE_DIRECTORY } from '../../src/files/receipts.ts';
import { createMemoryTree } from '../../src/files/tree.ts';
import { HOSTS } from '../../src/formats/registry.ts';
import { createJsonFile } from '../../src/ir/plan.ts';
import type { Format, Plugin } from '../../src/ir/types.ts';
import { readTree } from '../../src/sources/read-tree.ts';
import { createTree, type Files } from './files.ts';

/** Adds functions that read the files of `plan` as text. */
export function addPlanReaders(plan: Plan) {
  const readText = (path: string) => {
    const file = plan.files.find((candidate) => candidate.path === path);
    return file && Buffer.from(file.content.bytes).toString();
  };
  return {
    ...plan,
    text: readText,
    json: (path: string) => JSON.parse(readText(path) ?? 'null'),
    paths: plan.files.map(({ path }) => path),
    codes: plan.diagnostics.map(({ code }) => code),
    component: (name: string) => plan.components.find((component) => component.name === name),
  };
}

export const planPort = async (plugin: Plugin, to: Format, options: PortOptions = {}) =>
  addPlanReaders(await planPlugin(plugin, to, createEmitOptions([plugin], options)));

/** Creates the plugin `p` in the directory-based format `from`. */
export async function createPlugin(from: Format, files: Files, manifest = {}) {
  const { manifest: file, manifestSchema: $schema } = HOSTS[from].dialect.layout!;
  const { plugins, diagnostics } = await readTree(
    createTree({ [file]: { $schema, name: 'p', ...manifest }, ...files }),
    {
      from,
    },
  );
  if (!plugins[0]) throw new Error(diagnostics[0]?.message);
  return plugins[0].plugin;
}

/** Reads a plan as if it had been written to disk. */
export async function readPlan({ files, name }: Plan, format: Format, owner: string) {
  const receipt = { receiptVersion: RECEIPT_VERSION, owner, format, files: {} };
  const state = format === 'opencode' ? [] : [createJsonFile(`${STATE_DIRECTORY}/plugin.json`, receipt)];
  const { plugins, diagnostics } = await readTree(createMemoryTree(name ?? owner, [...files, ...state]), {
    from: format,
  });
  if (!plugins[0]) throw new Error(`${owner} does not read back from ${format}: ${diagnostics[0]?.message}`);
  return plugins[0];
}
