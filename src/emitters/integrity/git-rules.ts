// Adds git attributes and ignore rules that preserve a port's files through a commit and a clone.
import type { Plan } from '../emitter.ts';
import { compilePatterns, rebasePatterns } from '../../files/git-ignore.ts';
import { listAncestors, getBaseName, isUnder, joinPath, getParentPath, getRelativePath } from '../../files/paths.ts';
import { appendGeneratedBlock } from '../../formats/git-rule-files.ts';
import { HOSTS } from '../../formats/registry.ts';
import { createFileLocation } from '../../ir/constructors.ts';
import { ignoredByGit } from '../../diagnostics/codes/opencode-output.ts';
import type { Diagnostic } from '../../diagnostics/diagnostic.ts';
import { decodeContent } from '../../ir/plan.ts';
import type { PluginFile } from '../../ir/types.ts';
import type { PreparedPlugin } from './prepare-plugin.ts';

/** Disables line-ending conversion, overriding `core.autocrlf` and the attributes of parent directories. */
const NO_EOL_CONVERSION = '* -text';

function listRuleFiles({ plugin }: PreparedPlugin, name: string): PluginFile[] {
  return plugin.files.filter(({ path }) => getBaseName(path) === name).sort((a, b) => a.path.length - b.path.length);
}

/** Returns the lines to append to each `.gitattributes`, by plugin path. A nested file overrides its ancestors. */
function getAttributeLines(prepared: PreparedPlugin): [path: string, lines: string[]][] {
  const { lineEndSensitivePaths, plugin, traces } = prepared;
  if (lineEndSensitivePaths.length === 0) return [];
  // Native OpenCode configuration may be written into a directory that also contains the user's files.
  const isUsedByGuard = (path: string): boolean =>
    traces.some(({ entryPoint, files }) => entryPoint.isGuard && files.has(path));
  const staysInProject = plugin.layout === 'standalone' && !HOSTS[plugin.format].dialect.layout;
  if (staysInProject && !lineEndSensitivePaths.some(isUsedByGuard)) return [];
  const nested = listRuleFiles(prepared, '.gitattributes')
    .map(({ path }) => path)
    .filter((path) => lineEndSensitivePaths.some((script) => isUnder(getParentPath(path), script)));
  return [...new Set(['.gitattributes', ...nested])].map((path) => [path, [NO_EOL_CONVERSION]]);
}

/**
 * Negates, in the plugin's own `.gitignore` files, the patterns that match a file that the plugin executes or that a
 * guard reads. Other ignored files stay ignored and are reported.
 */
function getIgnoreLines(prepared: PreparedPlugin, diagnostics: Diagnostic[]): [path: string, lines: string[]][] {
  const { plugin, traces, index } = prepared;
  const ruleFiles = listRuleFiles(prepared, '.gitignore');
  if (ruleFiles.length === 0) return [];
  const usedPaths = traces
    .flatMap(({ entryPoint, files, executedFiles }) => [...(entryPoint.isGuard ? files : executedFiles)])
    .filter((path) => index.read(path));
  const usedEntries = new Set(
    usedPaths.flatMap((path) => [
      ...listAncestors(path)
        .map((ancestor) => `${ancestor}/`)
        .reverse(),
      path,
    ]),
  );
  return ruleFiles.flatMap(({ path: ruleFile, content }) => {
    const directory = getParentPath(ruleFile);
    const patterns = rebasePatterns(decodeContent(content), '');
    const listRelativePaths = (paths: Iterable<string>): string[] =>
      [...paths]
        .filter((path) => path !== '/' && isUnder(directory, path))
        .flatMap((path) => getRelativePath(directory, path) || []);
    const originalMatcher = compilePatterns(patterns);
    const ignoredEntries = listRelativePaths(usedEntries).filter((path) => originalMatcher.ignores(path));
    const lines = ignoredEntries.map((path) => `!/${path.replace(/[\\*?[\] ]/g, '\\$&')}`);
    // A negated file is looked up by its path: as patterns, thousands of them would make matching quadratic.
    const matcher = compilePatterns([...patterns, ...lines.filter((line) => line.endsWith('/'))]);
    const unusedPaths = plugin.files.map(({ path }) => path).filter((path) => !usedEntries.has(path));
    const stillIgnored = listRelativePaths(unusedPaths).filter((path) => matcher.ignores(path));
    const names = [...new Set(stillIgnored.map((path) => path.split('/', 1)[0] ?? path))];
    if (names.length > 0)
      diagnostics.push(ignoredByGit(createFileLocation(joinPath(plugin.root, ruleFile)), { names }));
    return lines.length > 0 ? [[ruleFile, lines] as [string, string[]]] : [];
  });
}

export function addGitRules(prepared: PreparedPlugin, plan: Plan): Plan {
  const diagnostics = [...plan.diagnostics];
  const rules = [...getAttributeLines(prepared), ...getIgnoreLines(prepared, diagnostics)];
  if (rules.length === 0) return { ...plan, diagnostics };
  const files = new Map(plan.files.map((file) => [file.path, file]));
  for (const [pluginPath, lines] of rules) {
    const path = joinPath(plan.root ?? '', pluginPath);
    const original = files.get(path)?.content;
    // Several plugins can have the same root in an OpenCode project.
    files.set(path, { path, content: appendGeneratedBlock(original, lines), ...(!original && { shared: true }) });
  }
  return { ...plan, files: [...files.values()], diagnostics };
}
