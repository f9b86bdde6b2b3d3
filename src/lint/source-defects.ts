// The validator's errors about components, for the commands that port a source. Rules that only warn are not loaded.
import type { PluginReadResult } from '../formats/readers/read-result.ts';
import { collectRefusal } from '../diagnostics/diagnostic.ts';
import { createLintContext } from './create-lint-context.ts';
import { checkFrontmatter } from './rules/frontmatter.ts';
import { checkHooks } from './rules/hooks.ts';
import { checkSchemas } from './rules/schemas.ts';
import { checkScripts } from './rules/scripts.ts';
import { checkToolLists } from './rules/tools.ts';
import { RawFileIndex } from './lint-context.ts';

const COMPONENT_RULES = [checkSchemas, checkFrontmatter, checkToolLists, checkHooks, checkScripts];

/** Adds a warning to `readResult` for each defect that makes a component unusable on its source host. */
export async function addSourceDefects(readResult: PluginReadResult): Promise<void> {
  const { plugin, tree, diagnostics, refused, from = plugin.format } = readResult;
  // A port that was read back no longer matches its files.
  if (refused || from !== plugin.format || readResult.isBridged) return;
  const rawFiles = new RawFileIndex(tree, { plugins: [readResult], diagnostics: [] });
  const context = await createLintContext(readResult, new Map([[plugin.name, plugin]]), rawFiles);
  const { rules, severities } = context.checks;
  const reported = new Set(diagnostics.map(({ code, file, line }) => `${code} ${file}:${line}`));
  const defects = [...COMPONENT_RULES, ...rules]
    .flatMap((rule) => collectRefusal([], () => [...rule(context)]) ?? [])
    .filter(({ code, severity }) => (severities?.[code] ?? severity) === 'error')
    .filter(({ code, file, line }) => !reported.has(`${code} ${file}:${line}`));
  for (const defect of defects) diagnostics.push({ ...defect, severity: 'warning', plugin: plugin.name });
}
