// Prints a placeholder that the target cannot interpolate as a tag, which a footer line explains to the model.
import { getParentPath } from '../../files/paths.ts';
import { HOSTS } from '../../formats/registry.ts';
import { formatAllArguments, type Placeholder } from '../../formats/print-prompt.ts';
import * as codes from '../../diagnostics/codes/adaptation.ts';
import { getOptionEnvName } from '../../ir/options.ts';
import { flattenSegments } from '../../ir/segments.ts';
import type { SegmentOf } from '../../ir/types.ts';
import { reportPromptDifference, escapeText, type BodyPrintState } from './body-state.ts';
import { formatDataDirectory } from '../../polyfills/launcher.ts';
import { applySkillRelativeRoot, getPathToRoot } from '../../polyfills/skill-relative-root.ts';
import { printPlaceholders } from '../../syntax/placeholders.ts';

const VARIABLE_DESCRIPTIONS = {
  pluginRoot: "the plugin's directory",
  pluginData: "the plugin's data directory",
  projectDir: "the project's root directory",
  skillDir: "the skill's directory",
  sessionId: "the session's id",
};

/** Returns the footer's phrase for the complete argument string. */
function describeArguments({ syntax }: BodyPrintState): string {
  return syntax.allArguments
    ? `these arguments: ${formatAllArguments(syntax)}`
    : 'the arguments that came with the request for this skill.';
}

/** Prints a placeholder that the target does not interpolate. */
export function printUnsupportedPlaceholder(segment: Placeholder, state: BodyPrintState): string {
  const { port, footer } = state;
  const bare = segment.type === 'argument' ? { ...segment, whenMissing: 'empty' as const, rest: undefined } : segment;
  const tag = printPlaceholders([bare], String);
  const reportUnresolved = (placeholder: string, alternative: string): void =>
    reportPromptDifference(
      state,
      (location) => codes.placeholderUnfilled(location, { placeholder, alternative, host: port.dialect.title }),
      segment.place,
    );
  switch (segment.type) {
    case 'arguments':
      footer.add(`${tag} stands for ${describeArguments(state)}`);
      return tag;
    case 'argument':
      footer.add(
        `${tag} stands for word ${segment.index + 1} (a quoted phrase is one word) of ${describeArguments(state)}`,
      );
      return tag;
    case 'option': {
      const option = port.plugin.options.find(({ key }) => key === segment.key);
      const variableName = getOptionEnvName(port.plugin.name, segment.key);
      const fallback = option?.default === undefined ? '' : `, or ${JSON.stringify(option.default)} if it is not set`;
      const value = `the value of the environment variable ${variableName}${escapeText(fallback, state)}`;
      footer.add(`${tag} stands for ${option?.sensitive ? 'a secret that you are not shown' : value}.`);
      reportUnresolved(
        `the option \`${segment.key}\``,
        option?.sensitive
          ? 'the model is told that it is a secret'
          : `the model is told to read the environment variable ${variableName}`,
      );
      return tag;
    }
    case 'env': {
      const text = `\${${segment.name}${segment.fallback === undefined ? '' : `:-${segment.fallback}`}}`;
      reportUnresolved(`\`${text}\``, 'it stays as written');
      return state.syntax.rejectedText ? escapeText(text, state) : text;
    }
    case 'variable':
      return printUnsupportedVariable(segment, tag, state, reportUnresolved);
    default:
      return segment.spelling;
  }
}

function printUnsupportedVariable(
  { name }: SegmentOf<'variable'>,
  tag: string,
  state: BodyPrintState,
  reportUnresolved: (placeholder: string, alternative: string) => void,
): string {
  const { port, placement, syntax, footer } = state;
  const { dialect, capabilities } = port;
  const { path, kind, support } = placement;
  const formatVariable = (variableId: typeof name, supported = syntax.variables): string | undefined =>
    supported?.includes(variableId) ? `\${${dialect.variables[variableId]?.[0]}}` : undefined;
  const rootSuffix = name === 'skillDir' ? `/${support?.to ?? getParentPath(path)}` : '';
  const base = rootSuffix ? 'pluginRoot' : name;
  if (rootSuffix && formatVariable(base)) {
    const difference = `names its own directory as \`${rootSuffix.slice(1)}\` in the plugin`;
    port.report.addDiagnostic(codes.fieldAdjusted(placement.component.place, { field: 'prompt', difference }));
    return formatVariable(base) + rootSuffix;
  }
  const skillDirectory = formatVariable('skillDir');
  if (name === 'pluginRoot' && kind === 'skill' && skillDirectory) return applySkillRelativeRoot(skillDirectory, path);

  const shellVariable = formatVariable(base, syntax.shell?.variables);
  const shellRoot = base === 'pluginRoot' ? dialect.shellRoot?.(port.name) : undefined;
  const relativeDescription = rootSuffix
    ? 'the one that holds this file'
    : `\`${getPathToRoot(path)}\` from the directory that holds this file`;
  const exactDescription =
    (shellVariable && `what this prints: !\`echo "${shellVariable}${rootSuffix}"\``) ??
    (shellRoot && `\`${shellRoot}${rootSuffix}\`, as a shell reads it`) ??
    (name === 'projectDir' ? 'the one that the session started in' : undefined) ??
    (base === 'pluginRoot' && kind === 'skill' ? relativeDescription : undefined);
  const approximateDescription =
    capabilities.variableDescriptions?.[base]?.(port.name).replace(/`$/, `${rootSuffix}\``) ??
    (name === 'pluginData' ? `\`${formatDataDirectory(port.plugin.name)}\`, as a shell reads it` : undefined);
  footer.add(
    `${tag} stands for ${VARIABLE_DESCRIPTIONS[name]}, which is ${exactDescription ?? escapeText(approximateDescription ?? 'not known here', state)}.`,
  );
  if (exactDescription === undefined)
    reportUnresolved(
      VARIABLE_DESCRIPTIONS[name],
      approximateDescription
        ? `the model is told that it is ${approximateDescription}`
        : 'the model does not get its value',
    );
  return tag;
}

/** Passes the model the arguments that no placeholder consumes, as the source host does. */
export function forwardArguments(state: BodyPrintState): void {
  const { placement, port, syntax, marks, footer } = state;
  const { component, kind, sourceKind } = placement;
  if (marks.has('rest'))
    footer.add(`The last argument that is used above also takes all later words of ${describeArguments(state)}`);
  if (
    !syntax.allArguments ||
    (kind !== 'command' && kind !== 'skill') ||
    (sourceKind !== 'command' && sourceKind !== 'skill')
  )
    return;
  const sourceAppends = HOSTS[port.plugin.format].protocol.arguments.append[sourceKind] !== 'never';
  const targetDiscards = HOSTS[port.dialect.format].protocol.arguments.append[kind] === 'never';
  const expectsArguments = kind === 'command' || placement.component.argumentHint !== undefined;
  const hasPlaceholder = flattenSegments(component.prompt).some(
    ({ type }) => type === 'argument' || type === 'arguments',
  );
  if (sourceAppends && targetDiscards && expectsArguments && !hasPlaceholder)
    footer.add(`The arguments, if any were given: ${formatAllArguments(syntax)}`);
}
