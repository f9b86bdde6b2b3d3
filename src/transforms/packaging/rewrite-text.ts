import { createFileLocation } from '../../ir/constructors.ts';
import { listAllHooks, listPromptComponents } from '../../ir/inventory.ts';
import { appendText, getRawText } from '../../ir/segments.ts';
import { omitUndefined } from '../../ir/json.ts';
import type { Hook, SourceLocation, Plugin, Segment, Template } from '../../ir/types.ts';
import { createLocationTracker } from '../../syntax/location-tracker.ts';

/** The location of a configuration text, and how it is interpreted. */
export interface TextContext {
  /** A `word` is passed to a program verbatim, and an `include` names a file for a prompt. */
  kind: 'shell' | 'word' | 'prose' | 'include';
  /** The field, and for `env` and `headers` the key. For an argument, `key` is the argument before it. */
  field: 'command' | 'args' | 'env' | 'cwd' | 'url' | 'headers' | 'prompt';
  key?: string;
  /** The name of the server or component, or the event of the hook. */
  owner: string;
  hook?: Hook;
  place: SourceLocation;
}

export type TextRewriter = <Part extends Segment>(
  segments: Part[],
  context: TextContext,
) => (Part | Template[number])[];

export interface TextEdit {
  start: number;
  end: number;
  replacement: Template;
}

/** Replaces every template and prompt of `plugin`, in place, with the result of `rewrite`. */
export function rewriteTexts(plugin: Plugin, rewrite: TextRewriter): void {
  for (const hook of listAllHooks(plugin)) {
    const { handler, event: owner, places, place } = hook;
    const context = { owner, hook, place: places.command ?? place };
    if (handler.type === 'shell') {
      handler.command = rewrite(handler.command, { ...context, kind: 'shell', field: 'command' });
      const program = { cwd: handler.cwd, env: handler.env };
      rewriteProgram(program, context, rewrite);
      Object.assign(handler, omitUndefined(program));
    } else if (handler.type === 'exec' || handler.type === 'http') rewriteProgram(handler, context, rewrite);
  }
  for (const server of [...plugin.mcpServers, ...plugin.lspServers]) {
    const context = { owner: server.name, place: server.place };
    rewriteProgram('transport' in server ? server.transport : server, context, rewrite);
  }
  for (const item of listPromptComponents(plugin)) {
    const context = { field: 'prompt', owner: item.name, place: item.place } as const;
    for (const segment of item.prompt) {
      if (segment.type !== 'shell' && segment.type !== 'file') continue;
      const segmentContext = { ...context, place: segment.place ?? context.place };
      const before = getRawText(segment.type === 'shell' ? segment.command : segment.path);
      const after =
        segment.type === 'shell'
          ? (segment.command = rewrite(segment.command, { ...segmentContext, kind: 'shell' }))
          : (segment.path = rewrite(segment.path, { ...segmentContext, kind: 'include' }));
      segment.spelling = segment.spelling.replace(before, () => getRawText(after));
    }
    item.prompt = rewrite(item.prompt, { ...context, kind: 'prose' });
  }
}

type Program = Partial<
  Record<'command' | 'cwd' | 'url', Template> & { args: Template[] } & Record<
      'env' | 'headers',
      Record<string, Template>
    >
>;

function rewriteProgram(
  program: Program,
  baseContext: Omit<TextContext, 'kind' | 'field'>,
  rewrite: TextRewriter,
): void {
  const context = { ...baseContext, kind: 'word' } as const;
  for (const field of ['command', 'cwd', 'url'] as const) {
    if (program[field]) program[field] = rewrite(program[field], { ...context, field });
  }
  program.args &&= program.args.map((argument, index, all) =>
    rewrite(argument, { ...context, field: 'args', key: getRawText(all[index - 1] ?? []) }),
  );
  for (const field of ['env', 'headers'] as const) {
    const entries = Object.entries(program[field] ?? {}).map(([key, value]): [string, Template] => [
      key,
      rewrite(value, { ...context, field, key }),
    ]);
    if (program[field]) program[field] = Object.fromEntries(entries);
  }
}

/** Returns the text that edit offsets refer to: the raw text, with shell blocks and includes replaced by spaces. */
export function getSearchableText(segments: readonly Segment[]): string {
  return segments
    .map((item) =>
      item.type === 'shell' || item.type === 'file' ? ' '.repeat(item.spelling.length) : getRawText([item]),
    )
    .join('');
}

/**
 * Applies sorted `edits`, skipping any that overlaps a previous one. A placeholder that starts inside an edit is
 * removed.
 */
export function spliceSegments<Part extends Segment>(
  segments: Part[],
  edits: readonly TextEdit[],
): (Part | Template[number])[] {
  if (edits.length === 0) return segments;
  const result: (Part | Template[number])[] = [];
  let [offset, consumedOffset, next] = [0, 0, 0];
  for (const segment of segments) {
    const [from, text] = [offset, getRawText([segment])];
    offset += text.length;
    const keepUntil = (end: number): void => {
      if (segment.type === 'text') appendText(result, text.slice(Math.max(0, consumedOffset - from), end - from));
      else if (consumedOffset <= from && end > from) result.push(segment);
    };
    for (let edit = edits[next]; edit && edit.start < offset; edit = edits[++next]) {
      if (edit.start < consumedOffset) continue;
      keepUntil(edit.start);
      for (const item of edit.replacement) {
        if (item.type === 'text') appendText(result, item.text);
        else result.push(item);
      }
      consumedOffset = edit.end;
    }
    keepUntil(offset);
  }
  return result;
}

export function spliceText(text: string, edits: readonly TextEdit[]): string {
  return getRawText(spliceSegments([{ type: 'text', text }], edits));
}

export function getLocationAtOffset(file: string, text: string, offset: number): SourceLocation {
  return createLocationTracker(text, createFileLocation(file))(offset);
}

export function escapeRegex(text: string): string {
  return text.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&');
}
