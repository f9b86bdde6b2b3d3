import { joinPath, toTreePath } from '../../files/paths.ts';
import type { SourceTree } from '../../files/tree.ts';
import {
  scriptOutside,
  scriptStays,
  scriptAbsent,
  pathStays,
  pathNotRerooted,
} from '../../diagnostics/codes/relocation.ts';
import type { Diagnostic } from '../../diagnostics/diagnostic.ts';
import { HOSTS } from '../../formats/registry.ts';
import { listRunnableComponents } from '../../ir/inventory.ts';
import { createLiteral } from '../../ir/segments.ts';
import { scanShell, quoteShellExpansion, type Quoting } from '../../syntax/shell/scanner.ts';
import type { Plugin, Template, ToolRule } from '../../ir/types.ts';
import type { ReadCollector } from '../../formats/readers/read-result.ts';
import { isScript, isShellScript, SCRIPT_EXTENSION, tryReadText } from '../../formats/readers/project/file-kinds.ts';
import type { PathReference } from './path-references.ts';
import { getToolAccess, RuleRelocator } from './relocate-rules.ts';
import {
  getSearchableText,
  getLocationAtOffset,
  rewriteTexts,
  spliceSegments,
  spliceText,
  type TextEdit,
  type TextContext,
} from './rewrite-text.ts';
import { EXECUTION_PREFIX, getPrecedingText, PathUsage, type MoveOptions } from './path-usage.ts';

export interface MoveResult {
  /** Maps each plugin path to its source path. */
  origins: Map<string, string>;
  /** Source paths that scripts or hooks still refer to, so that the originals must be kept. */
  stillUsed: string[];
  /** Source paths of the scripts that the configuration runs and that are not moved. */
  unmovedScripts: string[];
  /** Source paths that hooks and shell blocks still read through a glob. */
  globbed: string[];
  /** Returns the rules that apply `rule` to the plugin's copies of the original files. */
  getRelocatedRules: (rule: ToolRule) => ToolRule[];
}

const EXTERNAL_PATH = /(?<![^\s"'=])(?:~|\.\.|\$\{?HOME\}?"?|(?!\/(?:usr|bin|opt|dev)\/)(?=\/[^/]))\/[^\s"';&|)]+/g;

/** Adds the files that the configuration uses to `plugin`, and rewrites the references to them. Mutates `plugin`. */
export function moveFiles(plugin: Plugin, collector: ReadCollector, options: MoveOptions): MoveResult {
  const usage = new PathUsage(plugin, collector, options);
  rewriteTexts(plugin, (segments, site) => {
    usage.scanText(getSearchableText(segments), site);
    return segments;
  });
  const helpers = plugin.mcpServers.flatMap(({ name: owner, extras }) =>
    extras.flatMap((extra) => {
      const site: TextContext = { kind: 'shell', field: 'command', owner, place: extra.place };
      return extra.key === 'headersHelper' && typeof extra.value === 'string' ? { extra, text: extra.value, site } : [];
    }),
  );
  for (const { text, site } of helpers) usage.scanText(text, site);
  usage.scanScripts();

  const movedRules = new RuleRelocator(plugin, usage, collector, formatOutputRulePath(options));
  for (const owner of [plugin, ...listRunnableComponents(plugin)])
    owner.hooks = owner.hooks.flatMap((hook) => movedRules.relocateHookCondition(hook));
  const rewriter = new PathRewriter(plugin, usage, collector);
  rewriteTexts(plugin, (segments, site) =>
    spliceSegments(segments, rewriter.computeEdits(getSearchableText(segments), site)),
  );
  for (const { extra, text, site } of helpers) extra.value = spliceText(text, rewriter.computeEdits(text, site));
  for (const { tools } of listRunnableComponents(plugin)) {
    const moved = (rule: ToolRule): ToolRule[] => rewriter.rewriteRule(rule) ?? [rule];
    tools.only &&= tools.only.flatMap(moved);
    tools.preApproved = tools.preApproved.flatMap(moved);
    // A restriction must also keep applying to the original file, which may still exist.
    for (const rules of [tools.denied, tools.ask])
      for (const moved of rules.flatMap((rule) => [
        ...(rewriter.rewriteRule(rule) ?? []),
        ...movedRules.getRelocatedRules(rule),
      ]))
        rules.push(moved);
  }
  movedRules.limitApprovals(options.to);
  const globbed = [...usage.globs]
    .filter(([glob, reference]) => glob.includes('*') && !usage.shouldMove(reference, { kind: 'shell' }))
    .flatMap(([glob]) => usage.packageFiles.matchGlob(glob));
  return { ...rewriter.buildResult(), globbed, getRelocatedRules: (rule) => movedRules.getRelocatedRules(rule) };
}

/** Returns the output directory as a path pattern for file rules, without the machine-specific prefix. */
function formatOutputRulePath({ sourceDirectory, home, out }: MoveOptions): string | undefined {
  if (!out) return undefined;
  const projectRelative = sourceDirectory && sourceDirectory !== home ? toTreePath(sourceDirectory, out) : undefined;
  // CodeBuddy matches no relative rule that starts with `/` or a dot.
  return projectRelative && !projectRelative.startsWith('.')
    ? projectRelative
    : `//**/${out.split(/[/\\]/).filter(Boolean).slice(-2).join('/')}`;
}

/** Rewrites references to moved paths, and reports references to unmoved paths. */
class PathRewriter {
  private readonly plugin: Plugin;
  private readonly usage: PathUsage;
  private readonly collector: ReadCollector;
  private readonly tree: SourceTree;
  private readonly stillUsed = new Set<string>();
  private readonly unmovedScripts = new Set<string>();
  /** The source host's variable for the plugin root. */
  private readonly rootVariable: string | undefined;

  constructor(plugin: Plugin, usage: PathUsage, collector: ReadCollector) {
    this.plugin = plugin;
    this.usage = usage;
    this.collector = collector;
    this.tree = collector.tree;
    this.rootVariable = HOSTS[plugin.format].dialect.variables.pluginRoot?.[0];
  }

  computeEdits(text: string, site: TextContext): TextEdit[] {
    const references = this.usage.findReferences(text, site);
    const quoting = site.kind === 'shell' && references.length > 0 ? scanShell(text).quoting : [];
    const edits = references.flatMap((reference): TextEdit[] => {
      if (!this.usage.shouldMove(reference, site)) {
        this.reportUnmovedPath(text, reference, site);
        return [];
      }
      // For a host without a plugin root variable, the files are written back to its project directory.
      const spelling = this.rootVariable
        ? `\${${this.rootVariable}}`
        : (HOSTS[this.plugin.format].projectDetector?.directory ?? '.');
      const root: Template = [{ type: 'variable', name: 'pluginRoot', spelling }];
      const quoteCharacters = getRootQuotes(quoting[reference.start], text[reference.start] === '$', site).split('');
      return [
        this.createEdit(reference, [
          ...createLiteral(quoteCharacters.join('')),
          ...root,
          ...createLiteral(quoteCharacters.toReversed().join('')),
        ]),
      ];
    });
    if (site.field === 'command' || site.field === 'args') this.reportExternalScripts(text, references, site);
    return edits;
  }

  /** Rewrites a rule about a moved script. Hosts compare text, so it returns one rule for each quoting of the root. */
  rewriteRule({ tool, pattern = '' }: ToolRule): ToolRule[] | undefined {
    const movedReferences =
      getToolAccess(tool) === 'run'
        ? this.usage.finders
            .anywhere(pattern)
            .filter((candidate) => this.usage.shouldMove(candidate, { kind: 'shell' }))
        : [];
    const roots = /["']/.test(pattern) ? ['${pluginRoot}'] : ['${pluginRoot}', '"${pluginRoot}"'];
    const rewritePattern = (root: string): string =>
      spliceText(
        pattern,
        movedReferences.map((candidate) => this.createEdit(candidate, createLiteral(root))),
      );
    return movedReferences.length > 0 ? roots.map((root) => ({ tool, pattern: rewritePattern(root) })) : undefined;
  }

  buildResult(): Pick<MoveResult, 'origins' | 'stillUsed' | 'unmovedScripts'> {
    const { plugin } = this;
    const { packageFiles } = this.usage;
    const origins = new Map<string, string>();
    plugin.files = [...packageFiles.files].flatMap(([origin, file]) => {
      if (this.usage.isState(origin) || origins.has(file.path)) return [];
      origins.set(file.path, origin);
      const text = packageFiles.assets.has(origin) ? this.rewriteFile(origin) : undefined;
      return text === undefined ? file : { ...file, content: { bytes: Buffer.from(text), mode: file.content.mode } };
    });
    for (const script of this.unmovedScripts) {
      for (const used of this.usage.finders.inHost(tryReadText(this.tree, script) ?? '')) this.stillUsed.add(used.path);
    }
    return { origins, stillUsed: [...this.stillUsed], unmovedScripts: [...this.unmovedScripts] };
  }

  /**
   * Returns the rewritten text of a shell script that refers to moved files. References in other files are only
   * reported.
   */
  private rewriteFile(file: string): string | undefined {
    const script = isScript(this.tree, file);
    const text = script || /\.md$/i.test(file) ? tryReadText(this.tree, file) : undefined;
    const kind = script ? 'shell' : 'prose';
    const references = this.usage
      .findMovableReferences(text ?? '')
      .filter((reference) =>
        this.usage.shouldMove(
          reference.anchor === 'other' && script ? { ...reference, anchor: 'absolute' } : reference,
          { kind },
        ),
      );
    if (text === undefined || references.length === 0 || /(?:^|\/)[^/]*readme\.md$/i.test(file)) return undefined;
    const quoting: Quoting[] = isShellScript(file, text) ? scanShell(text).quoting : [];
    // Only hooks and servers receive the plugin root in their environment.
    const hasRoot =
      this.rootVariable !== undefined &&
      !this.usage.promptPaths.has(file) &&
      !/^skills?\//.test(this.usage.packageFiles.getDestination(file));
    const stale: PathReference[] = [];
    const edits = references.flatMap((reference): TextEdit[] => {
      const currentQuoting = quoting[reference.start];
      if (script && /(?:^|\n)[ \t]*(?:#|\/\/|\*)[^\n]*$/.test(getPrecedingText(text, reference))) return [];
      // A bare directory name may be a pattern that the script matches against project files.
      if (
        script &&
        reference.anchor === 'relative' &&
        this.tree.isDirectory(reference.path) &&
        !/\bcd +"?$/.test(getPrecedingText(text, reference))
      )
        return [];
      if (
        hasRoot &&
        reference.anchor !== 'other' &&
        (currentQuoting === 'none' || currentQuoting === 'double' || currentQuoting === 'document')
      ) {
        return [
          this.createEdit(reference, createLiteral(quoteShellExpansion(`\${${this.rootVariable}}`, currentQuoting))),
        ];
      }
      stale.push(reference);
      if (script || !isScript(this.tree, reference.path)) this.stillUsed.add(reference.path);
      return [];
    });
    if (stale[0])
      this.collector.diagnostics.push(pathNotRerooted(getLocationAtOffset(file, text, stale[0].start), stale[0]));
    return edits.length > 0 ? spliceText(text, edits) : undefined;
  }

  private createEdit({ start, end, quotes, firstSegment }: PathReference, root: Template): TextEdit {
    return {
      start,
      end,
      replacement: [...root, ...createLiteral(quotes + this.usage.packageFiles.getDestinationPrefix(firstSegment))],
    };
  }

  private reportUnmovedPath(text: string, reference: PathReference, site: TextContext): void {
    const { path, rest, anchor } = reference;
    const { usage, tree } = this;
    const hostPath = usage.packageFiles.getHostRelativePath(path);
    const report = (diagnostic: Diagnostic): void => void this.collector.diagnostics.push(diagnostic);
    if (hostPath === undefined) {
      if (!usage.isExecuted(text, reference, site)) return;
      this.unmovedScripts.add(path);
      return report(scriptOutside(site.place, { path, includable: true }));
    }
    const isWritten = usage.writtenPaths.has(path);
    // Prose often mentions host directories generically, and a redirection clearly targets project state.
    const isIgnorable =
      site.kind === 'prose'
        ? rest === 'missing' ||
          hostPath === '' ||
          anchor === 'other' ||
          (usage.packageFiles.hasPath(path) && !isWritten)
        : isWritten;
    if (isIgnorable || !(usage.isSourceReference(reference) || anchor === 'other')) return;
    if (rest === 'missing') {
      const name = /^[^\s"';&|)]*/.exec(text.slice(reference.end, reference.end + 400))?.[0].slice(1) ?? '';
      if (SCRIPT_EXTENSION.test(name))
        report(scriptAbsent(site.place, { path: joinPath(reference.firstSegment, name) }));
    } else if (tree.getKind(path) === 'skipped') report(scriptOutside(site.place, { path, includable: false }));
    else if (hostPath === '' || usage.packageFiles.canCopy(path)) {
      this.stillUsed.add(path);
      report(pathStays(site.place, { path: path || reference.firstSegment }));
    } else if (usage.isExecuted(text, reference, site)) {
      this.stillUsed.add(path);
      this.unmovedScripts.add(path);
      report(scriptStays(site.place, { path }));
    }
  }

  /** Reports executed scripts that are outside the source tree. */
  private reportExternalScripts(text: string, references: PathReference[], site: TextContext): void {
    const isKnown = new Uint8Array(text.length);
    for (const reference of references)
      if (this.usage.isSourceReference(reference)) isKnown.fill(1, reference.start, reference.end);
    for (const { 0: path, index: start } of text.matchAll(EXTERNAL_PATH)) {
      const isRun = SCRIPT_EXTENSION.test(path) && EXECUTION_PREFIX.test(getPrecedingText(text, { start }));
      if (isRun && !isKnown[start])
        this.collector.diagnostics.push(scriptOutside(site.place, { path, includable: false }));
    }
  }
}

/**
 * The root may contain spaces. A shell block receives it as text, and a hook as a variable that single quotes suppress.
 */
function getRootQuotes(quoting: Quoting | undefined, wasVariable: boolean, { field, hook }: TextContext): string {
  if (hook?.handler.type === 'shell' && hook.handler.shell === 'powershell') return '';
  if (quoting === 'none') return '"';
  return quoting === 'single' && field !== 'prompt' && !wasVariable ? `'"` : '';
}
