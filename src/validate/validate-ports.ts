import type { SourceReadResult } from '../formats/readers/read-result.ts';
import { deduplicateDiagnostics, type Diagnostic } from '../diagnostics/diagnostic.ts';
import { resolveTargets, type Targets } from '../ir/format.ts';
import type { ComponentReport } from '../ir/plan.ts';
import type { Format } from '../ir/types.ts';
import { decidePorts } from '../convert/portability.ts';
import { loadValidPlugins } from '../convert/read-source.ts';
import type { ConfiguredModels } from '../convert/configured-models.ts';

export type Finding = Diagnostic;

export interface PortReport {
  to: Format;
  /** Whether `convert` would write the plugin. */
  portable: boolean;
  components: ComponentReport[];
}

/**
 * Plans each plugin for each target, as `convert` would, and collects the emitters' diagnostics. `readResult` is the
 * source as `convert` reads it. The diagnostics already in `validated` are not repeated.
 */
export async function checkPorts(
  readResult: SourceReadResult,
  validated: SourceReadResult,
  to: Targets,
  configuredModels: ConfiguredModels,
): Promise<{ ports: PortReport[][]; diagnostics: Finding[] }> {
  const targets = resolveTargets(to);
  const getKey = (diagnostic: Diagnostic): string => JSON.stringify(diagnostic);
  const reportedKeys = new Set(validated.plugins.flatMap((read) => read.diagnostics.map(getKey)));
  const validPlugins = loadValidPlugins(readResult);
  const decisionsByPlugin = await decidePorts(
    validPlugins.map(({ plugin }) => plugin),
    targets,
    configuredModels,
  );
  const decisions = new Map(validPlugins.map((read, index) => [read, decisionsByPlugin[index]]));
  const ports = readResult.plugins.map((): PortReport[] => []);
  const diagnostics: Finding[] = readResult.plugins.flatMap((read) =>
    read.diagnostics.filter((diagnostic) => !reportedKeys.has(getKey(diagnostic))),
  );
  for (const [targetIndex, target] of targets.entries()) {
    for (const [index, read] of readResult.plugins.entries()) {
      const {
        isWritten = false,
        components = [],
        diagnostics: findings = [],
      } = decisions.get(read)?.[targetIndex] ?? {};
      ports[index]?.push({ to: target, portable: isWritten, components });
      for (const diagnostic of deduplicateDiagnostics(findings)) diagnostics.push({ ...diagnostic, target });
    }
  }
  return { ports, diagnostics };
}
