import { getHookTimeout } from '../../formats/protocols.ts';
import { SHIM_DESCRIPTOR, SHIM_SCRIPT } from '../../formats/shim-files.ts';
import {
  CONTEXT_LIMIT_KEY,
  DELIVER,
  HALT,
  SHIM_VERSION,
  WINDOWS_COMMAND_KEY,
  type ShimDescriptor,
  type ShimEntry,
} from '../../polyfills/shim.ts';
import { isGuard } from '../../ir/inventory.ts';
import { createJsonObject } from '../../ir/json.ts';
import { createJsonFile, type PlannedFile } from '../../ir/plan.ts';
import { createLiteral } from '../../ir/segments.ts';
import type { Hook, Matcher } from '../../ir/types.ts';
import type { EmitOptions } from '../emitter.ts';
import { getTargetEvents } from './limitations.ts';
import { translateMatcher } from './matchers.ts';
import type { HookPortContext } from './context.ts';
import { getShimSafeguards } from './safeguards.ts';
import { createConditionalCommand, createShimCommand, type ShimCommand } from './shim-commands.ts';

/** The shim enforces the source host's timeout itself, so the target's timeout must be longer. */
const GRACE_MS = 10_000;

/**
 * Whether the host revokes its approval of a plugin's hooks when a file under the plugin root changes. It then skips
 * the guard and counts that as a failure, so the handler must block on failure.
 */
export function requiresBlockOnFailure(hook: Hook, { protocol }: HookPortContext): boolean {
  return isGuard(hook) && protocol.quirks.approval !== undefined;
}

function stripLocations<Value>(value: Value): Value {
  const isLocation = (key: string, inner: unknown): boolean =>
    key === 'place' && typeof inner === 'object' && inner !== null && 'line' in inner;
  return JSON.parse(JSON.stringify(value, (key, inner: unknown) => (isLocation(key, inner) ? undefined : inner)));
}

/** Collects the hooks of one plugin that run through the shim. */
export class ShimBuilder {
  private readonly port: HookPortContext;
  private readonly entries: Record<string, ShimEntry> = {};
  private readonly lastKeyByHandler = new Map<string, string>();
  private readonly generated = new Map<string, PlannedFile>();
  private count = 0;
  private deliver?: string;
  private halt?: string;

  constructor(port: HookPortContext) {
    this.port = port;
  }

  /** Returns the native hooks that call the shim for `hook`. `scope` identifies the component that declares it. */
  addHook(hook: Hook, scope: string, transcript: boolean, files: PlannedFile[]): Hook[] {
    const { port } = this;
    const key = String(++this.count);
    const { place: _place, places: _places, extras, ...rest } = hook;
    const { matcher, exact } = translateMatcher(hook, port);
    const events = getTargetEvents(hook, port);
    const safeguards = getShimSafeguards(hook, port);
    const shimCommand = createShimCommand(hook, key, port);
    const recorders = this.createRecorderHooks(safeguards, shimCommand);
    const timeoutMs = Math.ceil((getHookTimeout(hook) + GRACE_MS) / 1000) * 1000;
    const identity = JSON.stringify(
      stripLocations([scope, hook.event, hook.handler, hook.condition, hook.background, hook.variant]),
    );
    const twin = this.lastKeyByHandler.get(identity);
    this.lastKeyByHandler.set(identity, key);
    this.entries[key] = stripLocations({
      hook: { ...rest, ...(extras.length > 0 && { extras }) },
      registered: {
        events: [...events, ...recorders.map(({ event }) => event)],
        matcher,
        command: shimCommand.command,
        timeoutMs,
      },
      ...(exact && !port.protocol.patches && !twin && { hostFilters: true }),
      twin,
      ...(transcript && { transcript }),
      ...safeguards,
    });
    for (const file of files) this.generated.set(file.path, file);
    const { statusMessage, background } = hook;
    const { layout } = port.host;
    const callers = events.map((event): Hook => ({
      ...this.createCallerHook(event, matcher, shimCommand),
      timeoutMs,
      statusMessage,
      ...(layout.hooks.keys.includes('async') && { background }),
      // The shim exits with 0 when the guard itself fails and its source host would allow the call.
      ...(requiresBlockOnFailure(hook, port) && { failClosed: true }),
    }));
    return [...callers, ...recorders];
  }

  /** Returns the hook that delivers, after a tool call, context that the host does not accept before the call. */
  addDelivery(): Hook[] {
    if (this.deliver) return [];
    const shimCommand = createConditionalCommand(DELIVER, this.port);
    this.deliver = shimCommand.command;
    return [this.createCallerHook('PostToolUse', { type: 'any' }, shimCommand)];
  }

  /** Returns hooks that emulate a halt the host cannot perform, by denying tool calls until the next prompt. */
  addHaltEnforcement(): Hook[] {
    if (this.halt) return [];
    const shimCommand = createConditionalCommand(HALT, this.port);
    this.halt = shimCommand.command;
    return ['PreToolUse', 'UserPromptSubmit'].map((event) =>
      this.createCallerHook(event, { type: 'any' }, shimCommand),
    );
  }

  createFiles(options: Pick<EmitOptions, 'readEmbeddedProgram'>): PlannedFile[] {
    if (this.count === 0) return [];
    const { plugin, host, targetName, names, commandNames } = this.port;
    const descriptor: ShimDescriptor = {
      version: SHIM_VERSION,
      host: host.format,
      plugin: plugin.name,
      ...(targetName !== plugin.name && { listedAs: targetName }),
      servers: plugin.mcpServers.map(({ name }) => name),
      names: { ...commandNames, ...names },
      options: plugin.options.map(({ key, default: value, sensitive }) => ({ key, default: value, sensitive })),
      hooks: this.entries,
      deliver: this.deliver,
      halt: this.halt,
      ...(this.generated.size > 0 && { generated: [...this.generated.keys()] }),
    };
    return [
      { path: SHIM_SCRIPT, content: options.readEmbeddedProgram('shim.cjs') },
      createJsonFile(SHIM_DESCRIPTOR, descriptor),
      ...this.generated.values(),
    ];
  }

  /** Returns the hooks that call an entry on an earlier event, to store input for its hook. */
  private createRecorderHooks({ snapshots, storesPrompt }: Partial<ShimEntry>, shimCommand: ShimCommand): Hook[] {
    if (storesPrompt) return [this.createCallerHook('UserPromptSubmit', { type: 'any' }, shimCommand)];
    const { edit, write } = this.port.host.tools;
    const names = [...new Set([edit, write].flatMap((name) => name ?? []))];
    return snapshots ? [this.createCallerHook('PreToolUse', { type: 'names', names }, shimCommand)] : [];
  }

  private createCallerHook(event: string, matcher: Matcher, { command, windowsCommand }: ShimCommand): Hook {
    const { host, plugin, protocol } = this.port;
    const handler = { type: 'shell', command: createLiteral(command) } as const;
    const { place } = plugin.manifest;
    // The shim already applies the source host's limit, which counts characters.
    const liftsLimit = protocol.quirks.limitsContext && protocol.contextEvents.includes(event);
    const keys = createJsonObject({
      [WINDOWS_COMMAND_KEY]: windowsCommand,
      [CONTEXT_LIMIT_KEY]: liftsLimit ? 0 : undefined,
    });
    const extras = Object.entries(keys).map(([key, value]) => ({ format: host.format, key, value, place }));
    return { event, protocol: host.format, matcher, handler, place, places: {}, extras };
  }
}
