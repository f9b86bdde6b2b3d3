import path from 'node:path';
import { createDiskTree } from '../../files/disk.ts';
import type { SourceTree } from '../../files/tree.ts';
import type { PluginReadResult } from '../../formats/readers/read-result.ts';
import { isScenarioFile } from '../../formats/scenario-files.ts';
import { createFileLocation } from '../../ir/constructors.ts';
import { scenarioInvalid } from '../../diagnostics/codes/testing.ts';
import { collectRefusal, type Diagnostic } from '../../diagnostics/diagnostic.ts';
import fs from 'node:fs';
import { listAllServers } from '../bundled-servers.ts';
import { generateScenarios } from './generate.ts';
import type { Scenario } from './scenario.ts';

export interface ScenarioOptions {
  /** The scenario files to run, in place of the plugin's own. */
  scenarios?: readonly string[];
  /** Runs the generated scenarios even if there are scenario files. */
  generated?: boolean;
}

interface ScenarioFile {
  /** As diagnostics show it. */
  displayPath: string;
  tree: SourceTree;
  treePath: string;
}

function listOwnFiles({ tree, plugin }: PluginReadResult, sourceDirectory: string): ScenarioFile[] {
  const files = tree.walkFiles(plugin.root, {
    include: (file, { name, kind }) =>
      kind === 'directory' ? !['node_modules', '.git'].includes(name) : isScenarioFile(file),
  });
  return files.map((treePath) => ({ tree, treePath, displayPath: path.join(sourceDirectory, treePath) }));
}

function openFile(file: string, diagnostics: Diagnostic[]): ScenarioFile[] {
  if (fs.statSync(file, { throwIfNoEntry: false })?.isFile())
    return [{ tree: createDiskTree(path.dirname(file)), treePath: path.basename(file), displayPath: file }];
  diagnostics.push(
    scenarioInvalid(createFileLocation(file), {
      cause: 'there is no such file.',
      hint: 'Check the path after --scenario.',
    }),
  );
  return [];
}

/** Every location in the result starts with `sourceDirectory`. An invalid scenario adds errors to `diagnostics`. */
export async function loadScenarios(
  read: PluginReadResult,
  sourceDirectory: string,
  options: ScenarioOptions,
  diagnostics: Diagnostic[],
): Promise<Scenario[]> {
  const files = options.scenarios?.length
    ? [...new Set(options.scenarios)].flatMap((file) => openFile(file, diagnostics))
    : (collectRefusal(diagnostics, () => listOwnFiles(read, sourceDirectory)) ?? []);
  const scenarios: Scenario[] = [];
  if (files.length > 0) {
    const [{ parseScenarios }, { checkScenarios }] = await Promise.all([
      import('./parse.ts'),
      import('./check-references.ts'),
    ]);
    for (const { tree, treePath, displayPath } of files) {
      const refusals: Diagnostic[] = [];
      const text = collectRefusal(refusals, () => tree.readText(treePath));
      diagnostics.push(...refusals.map((refusal) => ({ ...refusal, file: displayPath })));
      if (text !== undefined) scenarios.push(...parseScenarios(text, displayPath, diagnostics));
    }
    diagnostics.push(...checkScenarios(scenarios, { ...read.plugin, mcpServers: await listAllServers(read.plugin) }));
    if (!options.generated) return scenarios;
  }
  const generated = generateScenarios(read.plugin).map((scenario): Scenario => {
    const location = scenario.locate();
    return { ...scenario, locate: () => ({ ...location, file: path.join(sourceDirectory, location.file) }) };
  });
  return [...scenarios, ...generated];
}
