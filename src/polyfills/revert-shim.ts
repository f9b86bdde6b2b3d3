import { joinPath } from '../files/paths.ts';
import { HOSTS } from '../formats/registry.ts';
import { SHIM_DESCRIPTOR, SHIM_SCRIPT } from '../formats/shim-files.ts';
import { createFileLocation } from '../ir/constructors.ts';
import { shimUnreadable } from '../diagnostics/codes/hooks.ts';
import { Refusal } from '../diagnostics/diagnostic.ts';
import { getErrorMessage } from '../diagnostics/errors.ts';
import { getEventTraits } from '../ir/hook-events.ts';
import { decodeContent } from '../ir/plan.ts';
import { getRawText } from '../ir/segments.ts';
import type { Agent, Content, Hook, Instruction, Matcher, SourceLocation, Plugin } from '../ir/types.ts';
import { listMatcherNames, getPayloadToolName } from '../formats/protocols.ts';
import { CONTEXT_LIMIT_KEY, SHIM_VERSION, WINDOWS_COMMAND_KEY, type ShimDescriptor, type ShimEntry } from './shim.ts';
import { parseTool } from '../formats/tool-names.ts';

function createRefusal(place: SourceLocation, cause: string): Refusal {
  return new Refusal(shimUnreadable(place, { cause, descriptor: SHIM_DESCRIPTOR }));
}

/** The user may edit the descriptor, so it is validated like any other input. */
async function parseDescriptor(
  content: Content,
  place: SourceLocation,
): Promise<Pick<ShimDescriptor, 'hooks' | 'deliver' | 'halt' | 'generated'>> {
  const [z, { hookSchema, matcherSchema }, { extraSchema }] = await Promise.all([
    import('zod'),
    import('../ir/hooks.ts'),
    import('../ir/basics.ts'),
  ]);
  const extras = z.array(extraSchema.omit({ place: true })).optional();
  const entry = z.object({
    hook: hookSchema.omit({ place: true, places: true }).extend({ extras }),
    registered: z.object({
      events: z.array(z.string()),
      matcher: matcherSchema,
      command: z.string(),
      timeoutMs: z.number(),
    }),
  });
  const schema = z.object({
    version: z.literal(SHIM_VERSION, 'it is of another version of plugport'),
    hooks: z.record(z.string(), entry),
    deliver: z.string().optional(),
    halt: z.string().optional(),
    generated: z.array(z.string()).optional(),
  });
  let value: unknown;
  try {
    value = JSON.parse(decodeContent(content));
  } catch (error) {
    throw createRefusal(place, getErrorMessage(error));
  }
  const { data, error } = schema.safeParse(value);
  if (data) return data;
  throw createRefusal(place, `at \`${error.issues[0]?.path.join('.')}\`, ${error.issues[0]?.message}`);
}

/** Translates an edited matcher from the host's tool names to the source host's. */
function translateMatcherToSource(
  { matcher, protocol: host, event }: Hook,
  sourceHost: Hook['protocol'],
  plugin: Plugin,
): Matcher {
  if (matcher.type !== 'names' || !getEventTraits(event).isToolEvent) return matcher;
  const scope = { plugin: plugin.name, servers: plugin.mcpServers.map(({ name }) => name) };
  const names = matcher.names.flatMap((name) => {
    const tool = parseTool(name, HOSTS[host].dialect, scope);
    // One host tool name may map to several source host tools.
    return listMatcherNames(tool, host).map((alias) =>
      getPayloadToolName(parseTool(alias, HOSTS[host].dialect, scope), sourceHost),
    );
  });
  return { type: 'names', names: [...new Set(names)] };
}

/** Returns the original hook with any later edits from the host's hooks file applied. */
function restoreOriginalHook(caller: Hook, { hook, registered }: ShimEntry, plugin: Plugin): Hook {
  const { place, places } = caller;
  const sameMatcher = JSON.stringify(caller.matcher) === JSON.stringify(registered.matcher);
  const hostKeys = HOSTS[caller.protocol].dialect.layout?.hooks.keys ?? [];
  const restored: Hook = {
    ...hook,
    ...(caller.event !== registered.events[0] && { event: caller.event }),
    ...(!sameMatcher && { matcher: translateMatcherToSource(caller, hook.protocol, plugin) }),
    ...(caller.timeoutMs !== registered.timeoutMs && { timeoutMs: caller.timeoutMs }),
    ...(caller.condition && { condition: caller.condition }),
    ...(hostKeys.includes('async') && !caller.background !== !hook.background && { background: caller.background }),
    ...(caller.disabled && { disabled: true }),
    ...(hostKeys.includes('statusMessage') && { statusMessage: caller.statusMessage }),
    place,
    places,
    extras: [
      ...(hook.extras ?? []).map((extra) => ({ ...extra, place })),
      ...caller.extras.filter(
        ({ key, value }) => key !== WINDOWS_COMMAND_KEY && !(key === CONTEXT_LIMIT_KEY && value === 0),
      ),
    ],
  };
  for (const key of ['timeoutMs', 'statusMessage', 'background'] as const)
    if (restored[key] === undefined) delete restored[key];
  return restored;
}

/**
 * Restores shimmed hooks and removes the shim's files, so that shims never nest. Returns a plugin without a shim
 * unchanged. Throws a `Refusal` if an original hook cannot be recovered.
 */
export async function revertShim(plugin: Plugin): Promise<Plugin> {
  const getCommand = ({ handler }: Hook): string => (handler.type === 'shell' ? getRawText(handler.command) : '');
  const callsShim = (hook: Hook): boolean => getCommand(hook).includes(SHIM_SCRIPT);
  const file = plugin.files.find(({ path }) => path === SHIM_DESCRIPTOR);
  if (!file) {
    const orphan = plugin.hooks.find(callsShim);
    if (orphan) throw createRefusal(orphan.place, `${SHIM_DESCRIPTOR} is missing`);
    return plugin;
  }
  const descriptor = await parseDescriptor(file.content, createFileLocation(joinPath(plugin.root, SHIM_DESCRIPTOR)));
  const entries = new Map(Object.values(descriptor.hooks).map((entry) => [entry.registered.command, entry]));
  const restoreHooks = (hooks: Hook[]): Hook[] =>
    hooks.flatMap((hook) => {
      if (!callsShim(hook)) return hook;
      if ([descriptor.deliver, descriptor.halt].includes(getCommand(hook))) return [];
      const entry = entries.get(getCommand(hook));
      if (!entry)
        throw createRefusal(hook.place, 'the command that calls the shim was changed, or its entry was removed');
      return entry.registered.events.indexOf(hook.event) > 0 ? [] : restoreOriginalHook(hook, entry, plugin);
    });
  const restoreFrontmatterHooks = <Part extends Agent | Instruction>(components: Part[]): Part[] =>
    components.map((component) => ({ ...component, hooks: restoreHooks(component.hooks) }));
  const generated = new Set([SHIM_SCRIPT, SHIM_DESCRIPTOR, ...(descriptor.generated ?? [])]);
  return {
    ...plugin,
    hooks: restoreHooks(plugin.hooks),
    commands: restoreFrontmatterHooks(plugin.commands),
    skills: restoreFrontmatterHooks(plugin.skills),
    agents: restoreFrontmatterHooks(plugin.agents),
    files: plugin.files.filter(({ path }) => !generated.has(path)),
  };
}
