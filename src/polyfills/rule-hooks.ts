// Delivers rules through hooks, on a host that cannot load them from a plugin.
import { createFileLocation } from '../ir/constructors.ts';
import { NEUTRAL_FORMAT } from '../ir/format.ts';
import { getEventTraits } from '../ir/hook-events.ts';
import { omitUndefined } from '../ir/json.ts';
import type { Hook, Matcher, Plugin, Rule, RulePart } from '../ir/types.ts';

/** Hosts replace a hook's context with a preview above 10,000 characters (Claude Code) or bytes (Codex). */
const MAX_CONTEXT_BYTES = 9000;
/** The size of a part's heading, excluding the rule's name and patterns. */
const HEADING_BYTES = 150;
const MIN_TEXT_BYTES = 1000;
const FILE_TOOLS = ['Read', 'Write', 'Edit', 'NotebookEdit'];

function getHeadingBytes({ name, paths = [] }: Pick<RulePart, 'name' | 'paths'>): number {
  return HEADING_BYTES + Buffer.byteLength(name + paths.join(', '));
}

/** Splits `text` into pieces of at most `maxBytes`, after a line end where one is near the limit. */
function splitText(text: string, maxBytes: number): string[] {
  const pieces: string[] = [];
  const buffer = new Uint8Array(maxBytes);
  for (let offset = 0; offset < text.length; offset += pieces.at(-1)?.length ?? 0) {
    const { read } = new TextEncoder().encodeInto(text.slice(offset, offset + maxBytes + 1), buffer);
    const piece = text.slice(offset, offset + read);
    const lineEnd = offset + read < text.length ? piece.lastIndexOf('\n') + 1 : read;
    pieces.push(lineEnd > read / 2 ? piece.slice(0, lineEnd) : piece);
  }
  return pieces;
}

/** Groups the text of `rules` into batches, each of which one hook can deliver. */
function createBatches(rules: readonly Rule[]): RulePart[][] {
  const batches: RulePart[][] = [];
  let batchBytes = Infinity;
  for (const { name, path, description, paths, text } of rules) {
    const headingBytes = getHeadingBytes({ name, paths });
    const pieces = splitText(text, Math.max(MAX_CONTEXT_BYTES - headingBytes, MIN_TEXT_BYTES));
    for (const [index, piece] of pieces.entries()) {
      const partBytes = headingBytes + Buffer.byteLength(piece);
      if (batchBytes + partBytes > MAX_CONTEXT_BYTES) batches.push([]);
      batchBytes = batchBytes + partBytes > MAX_CONTEXT_BYTES ? partBytes : batchBytes + partBytes;
      const part = pieces.length > 1 ? index + 1 : undefined;
      batches.at(-1)?.push(omitUndefined({ name, path, description, paths, part, text: piece }));
    }
  }
  return batches;
}

/** Returns the hooks that deliver the always-on and path-scoped rules among `rules`. */
export function createRuleHooks(rules: readonly Rule[] = []): Hook[] {
  const place = rules[0]?.place ?? createFileLocation('.');
  const createHooks = (event: string, batches: RulePart[][], matcher: Matcher = { type: 'any' }): Hook[] =>
    batches.map((parts) => ({
      event,
      protocol: NEUTRAL_FORMAT,
      matcher,
      handler: { type: 'rules', parts },
      timeoutMs: 20_000,
      place,
      places: {},
      extras: [],
    }));
  const alwaysOn = createBatches(rules.filter(({ activation }) => activation === 'always'));
  const scoped = createBatches(rules.filter(({ activation }) => activation === 'paths'));
  return [
    // The start of a session also makes path-scoped rules due again, so they need this hook too.
    ...createHooks('SessionStart', alwaysOn.length === 0 && scoped.length > 0 ? [[]] : alwaysOn),
    ...createHooks('SubagentStart', alwaysOn),
    ...createHooks('PostToolUse', scoped, { type: 'names', names: FILE_TOOLS }),
  ];
}

/** Replaces the hooks that `createRuleHooks` added to an earlier port with their rules, in place. */
export function revertRuleHooks(plugin: Plugin): void {
  const rules = new Map<string, Rule>();
  const remainingHooks = plugin.hooks.filter(({ event, handler, place }) => {
    if (handler.type !== 'rules') return true;
    const { startsSession, isToolEvent } = getEventTraits(event);
    for (const { part: _part, ...fields } of startsSession || isToolEvent ? handler.parts : []) {
      const text = (rules.get(fields.name)?.text ?? '') + fields.text;
      const activation = fields.paths ? 'paths' : 'always';
      rules.set(fields.name, { ...fields, activation, text, place, places: {}, extras: [] });
    }
    return false;
  });
  if (rules.size === 0) return;
  plugin.hooks = remainingHooks;
  plugin.rules = [...(plugin.rules ?? []), ...rules.values()];
}
