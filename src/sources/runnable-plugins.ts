import path from 'node:path';
import { createFileLocation } from '../ir/constructors.ts';
import { pluginLoadFailed } from '../diagnostics/codes/runtime.ts';
import { collectRefusal, Refusal, type Diagnostic } from '../diagnostics/diagnostic.ts';
import { getErrorMessage } from '../diagnostics/errors.ts';
import { requireLockedPackages } from '../transforms/file-references/required-files.ts';
import type { PluginReadResult, SourceReadResult } from '../formats/readers/read-result.ts';

/**
 * Returns the plugins in `result` that a runtime may load. As on the source host, an unreadable command, skill, agent
 * or server is omitted and the rest load. Any other unreadable file may define a guard, so its plugin does not load.
 * Locations become absolute, since a runtime reads many sources.
 */
export function selectRunnablePlugins(
  result: SourceReadResult,
  directory: string,
  diagnostics: Diagnostic[],
): PluginReadResult[] {
  const reportDiagnostics = (reported: readonly Diagnostic[]): void => {
    for (const diagnostic of reported)
      diagnostics.push({ ...diagnostic, file: path.resolve(directory, diagnostic.file) });
  };
  reportDiagnostics(result.diagnostics);
  return result.plugins.filter(({ plugin, tree, refused, isPartlyLoadable, diagnostics: reported }) => {
    const { name, manifest } = plugin;
    const refusals: Diagnostic[] = [];
    collectRefusal(refusals, () => requireLockedPackages(plugin, tree));
    reportDiagnostics([...reported, ...refusals]);
    if ((!refused || isPartlyLoadable) && refusals.length === 0) return true;
    const cause = 'its manifest or its hooks cannot be read completely';
    reportDiagnostics([{ ...pluginLoadFailed(manifest.place, { name, cause }), plugin: name }]);
    return false;
  });
}

/** Converts any error, including I/O and embedder callback errors, to a diagnostic so that other sources load. */
export async function attemptLoad(diagnostics: Diagnostic[], name: string, operation: () => unknown): Promise<void> {
  try {
    await operation();
  } catch (error) {
    const cause = getErrorMessage(error);
    diagnostics.push(
      error instanceof Refusal ? error.diagnostic : pluginLoadFailed(createFileLocation('.'), { name, cause }),
    );
  }
}
