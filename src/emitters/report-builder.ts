import type { Dialect } from '../formats/dialect.ts';
import { getKeyEffect, getVersionedTitle, isSharedKey } from '../formats/key-tables.ts';
import type { KeyScope } from '../formats/keys.ts';
import { HOSTS } from '../formats/registry.ts';
import { findRestrictions, findServerSettings, findUnportableGuards } from '../formats/unportable-restrictions.ts';
import { declaresComponents } from '../formats/unanalyzed-items.ts';
import * as codes from '../diagnostics/codes/porting.ts';
import type { Diagnostic } from '../diagnostics/diagnostic.ts';
import { listInventory, type InventoryItem } from '../ir/inventory.ts';
import { omitUndefined } from '../ir/json.ts';
import { FATES, type ComponentReport, type Fate, type PlannedFile } from '../ir/plan.ts';
import type { Agent, Extra, Format, Instruction, Json, McpServer, SourceLocation, Plugin } from '../ir/types.ts';
import type { EmitOptions, Plan } from './emitter.ts';

/** A component's IR object, or `bin:NAME` or `persistent-data:PATH` for a component that is only a name. */
export type ComponentRef = InventoryItem['component'];

interface ExtrasOptions {
  /** The component whose fate is downgraded if a key is omitted. Defaults to the owner of the keys. */
  owner?: ComponentRef;
  /** The host that reads the keys, if that is not the target. */
  host?: Format;
  /** The scope on the target, if the component is written as another kind. */
  targetScope?: KeyScope;
  /** Keys that are written regardless of host support. */
  passthroughKeys?: readonly string[];
}

/** Collects the fate of each component while an emitter runs. A component keeps the worst fate recorded for it. */
export class ReportBuilder {
  private readonly plugin: Plugin;
  private readonly target: Dialect;
  private readonly options: Pick<EmitOptions, 'allowUnsafe' | 'models'>;
  private readonly outcomes = new Map<ComponentRef, Omit<ComponentReport, 'kind' | 'name'>>();
  private readonly diagnostics: Diagnostic[] = [];

  constructor(plugin: Plugin, target: Dialect, options: Pick<EmitOptions, 'allowUnsafe' | 'models'>) {
    this.plugin = plugin;
    this.target = target;
    this.options = options;
  }

  markPorted(component: ComponentRef, fate: 'exact' | 'adapted', as?: string): void {
    const outcome = this.recordFate(component, fate);
    if (as !== undefined) outcome.as = as;
  }

  markPartial(component: ComponentRef, diagnostic: Diagnostic): void {
    this.recordFate(component, 'partial', diagnostic);
  }

  markDropped(component: ComponentRef, diagnostic: Diagnostic): void {
    this.recordFate(component, 'dropped', diagnostic);
  }

  /**
   * Records a loss that widens what the plugin permits. `loss` is a sentence. It is an error without --allow-unsafe.
   */
  markUnsafe(component: ComponentRef, fate: 'partial' | 'dropped', place: SourceLocation, loss: string): void {
    this.recordFate(
      component,
      fate,
      (this.options.allowUnsafe ? codes.unsafeAllowed : codes.unsafePort)(place, { loss }),
    );
  }

  /** Adds a diagnostic without changing any fate. */
  addDiagnostic(diagnostic: Diagnostic): void {
    this.diagnostics.push(diagnostic);
  }

  /** Returns the model id to write, if any. Reports a model that the target does not support. */
  resolveModel(component: Agent | Instruction): string | undefined {
    if (!component.model) return undefined;
    const { format, name } = component.model;
    if (Object.hasOwn(this.options.models, name)) return this.options.models[name];
    if (format === this.target.format || this.target.models.aliases.includes(name)) return name;
    this.markPartial(
      component,
      codes.modelUnmapped(component.places.model ?? component.place, { model: name, host: this.target.title }),
    );
    return undefined;
  }

  /**
   * Returns the unmodelled fields of `component` to write: the target's own, and those that both hosts support. Each
   * other field is reported according to its effect on the source host.
   */
  selectExtras(component: { extras: Extra[] }, scope: KeyScope, options: ExtrasOptions = {}): Record<string, Json> {
    if (component.extras.length === 0) return {};
    const { owner = component, host = this.target.format, targetScope = scope, passthroughKeys } = options;
    const kept = component.extras.filter((extra) => {
      const { format, key } = extra;
      if (format === host || passthroughKeys?.includes(key)) return true;
      if (isSharedKey(format, scope, key) && isSharedKey(host, targetScope, key)) return true;
      this.reportOmittedKey(owner, extra, scope);
      return false;
    });
    return Object.fromEntries(kept.map(({ key, value }) => [key, value]));
  }

  /** Reports a key of `component` that the target does not support. */
  reportOmittedKey(component: ComponentRef, extra: Extra, scope: KeyScope): void {
    const { format, key: field, place } = extra;
    const host = this.target.title;
    switch (getKeyEffect(extra, scope)) {
      case 'restriction':
        return this.markUnsafe(component, 'partial', place, `${host} cannot enforce \`${field}\`.`);
      case 'active': {
        const hint = HOSTS[format].knownKeys.scopes[scope]?.hints?.[field];
        return this.markPartial(component, codes.fieldUnsupported(place, { field, host, hint }));
      }
      case 'unknown':
        return this.markPartial(
          component,
          codes.fieldEffectUnknown(place, { field, host: HOSTS[format].dialect.title }),
        );
      case 'ignored':
        return this.addDiagnostic(codes.fieldLeftOut(place, { field, ignoredBy: getVersionedTitle(format) }));
      case 'descriptive':
        return this.addDiagnostic(codes.fieldLeftOut(place, { field }));
    }
  }

  /** Returns the manifest's unmodelled fields to write. An omitted field that may have an effect gets a report row. */
  selectManifestExtras(): Record<string, Json> {
    const entries = this.plugin.manifest.extras.flatMap((extra) => {
      const { format, key, value } = extra;
      const isShared = isSharedKey(format, 'manifest', key) && isSharedKey(this.target.format, 'manifest', key);
      if (format === this.target.format || isShared) return [[key, value] as const];
      if (!declaresComponents(extra)) this.reportOmittedKey(extra, extra, 'manifest');
      return [];
    });
    return Object.fromEntries(entries);
  }

  /**
   * Drops `server` if the target cannot enforce one of its restrictions, and returns whether it did. `lostKeys` are
   * the restrictions that the caller has found in addition. With --allow-unsafe the server is kept.
   */
  dropRestrictedServer(server: McpServer, lostKeys: Pick<Extra, 'key' | 'place'>[] = []): boolean {
    const host = this.target.title;
    const indirect = [...lostKeys, ...findServerSettings(this.plugin, server)];
    if (this.options.allowUnsafe) {
      // `selectExtras` reports the server's own keys.
      for (const { key, place } of indirect)
        this.markUnsafe(server, 'partial', place, `${host} cannot enforce \`${key}\`.`);
      return false;
    }
    const direct = findRestrictions(server, 'mcp').filter(({ format }) => format !== this.target.format);
    for (const { key: field, place } of [...direct, ...indirect]) {
      this.markDropped(server, codes.restrictionUnsupported(place, { name: server.name, field, host }));
    }
    return direct.length + indirect.length > 0;
  }

  buildPlan(files: PlannedFile[]): Plan {
    this.reportOrderedRules();
    this.reportUnportableGuards();
    const components = listInventory(this.plugin).map(({ kind, name, component }): ComponentReport => {
      const outcome = this.outcomes.get(component);
      if (!outcome) throw new Error(`The ${this.target.format} emitter gave ${kind} ${name} no fate.`);
      const { as, fate, codes: reportedCodes } = outcome;
      return omitUndefined({ kind, name, as: fate === 'dropped' ? undefined : as, fate, codes: reportedCodes });
    });
    for (const extra of this.plugin.manifest.extras) {
      const reportedCodes = this.outcomes.get(extra)?.codes;
      if (reportedCodes) components.push({ kind: 'setting', name: extra.key, fate: 'dropped', codes: reportedCodes });
    }
    return { files, components, diagnostics: this.diagnostics };
  }

  private reportUnportableGuards(): void {
    for (const { component, description } of findUnportableGuards(this.plugin)) {
      const sourceFormat = 'protocol' in component ? component.protocol : component.format;
      if (sourceFormat === this.target.format && this.outcomes.get(component)?.fate !== 'dropped') continue;
      this.markUnsafe(
        component,
        'dropped',
        component.place,
        `In ${this.target.title} the plugin would run without ${description}.`,
      );
    }
  }

  /** Ordered-rule semantics that the IR's lists cannot represent are lost on every host except the source host. */
  private reportOrderedRules(): void {
    for (const component of [...this.plugin.agents, ...this.plugin.commands]) {
      const { format = this.target.format, narrowed, lost } = component.tools.written ?? {};
      if (format === this.target.format || this.outcomes.get(component)?.fate === 'dropped') continue;
      const place = component.places.tools ?? component.place;
      if (narrowed) this.markPartial(component, codes.limitNarrowed(place, { difference: narrowed }));
      if (lost) this.markUnsafe(component, 'partial', place, lost);
    }
  }

  private recordFate(
    component: ComponentRef,
    fate: Fate,
    diagnostic?: Diagnostic,
  ): Omit<ComponentReport, 'kind' | 'name'> {
    const outcome = this.outcomes.get(component) ?? { fate };
    this.outcomes.set(component, outcome);
    if (FATES.indexOf(fate) > FATES.indexOf(outcome.fate)) outcome.fate = fate;
    if (diagnostic) {
      this.addDiagnostic(diagnostic);
      if (!outcome.codes?.includes(diagnostic.code)) (outcome.codes ??= []).push(diagnostic.code);
    }
    return outcome;
  }
}
