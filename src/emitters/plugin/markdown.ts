import { listAncestors, joinPath, getParentPath, getRelativePath } from '../../files/paths.ts';
import { applyFooter, NO_TEMPLATE, TEMPLATE_OPENER, type Mark } from '../../polyfills/prompt-footer.ts';
import { getFileCodec } from '../../syntax/file-codecs.ts';
import { SKILL_FILE } from '../../formats/readers/plugin/markdown-files.ts';
import * as codes from '../../diagnostics/codes/adaptation.ts';
import { argumentsOneBased, componentUnsupported } from '../../diagnostics/codes/porting.ts';
import { createDeferredFile, type PlannedFile } from '../../ir/plan.ts';
import { getRawText } from '../../ir/segments.ts';
import type { Instruction, Json, Plugin, PluginFile } from '../../ir/types.ts';
import { writeBody } from './body.ts';
import type { FrontmatterFields } from './frontmatter-builder.ts';
import { buildFrontmatter } from './frontmatter-fields.ts';
import { toFileStem } from './names.ts';
import type { PortContext, Placement } from './port-context.ts';
import { buildToolLists, formatToolList } from './tool-limits.ts';
import type { PrintedBody } from './body-state.ts';
import { getDefaultDirectory } from '../../formats/default-directories.ts';
import { planHelperFile, planRunnerAgent, planStarterCommand } from '../../polyfills/helper-components.ts';
import { applyNotLoadedSuffix } from '../../polyfills/not-loaded-suffix.ts';

interface MarkdownOptions {
  /** The value of `hooks` in the component's frontmatter. */
  hooks?: Json;
  /** Whether some SKILL.md files of the plugin are assets rather than skills, and may be renamed. */
  renamesSkillAssets: boolean;
}

/** Plans the files of one command, skill, agent or output style. */
export function planMarkdownFiles(
  placement: Placement,
  port: PortContext,
  { hooks, renamesSkillAssets }: MarkdownOptions,
): PlannedFile[] {
  const { dialect, capabilities, report } = port;
  const { component, kind, sourceKind, name, path, renameReason } = placement;
  if (!getDefaultDirectory(kind, dialect)) {
    const alternative = "Put its text into the project's AGENTS.md to have it apply there.";
    report.markDropped(
      component,
      componentUnsupported(component.place, { component: 'output styles', host: dialect.title, alternative }),
    );
    return [];
  }
  const qualifiedName = dialect.getQualifiedName(placement.hasStarter ? 'command' : kind, port.name, name);
  if (renameReason)
    report.addDiagnostic(
      codes.nameChanged(component.place, { name: component.name, newName: name, reason: renameReason }),
    );
  if ('legacyOneBased' in component && !port.isSourceHost) report.addDiagnostic(argumentsOneBased(component.place));

  const body = writeBody(placement, port);
  const fields: FrontmatterFields = {
    ...buildFrontmatter(placement, body, port),
    ...(hooks !== undefined && { hooks }),
  };
  if (kind !== sourceKind && sourceKind !== 'output-style') {
    body.marks.add(sourceKind);
    report.addDiagnostic(
      codes.kindChanged(component.place, { originalKind: sourceKind, name: component.name, kind, host: dialect.title }),
    );
  }
  if (renamesSkillAssets && body.text.includes(`/${SKILL_FILE}`)) {
    body.footer.add(
      `If a ${SKILL_FILE} that is named above is missing, read ${applyNotLoadedSuffix(SKILL_FILE)} in its directory.`,
    );
  }
  const supportFiles = planSupportFiles(placement, body, port);
  const isTemplate = dialect.syntax[kind].template && !body.isOriginalText;
  if (isTemplate && [body.text, ...body.footer].some((part) => TEMPLATE_OPENER.test(part))) body.marks.add(NO_TEMPLATE);
  const codec = getFileCodec(dialect.layout.fileCodecs?.[kind]);
  const printText = (...marks: Mark[]): string => applyFooter(body.text, [...body.marks, ...marks], [...body.footer]);
  // The footer that this mark adds makes a short prompt long enough.
  if (kind === 'agent' && printText().trim().length < (capabilities.minAgentPromptLength ?? 0)) body.marks.add('agent');
  const text = printText();
  const main = createDeferredFile(path, () => codec.encode(fields, text));
  const limit = kind === 'agent' ? undefined : capabilities.limits?.file;
  if (limit && main.content.bytes.length > limit) {
    const difference = `${dialect.title} reads only the first ${limit} bytes of this file.`;
    report.markPartial(
      component,
      codes.behaviourDiffers(component.place, {
        difference,
        alternative: 'Move part of the text to another file.',
        affects: ['prompt'],
      }),
    );
  }
  const extraAliases = kind === 'command' && !('aliases' in fields) ? placement.aliases : [];
  const helpers = extraAliases.flatMap((alias) => {
    const stem = alias === fields.name ? undefined : toFileStem(alias);
    return stem
      ? planHelperFile('command', stem, { ...fields, name: undefined }, printText(`alias=${name}`), dialect)
      : [];
  });
  if ('invocation' in component) {
    const { hasStarter, runner } = placement;
    if (hasStarter) {
      helpers.push(planStarterCommand(name, component, port.name, dialect));
      report.addDiagnostic(codes.forkRequested(component.place, { name: component.name, host: dialect.title }));
    }
    if (runner) helpers.push(planRunnerAgent(runner, component, listRunnerTools(component, port), dialect));
  }
  const isAdapted = body.footer.size + body.marks.size + helpers.length > 0 || renameReason !== undefined;
  report.markPorted(component, isAdapted ? 'adapted' : 'exact', qualifiedName);
  return [main, ...helpers, ...supportFiles];
}

function listRunnerTools(component: Instruction, port: PortContext): FrontmatterFields {
  const { only, denied } = buildToolLists(component, component.tools, { denied: 'disallowedTools' }, port);
  return { tools: only && formatToolList(only, port), disallowedTools: denied && formatToolList(denied, port) };
}

const assetIndexes = new WeakMap<Plugin['files'], Map<string, { file: PluginFile }[]>>();

/** Returns the asset files under `directory`. The index is built once and shared by all the plugin's skills. */
function listAssetsUnder(directory: string, plugin: Plugin): PluginFile[] {
  let index = assetIndexes.get(plugin.files);
  if (!index) {
    const assets = plugin.files.filter(({ path, role }) => role === 'asset' && !path.endsWith(`/${SKILL_FILE}`));
    const pairs = assets.flatMap((file) => listAncestors(file.path).map((ancestor) => ({ above: ancestor, file })));
    assetIndexes.set(plugin.files, (index = Map.groupBy(pairs, ({ above: ancestor }) => ancestor)));
  }
  return index.get(directory)?.map(({ file }) => file) ?? [];
}

/** Copies the support files of a relocated skill. The originals remain, since other files may refer to their paths. */
function planSupportFiles(
  { support, component, kind }: Placement,
  body: PrintedBody,
  port: PortContext,
): PlannedFile[] {
  if (!support) return [];
  const { from, to } = support;
  if (from === to && kind === 'skill') return [];
  const files = listAssetsUnder(from, port.plugin);
  if (kind !== 'skill' && files.length > 0) {
    body.footer.add(
      `Relative paths start at ${body.printSegment({ type: 'variable', name: 'skillDir', spelling: '' })}.`,
    );
  }
  if (getParentPath(from) !== getParentPath(to) && getRawText(component.prompt).includes('../')) {
    const difference = `The skill moves to ${to}, so its paths that start with \`../\` may point elsewhere.`;
    port.report.markPartial(component, codes.behaviourDiffers(component.place, { difference }));
  }
  return from === to
    ? []
    : files.map(({ path, content }) => ({ path: joinPath(to, getRelativePath(from, path)), content }));
}
