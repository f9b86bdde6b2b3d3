import { getOpenCodeName } from '../../formats/code/ported-code.ts';
import { getMatcherText } from '../../formats/compile-matcher.ts';
import type { LayoutDialect, MarkdownKind } from '../../formats/dialect.ts';
import { formatEventName } from '../../formats/event-names.ts';
import { HOSTS, LAYOUT_DIALECTS } from '../../formats/registry.ts';
import { getEventTraits } from '../../ir/hook-events.ts';
import { SHIM_MODULE_RUNNER } from '../../polyfills/shim.ts';
import * as codes from '../../diagnostics/codes/hooks.ts';
import { fieldUnsupported, modelUnmapped } from '../../diagnostics/codes/porting.ts';
import { formatHookName, isGuard } from '../../ir/inventory.ts';
import { createJsonObject } from '../../ir/json.ts';
import { createJsonFile, type PlannedFile } from '../../ir/plan.ts';
import type { Agent, Hook, Instruction, JsonObject, Plugin, Rule } from '../../ir/types.ts';
import { lacksContinueKey } from '../../runtime/hooks/verdict.ts';
import { createAddedGuards } from '../code/added-guards.ts';
import { hidesResults, checkModuleHookSupport, getResultLimitations } from '../code/limitations.ts';
import type { EmitOptions } from '../emitter.ts';
import type { ReportBuilder } from '../report-builder.ts';
import { rewritesTranscript } from './input-limitations.ts';
import { detectHookUsage } from './usage.ts';
import { getHookLimitations, losesHalt, getUnsupportedReason } from './limitations.ts';
import { translateMatcher, formatMatcher } from './matchers.ts';
import { portRulesAsHooks } from './rules.ts';
import { getHandlerType, findUnsupportedFeature, buildNativeCommand, buildNativeHandler } from './native.ts';
import type { HookPortContext, Limitation } from './context.ts';
import { ShimBuilder } from './shim-builder.ts';

/** Overrides the names that the target's dialect gives the plugin and its components. */
export interface TargetNaming {
  plugin?: string;
  getQualifiedName?: (component: Agent | Instruction) => string | undefined;
}

type HookOptions = Pick<EmitOptions, 'readEmbeddedProgram' | 'models' | 'hooks' | 'allowUnsafe'>;

interface EmittedHook {
  hook: Hook;
  extras?: JsonObject;
}

/** Whether a port without the hook would permit more. */
function isProtectiveHook(hook: Hook): boolean {
  return isGuard(hook) || hidesResults(hook);
}

/** Emits a hook that already uses the host's protocol with all its unmodelled keys. */
function keepExtras(hook: Hook): EmittedHook {
  return { hook, extras: Object.fromEntries(hook.extras.map(({ key, value }) => [key, value])) };
}

/** Ports the hooks of one plugin to a host that runs them as processes: through the shim, natively, or not at all. */
export class HookEmitter {
  private readonly target: LayoutDialect;
  private readonly report: ReportBuilder;
  private readonly options: HookOptions;
  private readonly port: HookPortContext;
  private readonly shim: ShimBuilder;
  private readonly extension: { namespace: string } | undefined;
  /** Auxiliary hooks that the shim needs in the plugin's hooks file, including those for frontmatter hooks. */
  private readonly auxiliaryHooks: Hook[] = [];

  constructor(
    plugin: Plugin,
    target: LayoutDialect,
    report: ReportBuilder,
    options: HookOptions,
    { plugin: targetName = plugin.name, getQualifiedName }: TargetNaming = {},
  ) {
    this.target = target;
    this.report = report;
    this.options = options;
    const { extension } = HOSTS[target.format].protocol.quirks;
    const host = LAYOUT_DIALECTS.find(({ format }) => format === extension?.host) ?? target;
    const sourceHost = HOSTS[plugin.hooks[0]?.protocol ?? plugin.format].dialect;
    const fromModules = plugin.hooks[0]?.handler.type === 'module';
    const getNamePairs = (kind: MarkdownKind, components: (Agent | Instruction)[]): [string, string][] =>
      components.map((component) => [
        getQualifiedName?.(component) ?? host.getQualifiedName(kind, targetName, component.name),
        fromModules ? getOpenCodeName(component) : sourceHost.getQualifiedName(kind, plugin.name, component.name),
      ]);
    const mapNames = (...pairs: [string, string][][]): Record<string, string> =>
      Object.fromEntries(pairs.flat().filter(([name, sourceName]) => name !== sourceName));
    const names = mapNames(getNamePairs('agent', plugin.agents), getNamePairs('skill', plugin.skills));
    const commandNames = mapNames(getNamePairs('command', plugin.commands));
    this.extension = extension;
    this.port = { plugin, host, protocol: HOSTS[host.format].protocol, targetName, names, commandNames };
    this.shim = new ShimBuilder(this.port);
  }

  /** Returns the `hooks` frontmatter field of a component emitted as `kind`. Losses are recorded on `component`. */
  emitFrontmatterHooks(component: Agent | Instruction, kind: MarkdownKind): JsonObject | undefined {
    const [first] = component.hooks;
    if (!first) return undefined;
    const { target, report } = this;
    const guard = component.hooks.find(isGuard);
    const { frontmatterHooksSetting } = HOSTS[target.format].protocol.quirks;
    const supported = target.fields[kind].includes('hooks');
    if (!supported || (frontmatterHooksSetting && first.protocol !== target.format)) {
      const difference = supported
        ? `${target.title} runs the hooks of \`${component.name}\` only in a forked skill, and only with \`${frontmatterHooksSetting}\` set.`
        : `${target.title} runs no hooks from the frontmatter of \`${component.name}\`.`;
      const hint = "Move them to the plugin's hooks file, if they may run all the time.";
      if (guard) report.markUnsafe(component, 'partial', guard.place, difference);
      else
        report.markPartial(component, codes.hookDiffers(first.place, { difference, hint, affects: ['hook-trigger'] }));
      if (!supported) return undefined;
    }
    const emitted = component.hooks.flatMap((hook) => this.emitHook(hook, component));
    return emitted.length > 0 ? this.buildEventMap(emitted) : undefined;
  }

  /**
   * Must be called last. Records the fates of `plugin.hooks`, and of `rules`, which hooks deliver. `manifest` has keys to
   * merge into the manifest.
   */
  emitPluginHooks(rules: readonly Rule[] = []): { files: PlannedFile[]; manifest: JsonObject } {
    const { plugin, host, protocol } = this.port;
    const emitted: EmittedHook[] = [
      ...plugin.hooks.flatMap((hook) => this.emitHook(hook)),
      ...portRulesAsHooks(rules, this.target, this.port, this.report)
        .flatMap((hook) => this.shim.addHook(hook, '', false, []))
        .map(keepExtras),
      ...this.auxiliaryHooks.map(keepExtras),
      ...createAddedGuards(this.port, this.target, this.report).map((hook) => ({ hook })),
    ];
    const inlineModules = plugin.opaque.filter(({ kind, path }) => kind === 'module' && !path);
    const modules = inlineModules.find(({ format }) => format === host.format)?.value;
    const [path] = host.layout.locations.hooks?.defaults ?? [];
    const files = this.shim.createFiles(this.options);
    if (!path || (emitted.length === 0 && !modules)) return { files, manifest: {} };

    const { approval } = protocol.quirks;
    if (approval && plugin.format !== this.target.format) {
      const { place } = plugin.hooks[0] ?? plugin.manifest;
      const diagnostic = codes.hooksNeedApproval(place, { host: host.title, approvalStep: approval });
      this.report.addDiagnostic({ ...diagnostic, affectedKind: 'hook' });
    }
    const hooks = this.buildEventMap(emitted);
    const content =
      host.layout.hooks.shape === 'flat'
        ? hooks
        : { ...host.layout.hooks.codec?.header, ...this.readHooksFileMetadata(path), hooks, modules };
    const manifest: JsonObject = this.extension
      ? { extensions: { [this.extension.namespace]: { hooks: `./${path}` } } }
      : {};
    return { files: [createJsonFile(path, content), ...files], manifest };
  }

  /** Returns the non-hook keys of the source's hooks file. Other hosts may reject any except `description`. */
  private readHooksFileMetadata(path: string): JsonObject {
    const { plugin, host } = this.port;
    const bytes = plugin.files.find((file) => file.path === path)?.content.bytes;
    try {
      const keys = Object.entries<JsonObject[string]>(JSON.parse(new TextDecoder().decode(bytes)));
      const isKept = ([key, value]: [string, unknown]): boolean =>
        key === 'description'
          ? typeof value === 'string'
          : plugin.format === host.format && key !== 'hooks' && !Array.isArray(value);
      return Object.fromEntries(keys.filter(isKept));
    } catch {
      return {};
    }
  }

  /** Emits one group per handler, because some hosts drop a whole group if one handler is invalid. */
  private buildEventMap(emitted: readonly EmittedHook[]): JsonObject {
    const { hooks: layout } = this.port.host.layout;
    const serializeHook = ({ hook, extras }: EmittedHook): JsonObject => {
      // `sequential` is a key of the group. On one group, it applies to every hook of the event.
      const { sequential, ...handlerExtras } = extras ?? {};
      const handler = { ...buildNativeHandler(hook, this.port), ...handlerExtras };
      const isLiteral = layout.hasLiteralMatchers && getEventTraits(hook.event).matchedField;
      const literal = isLiteral ? getMatcherText(hook.matcher) || undefined : undefined;
      const matcher = hook.variant?.matcher ?? literal ?? formatMatcher(hook.matcher, layout);
      if (layout.codec) return layout.codec.encodeHandler(createJsonObject({ ...handler, matcher }));
      return layout.shape === 'flat' ? handler : createJsonObject({ matcher, sequential, hooks: [handler] });
    };
    const events = Map.groupBy(
      emitted,
      ({ hook }) => hook.variant?.event ?? formatEventName(hook.event, this.port.host),
    );
    return Object.fromEntries([...events].map(([event, group]) => [event, group.map(serializeHook)]));
  }

  private dropHook(hook: Hook, owner: Agent | Instruction | undefined, reason: string): [] {
    const { report } = this;
    if (isProtectiveHook(hook)) report.markUnsafe(owner ?? hook, owner ? 'partial' : 'dropped', hook.place, reason);
    else report[owner ? 'markPartial' : 'markDropped'](owner ?? hook, codes.hookUnsupported(hook.place, { reason }));
    return [];
  }

  private emitHook(hook: Hook, owner?: Agent | Instruction): EmittedHook[] {
    const { port, report, options } = this;
    const { plugin, host, protocol } = port;
    const component = owner ?? hook;
    const reportLimitation = (limitation: Limitation, isUnsafe = false): void => {
      if (isUnsafe) report.markUnsafe(component, 'partial', hook.place, limitation.difference);
      else report.markPartial(component, codes.hookDiffers(hook.place, limitation));
    };
    if (this.extension && plugin.format !== this.target.format) {
      const difference = `${this.target.title} has no hooks; of its hosts only ${host.title} runs ${formatHookName(hook)}, through an extension.`;
      reportLimitation({ difference, hint: 'Expect other hosts to ignore it.' }, isProtectiveHook(hook));
    }
    const sourceFormat = HOSTS[hook.protocol].protocol.quirks.extension?.host ?? hook.protocol;
    if (sourceFormat === host.format && getHandlerType(hook, host)) {
      report.markPorted(component, 'exact');
      return [keepExtras(hook)];
    }
    if (hook.disabled && !host.layout.hooks.keys.includes('enabled')) {
      report.markPorted(component, 'adapted');
      report.addDiagnostic(codes.hookDisabled(hook.place, { host: host.title }));
      return [];
    }
    const reason = getUnsupportedReason(hook, port);
    if (reason) return this.dropHook(hook, owner, reason);
    const loss = checkModuleHookSupport(plugin, hook);
    if (loss) {
      if (isProtectiveHook(hook)) report.markUnsafe(hook, 'dropped', loss, loss.message);
      else report.markDropped(hook, loss);
      return [];
    }

    const { exact } = translateMatcher(hook, port);
    const unsupportedFeature =
      findUnsupportedFeature(hook, port, owner !== undefined) ?? (exact ? undefined : 'how it matches');
    const needsModel = ['prompt', 'agent', 'skill'].includes(hook.handler.type);
    if (needsModel && unsupportedFeature) {
      const qualifier = getMatcherText(hook.matcher) || hook.condition ? 'for just these calls' : 'as written';
      return this.dropHook(hook, owner, `${host.title} cannot run this \`${hook.handler.type}\` hook ${qualifier}.`);
    }
    for (const { widens, ...rest } of getHookLimitations(hook, port)) reportLimitation(rest, widens && isGuard(hook));
    for (const { widens, ...rest } of getResultLimitations(hook, port)) reportLimitation(rest, widens);
    if (protocol.quirks.assumed) report.markPartial(component, codes.hookUnverified(hook.place, { host: host.title }));
    if (needsModel) return [this.emitModelHook(hook, component)];

    const extras = report.selectExtras(hook, 'hook', { owner: component, host: host.format });
    const isSameFamily = HOSTS[hook.protocol].hookCodec.family === HOSTS[host.format].hookCodec.family;
    // Without the shim a guard may stop blocking.
    const isNativeAllowed = options.hooks === 'native' && (options.allowUnsafe || !isProtectiveHook(hook));
    if (isNativeAllowed && isSameFamily && !unsupportedFeature) {
      const source = HOSTS[hook.protocol].dialect.title;
      report.markPartial(component, codes.hookNative(hook.place, { host: host.title, source }));
      if (buildNativeCommand(hook, port).quoted) report.addDiagnostic(codes.hookPathQuoted(hook.place));
      return [{ hook, extras }];
    }
    report.markPorted(component, 'adapted');
    report.addDiagnostic(
      codes.hookShimmed(hook.place, { host: host.title, reason: unsupportedFeature ?? 'its hook protocol' }),
    );
    return this.emitShimmedHook(hook, owner);
  }

  private emitShimmedHook(hook: Hook, owner?: Agent | Instruction): EmittedHook[] {
    const { port, shim, auxiliaryHooks } = this;
    const { event } = hook;
    const losesContext =
      !port.protocol.contextEvents.includes(event) && HOSTS[hook.protocol].protocol.contextEvents.includes(event);
    if (getEventTraits(event).precedesCall && losesContext) auxiliaryHooks.push(...shim.addDelivery());
    if (losesHalt(hook, port) && hook.handler.type !== 'module') auxiliaryHooks.push(...shim.addHaltEnforcement());
    const { uses, runsExternalCode } = detectHookUsage(hook, port.plugin);
    const transcript = rewritesTranscript(hook, port.host.format) && (runsExternalCode || uses('transcript'));
    const runner =
      hook.handler.type === 'module'
        ? [{ path: SHIM_MODULE_RUNNER, content: this.options.readEmbeddedProgram('module-hooks.mjs') }]
        : [];
    return shim.addHook(hook, owner?.name ?? '', transcript, runner).map(keepExtras);
  }

  /** Only the host can call a model, so these hooks are either emitted natively or dropped. */
  private emitModelHook(hook: Hook, component: Hook | Agent | Instruction): EmittedHook {
    const { report, port, options } = this;
    const { host, protocol } = port;
    const source = HOSTS[hook.protocol].protocol;
    let { handler } = hook;
    report.markPorted(component, 'exact');
    if ('model' in handler && handler.model !== undefined) {
      const mapped = Object.hasOwn(options.models, handler.model) ? options.models[handler.model] : undefined;
      if (!mapped) report.markPartial(component, modelUnmapped(hook.place, { model: handler.model, host: host.title }));
      handler = { ...handler, model: mapped };
    }
    const canContinue = getEventTraits(hook.event).endsTurn && handler.type === 'prompt';
    const [sourceKey, hostKey] = [source, protocol].map(({ quirks }) => (canContinue ? quirks.continueKey : undefined));
    const rest = hook.extras.filter(({ key }) => key !== sourceKey);
    if (lacksContinueKey(hook)) {
      report.markPartial(component, fieldUnsupported(hook.place, { field: `${sourceKey}: false`, host: host.title }));
    }
    const kept = report.selectExtras({ extras: rest }, 'hook', { owner: component, host: host.format });
    const extras = { ...kept, ...(hostKey && { [hostKey]: true }) };
    return { hook: { ...hook, handler }, extras };
  }
}
