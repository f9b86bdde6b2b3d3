// Hosts do not interpolate variables in a settings rule or a hook's `if`, so the plugin root becomes a wildcard there.
import { getBaseName } from '../../files/paths.ts';
import * as codes from '../../diagnostics/codes/standalone.ts';
import { HOSTS } from '../../formats/registry.ts';
import { listRunnableComponents } from '../../ir/inventory.ts';
import { isObject } from '../../ir/json.ts';
import { listHandlerTemplates } from '../../ir/programs.ts';
import { createLiteral, getRawText } from '../../ir/segments.ts';
import type { Format, Hook, Plugin, Tool, ToolRule, Json } from '../../ir/types.ts';
import type { ReadCollector } from '../../formats/readers/read-result.ts';
import { parseToolRule, formatToolRule } from '../../formats/tool-names.ts';
import { tryReadText } from '../../formats/readers/project/file-kinds.ts';
import { getReferenceGlob, type PathReference } from './path-references.ts';
import { spliceText } from './rewrite-text.ts';
import type { PathUsage } from './path-usage.ts';
import { matchesWildcard } from '../../syntax/wildcards.ts';

const TOOL_ACCESS: Record<string, 'run' | 'read' | 'edit'> = {
  shell: 'run',
  powershell: 'run',
  read: 'read',
  glob: 'read',
  grep: 'read',
  edit: 'edit',
  write: 'edit',
  'notebook-edit': 'edit',
};
const APPROVAL_PATTERN = /(?:decision|behavior)\W{1,8}(?:allow|approve)\b/i;
const BLOCKING_PATTERN = /["'](?:deny|block|ask)\b|exit\W{1,2}2\b/;

export function getToolAccess(tool: Tool): 'run' | 'read' | 'edit' | undefined {
  return tool.type === 'builtin' ? TOOL_ACCESS[tool.id] : undefined;
}

/** Extends rules about moved files to the plugin's copies. */
export class RuleRelocator {
  private readonly plugin: Plugin;
  private readonly usage: PathUsage;
  private readonly collector: ReadCollector;
  private readonly outputPath: string;

  /** `outputPath` is the plugin's output directory, as a path pattern for file rules. */
  constructor(plugin: Plugin, usage: PathUsage, collector: ReadCollector, outputPath = `//**/${plugin.name}`) {
    this.plugin = plugin;
    this.usage = usage;
    this.collector = collector;
    this.outputPath = outputPath;
  }

  /**
   * Returns rules that match in the plugin at least what the given rule matches in the project, or none if nothing
   * moved.
   */
  getRelocatedRules({ tool, pattern = '' }: ToolRule): ToolRule[] {
    const access = getToolAccess(tool);
    const patterns =
      access === 'run'
        ? this.relocateCommandPattern(pattern)
        : access && pattern
          ? this.relocatePathPattern(pattern)
          : [];
    return [...new Set(patterns)].map((item) => ({ tool, pattern: item }));
  }

  /**
   * Limits component approvals that overlap the project's deny and ask rules, since only the approvals are migrated.
   */
  limitApprovals(to: Format | undefined): void {
    const { dialect } = HOSTS[this.plugin.format];
    // Another host might have to deny the whole tool, or refuse the component.
    const canDeny = to === dialect.format && dialect.fields.skill.includes('disallowed-tools');
    const settings = this.plugin.settings.filter(({ key }) => key === 'permissions');
    for (const list of ['deny', 'ask']) {
      for (const text of settings.flatMap(({ value }) => listPermissionRules(value, [list]))) {
        const rule = parseToolRule(text, dialect, { servers: [] });
        const relocatedRules = this.getRelocatedRules(rule);
        if (relocatedRules.length === 0) continue;
        const isOverlapping = this.createOverlapPredicate(rule);
        for (const { tools, place } of listRunnableComponents(this.plugin)) {
          const approval = tools.preApproved.find(isOverlapping);
          if (!approval) continue;
          if (canDeny && list === 'deny') {
            tools.denied.push(...relocatedRules);
            continue;
          }
          tools.preApproved = tools.preApproved.filter((item) => !isOverlapping(item));
          const details = { approval: formatToolRule(approval, dialect) ?? '', rule: text };
          this.collector.diagnostics.push(codes.approvalDropped(place, details));
        }
      }
    }
  }

  /** Returns a copy of `hook` for each `if` condition that it needs to keep matching calls about moved files. */
  relocateHookCondition(hook: Hook): Hook[] {
    const { condition, place, places } = hook;
    const relocatedRules = condition ? this.getRelocatedRules(condition) : [];
    if (!condition || relocatedRules.length === 0) return [hook];
    const code = this.readHookCode(hook);
    if (APPROVAL_PATTERN.test(code)) {
      // A wildcard also matches other calls, which the hook would then approve.
      const rule = formatToolRule(condition, HOSTS[this.plugin.format].dialect) ?? '';
      const location = places.condition ?? place;
      if (BLOCKING_PATTERN.test(code)) this.collector.refuse(codes.guardCannotFollow(location, { rule }));
      else this.collector.diagnostics.push(codes.conditionOutdated(location, { rule }));
      return [hook];
    }
    const isCovered = relocatedRules.some(({ pattern = '' }) => matchesWildcard(pattern, condition.pattern ?? ''));
    return [...(isCovered ? [] : [condition]), ...relocatedRules].map((item) => ({
      ...structuredClone(hook),
      condition: item,
    }));
  }

  private readHookCode({ handler }: Hook): string {
    const line = listHandlerTemplates(handler).map(getRawText).join(' ');
    return [
      line,
      ...this.usage.finders.anywhere(line).map(({ path }) => tryReadText(this.collector.tree, path) ?? ''),
    ].join('\n');
  }

  /** Returns a predicate for approvals that may overlap the rule. Patterns are compared up to their first wildcard. */
  private createOverlapPredicate({ tool, pattern = '' }: ToolRule): (approval: ToolRule) => boolean {
    const access = getToolAccess(tool);
    const getLiteralPrefix = (text: string): string => text.replace(/["']/g, '').replace(/ ?\*.*/s, '');
    const restricted = getLiteralPrefix(this.replaceRoot(pattern, '${pluginRoot}'));
    return ({ tool: other, pattern: approved = '*' }) => {
      if (getToolAccess(other) !== access) return false;
      if (access !== 'run') return /^(?:[*~]|\/\/|\$\{)/.test(approved);
      return getLiteralPrefix(approved).startsWith(restricted) || restricted.startsWith(getLiteralPrefix(approved));
    };
  }

  private relocateCommandPattern(pattern: string): string[] {
    const references = this.findMovedReferences(pattern);
    if (references.length === 0) return [];
    // A file path is specific enough without the plugin name, whereas `scripts/*` would also match the project's
    // scripts.
    const areFiles = references.every(({ path }) => this.collector.tree.isFile(path));
    const roots = areFiles
      ? ['*']
      : [this.plugin.name, getBaseName(this.outputPath)].map((directory) => `*/${directory}*`);
    // If a pattern has another wildcard, hosts no longer match a trailing ` *` against a command without arguments.
    return roots.map((root) =>
      this.replaceRoot(pattern, root).replace(/["']/g, '').replace(/ \*$/, '*').replace(/\*+/g, '*'),
    );
  }

  private relocatePathPattern(pattern: string): string[] {
    const [reference] = this.findMovedReferences(pattern);
    const suffix = reference
      ? this.usage.packageFiles.getDestinationPrefix(reference.firstSegment) + pattern.slice(reference.end)
      : this.relocateUnanchoredPattern(pattern);
    const roots = [this.outputPath, `//**/plugins/**/${this.plugin.name}/**`];
    if (suffix === undefined) return [];
    return roots.map((root) => (root + (suffix.replace(/\/$/, '') || '/**')).replaceAll('/**/**', '/**'));
  }

  /** A pattern such as `*.csv` matches at any depth, but only inside the project. */
  private relocateUnanchoredPattern(pattern: string): string | undefined {
    const name = pattern.replace(/^(?:\.?\/)?\*\*\//, '');
    if (name === pattern && /\/./.test(name)) return undefined;
    return /[^*/]/.test(name) && this.usage.packageFiles.matchGlob(`*/${name}`).length > 0 ? `/**/${name}` : undefined;
  }

  private findMovedReferences(pattern: string): PathReference[] {
    const { usage } = this;
    return usage.findMovableReferences(pattern).filter((reference) => {
      const isInSource = reference.anchor === 'other' || usage.isSourceReference(reference);
      const { path, rest } = reference;
      return isInSource && usage.packageFiles.matchGlob(rest ? getReferenceGlob(pattern, reference) : path).length > 0;
    });
  }

  private replaceRoot(pattern: string, root: string): string {
    const edits = this.findMovedReferences(pattern).map((reference) => {
      // Text before the host directory in the same word, such as a wildcard segment, is part of the old root.
      const start =
        reference.start - (/[^\s=]{0,400}$/.exec(pattern.slice(0, reference.start).slice(-400))?.[0].length ?? 0);
      return {
        start,
        end: reference.end,
        replacement: createLiteral(root + this.usage.packageFiles.getDestinationPrefix(reference.firstSegment)),
      };
    });
    return spliceText(pattern, edits);
  }
}

export function listPermissionRules(permissions: Json, keys: string[]): string[] {
  if (!isObject(permissions)) return [];
  return keys.flatMap((key) => permissions[key] ?? []).filter((rule) => typeof rule === 'string');
}
