// Ports executables, settings and the opaque components that only some hosts support.
import { isUnder, joinPath, getParentPath, getRelativePath } from '../../files/paths.ts';
import { isSharedKey } from '../../formats/key-tables.ts';
import { HOSTS } from '../../formats/registry.ts';
import type { Behavior } from '../../ir/behaviors.ts';
import { createFileLocation } from '../../ir/constructors.ts';
import { behaviourDiffers, hostCaveat } from '../../diagnostics/codes/adaptation.ts';
import { componentUnsupported } from '../../diagnostics/codes/porting.ts';
import type { Diagnostic } from '../../diagnostics/diagnostic.ts';
import { getEventTraits } from '../../ir/hook-events.ts';
import { listInventory, isGuard, restrictsTools, isMainAgent } from '../../ir/inventory.ts';
import { isObject } from '../../ir/json.ts';
import type { Json, JsonObject, Opaque } from '../../ir/types.ts';
import { omitIgnoredSetting } from '../ignored-settings.ts';
import { reportHiddenSkills } from '../hidden-skills.ts';
import { checkShellVariables } from '../shell-differences.ts';
import { findLocalPlacement } from './placement.ts';
import type { PortContext } from './port-context.ts';
import { getDefaultDirectory } from '../../formats/default-directories.ts';

export function portPrograms({ plugin, dialect, report }: PortContext): void {
  const binFile =
    plugin.bin.length === 0 && dialect.layout.bin && plugin.files.find(({ path }) => getParentPath(path) === 'bin');
  if (binFile && !HOSTS[plugin.format].dialect.layout?.bin) {
    const difference = `${dialect.title} puts the plugin's \`bin/\` on PATH, which its source host does not.`;
    report.addDiagnostic(
      behaviourDiffers(createFileLocation(joinPath(plugin.root, binFile.path)), {
        difference,
        alternative: 'Rename the directory if its programs should not be there.',
      }),
    );
  }
  for (const name of plugin.bin) {
    const alternative = `Add the plugin's bin directory to PATH, or call \`bin/${name}\` by its path.`;
    const details = { component: 'a `bin/` directory on PATH', host: dialect.title, alternative };
    if (dialect.layout.bin) report.markPorted(`bin:${name}`, 'exact', name);
    else report.markDropped(`bin:${name}`, componentUnsupported(plugin.manifest.place, details));
  }
}

export function buildSettings(port: PortContext): JsonObject {
  const { plugin, dialect, capabilities, report, isSourceHost } = port;
  const entries = plugin.settings.flatMap((setting): [string, Json][] => {
    const { key, value, format, place } = setting;
    const applies = capabilities.settings?.includes(key) && HOSTS[format].capabilities?.settings?.includes(key);
    if (!applies && !(isSourceHost && dialect.layout.manifestKeys.includes('settings'))) {
      if (omitIgnoredSetting(setting, plugin, report)) return [];
      const mainAgent = key === 'agent' ? plugin.agents.find((candidate) => isMainAgent(plugin, candidate)) : undefined;
      if (mainAgent && (restrictsTools(mainAgent.tools) || mainAgent.hooks.some(isGuard))) {
        const loss = `${dialect.title} cannot run the whole session as \`${mainAgent.name}\`, under that agent's restrictions.`;
        report.markUnsafe(setting, 'dropped', place, loss);
        return [];
      }
      const alternative = `Set it in ${dialect.title}'s own settings, if it has such a setting.`;
      report.markDropped(
        setting,
        componentUnsupported(place, { component: `\`${key}\` in a plugin`, host: dialect.title, alternative }),
      );
      return [];
    }
    report.markPorted(setting, 'exact', key);
    const agent =
      key === 'agent' && typeof value === 'string' && !isSourceHost && findLocalPlacement('agent', value, port);
    return [[key, agent ? dialect.getQualifiedName(agent.kind, port.name, agent.name) : value]];
  });
  return Object.fromEntries(entries);
}

/** The output of the opaque components. */
export interface OpaqueOutput {
  mcp: JsonObject;
  lsp: JsonObject;
  /** Bundled servers, as URLs or paths relative to the plugin root. */
  bundles: string[];
  /** The paths to copy even though the target loads them. */
  keptPaths: Set<string>;
}

function isPlaceholder({ kind, value }: Opaque): boolean {
  return kind === 'mcp' && isObject(value) && value.url === '';
}

/** Returns whether the target and the source host use the same format for `component`. */
function isSharedFormat(component: Opaque, { dialect, capabilities }: PortContext): boolean {
  const { kind, path = '', format } = component;
  const sourceCapabilities = HOSTS[format].capabilities;
  if (isPlaceholder(component))
    return capabilities.mcp.placeholders === true && sourceCapabilities?.mcp.placeholders === true;
  if (kind === 'channel') return [format, dialect.format].every((host) => isSharedKey(host, 'manifest', 'channels'));
  const sourceLayout = HOSTS[format].dialect.layout;
  // Only hosts of one family, which read the same manifest, share the format of these files.
  const isSameFamily = sourceLayout !== undefined && dialect.layout.otherManifests.includes(sourceLayout.manifest);
  if (!isSameFamily || sourceCapabilities?.ignoredKinds?.includes(kind)) return false;
  return Object.entries(dialect.layout.nativeComponents ?? {}).some(
    ([directory, directoryKind]) => directoryKind === kind && isUnder(directory, path),
  );
}

function describeDroppedComponent(component: Opaque): { component: string; alternative: string } {
  const { kind, name, value, format } = component;
  if (isPlaceholder(component))
    return { component: `a server without a URL, such as \`${name}\``, alternative: 'Give it a URL in the source.' };
  const isServer = kind === 'mcp' || kind === 'lsp';
  const isBroken = kind === 'hook' || (isServer && typeof value === 'object');
  return {
    component: `the ${isServer ? `${kind.toUpperCase()} server` : kind} \`${name}\``,
    alternative: isBroken
      ? 'It does not run on its source host either; correct it in the source.'
      : `It works only in ${HOSTS[format].dialect.title}.`,
  };
}

export function portOpaqueComponents(restoredHooks: ReadonlySet<Opaque>, port: PortContext): OpaqueOutput {
  const { plugin, dialect, capabilities, report, isSourceHost } = port;
  const output: OpaqueOutput = { mcp: {}, lsp: {}, bundles: [], keptPaths: new Set() };
  for (const component of plugin.opaque) {
    const { kind, name, path, value, format, place } = component;
    const isServer = (kind === 'mcp' || kind === 'lsp') && value !== undefined;
    const isRestored = kind === 'hook' ? restoredHooks.has(component) : isSourceHost;
    const isCopied = (isServer ? format === dialect.format : isRestored) || isSharedFormat(component, port);
    if (isCopied && path !== undefined) output.keptPaths.add(path);
    if (isCopied && isServer && typeof value === 'string' && value === name)
      output.bundles.push(URL.canParse(value) ? value : `./${getRelativePath(plugin.root, value)}`);
    else if (isCopied && isServer) output[kind][name] = value;

    if (isCopied && (isSourceHost || !capabilities.ignoredKinds?.includes(kind)))
      report.markPorted(component, 'exact', name);
    else
      report.markDropped(
        component,
        componentUnsupported(place, { ...describeDroppedComponent(component), host: dialect.title }),
      );
  }
  return output;
}

/** Reports each target caveat that applies to a whole component kind. */
export function reportCaveats(port: PortContext): void {
  const { plugin, dialect, capabilities, report } = port;
  const host = dialect.title;
  const caveats = new Map<string, Diagnostic>();
  const { place: manifestLocation } = plugin.manifest;
  for (const { kind, component, place } of listInventory(plugin)) {
    const { message: caveat, partial, affects } = capabilities.caveats?.[kind] ?? {};
    if (caveat && partial)
      report.markPartial(component, behaviourDiffers(place, { difference: `${host}: ${caveat}`, affects }));
    else if (caveat && !caveats.has(kind))
      caveats.set(kind, {
        ...hostCaveat(manifestLocation, { host, caveat, affects }),
        ...(affects && { affectedKind: kind }),
      });
  }
  for (const caveat of caveats.values()) report.addDiagnostic(caveat);
  const nestedCommand = plugin.commands.find(({ name }) => name.includes(':'));
  if (nestedCommand && capabilities.nestedCommandCaveat)
    report.addDiagnostic(hostCaveat(nestedCommand.place, { host, caveat: capabilities.nestedCommandCaveat }));
  reportPromptDifferences(port);
  const promptHook = plugin.hooks.find(({ event }) => getEventTraits(event).startsTurn);
  if (promptHook && HOSTS[dialect.format].protocol.quirks.losesPromptContextOnResume) {
    const caveat = 'A resumed session does not have the context that hooks added to earlier prompts.';
    report.addDiagnostic({
      ...hostCaveat(promptHook.place, { host, caveat, affects: ['resume'] }),
      affectedKind: 'hook',
    });
  }
  const losesCommandListing =
    HOSTS[plugin.format].capabilities?.offersCommands &&
    !capabilities.offersCommands &&
    getDefaultDirectory('command', port.dialect);
  if (losesCommandListing && plugin.commands.some(({ invocation }) => invocation.model)) {
    const caveat = 'The model is not told of commands, so only the user starts them.';
    report.addDiagnostic(hostCaveat(manifestLocation, { host, caveat }));
  }
}

/** Reports what the source host does for commands and skills, and the target does not. */
function reportPromptDifferences({ plugin, dialect, report }: PortContext): void {
  reportHiddenSkills(plugin, dialect.format, report);
  const [source, target] = [HOSTS[plugin.format].protocol.quirks, HOSTS[dialect.format].protocol.quirks];
  for (const [kind, components] of [
    ['command', plugin.commands],
    ['skill', plugin.skills],
  ] as const) {
    for (const component of components) {
      const difference = checkShellVariables(component, plugin, dialect.format);
      if (difference) report.markPartial(component, difference);
    }
    const addCaveat = (caveat: string, behavior: Behavior): void =>
      report.addDiagnostic({
        ...hostCaveat(plugin.manifest.place, { host: dialect.title, caveat, affects: [behavior] }),
        affectedKind: kind,
      });
    if (source.retainsPrompts && !target.retainsPrompts && components.length > 0)
      addCaveat(`The text of a loaded ${kind} is not sent again after compaction.`, 'compaction');
    const takesArguments = components.some(({ prompt }) => prompt.some(({ type }) => type.startsWith('argument')));
    if (source.escapesShellMarker && !target.escapesShellMarker && takesArguments)
      addCaveat(`A \`!\` that starts a word in the arguments of a ${kind} gets no backslash.`, 'argument-quoting');
  }
}
