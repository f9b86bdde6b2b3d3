// Reports keys that the host ignores and that are probably misspellings of known keys.
import { fieldUnknown, keyRepeated } from '../../diagnostics/codes/validation.ts';
import type { Diagnostic } from '../../diagnostics/diagnostic.ts';
import { findClosestName } from '../../diagnostics/suggest.ts';
import type { Extra } from '../../ir/types.ts';
import { listSourceFiles, walkObjects, type LintContext } from '../lint-context.ts';

/** Maps key names of other hosts or other component kinds to their equivalents. */
const KEY_ALIASES = new Map([
  ['allowed-tools', 'tools'],
  ['allowedTools', 'tools'],
  ['tool', 'tools'],
  ['environment', 'env'],
  ['arguments', 'args'],
]);

function suggestKey(key: string, known: readonly string[]): string | undefined {
  if (known.includes(key)) return undefined;
  const alias = KEY_ALIASES.get(key);
  if (alias && known.includes(alias)) return alias;
  const nearest = key.length > 4 ? findClosestName(key, known) : undefined;
  return nearest && Math.abs(nearest.length - key.length) <= 1 && nearest[0] === key[0]?.toLowerCase()
    ? nearest
    : undefined;
}

export function* checkKeys(context: LintContext): Generator<Diagnostic> {
  const { plugin, dialect, host, rawFiles, nativeHooks } = context;
  const diagnostics: Diagnostic[] = [];
  const checkExtras = (
    extras: readonly Pick<Extra, 'key' | 'place'>[],
    known: readonly string[],
    present: object = {},
  ): void => {
    for (const { key, place } of extras) {
      const suggestion = suggestKey(key, known);
      if (suggestion && !(suggestion in present))
        diagnostics.push(fieldUnknown(place, { field: key, host, suggestion }));
    }
  };
  for (const { kind, part } of context.prompts) checkExtras(part.extras, dialect.fields[kind], part.places);
  const { layout } = dialect;
  if (layout) {
    for (const { extras, places } of plugin.mcpServers)
      checkExtras(extras, ['args', 'env', ...layout.mcp.keys], places);
    for (const { extras } of nativeHooks) checkExtras(extras, layout.hooks.keys);
    for (const { members } of listSourceFiles(nativeHooks).flatMap((file) => [
      ...walkObjects(rawFiles.getFile(file)),
    ])) {
      const groupMembers = members?.get('hooks')?.items ? [...members] : [];
      checkExtras(
        groupMembers.map(([key, { keyLocation, place }]) => ({ key, place: keyLocation ?? place })),
        ['matcher'],
      );
    }
  }
  yield* diagnostics;
  for (const data of context.parsed?.values() ?? []) {
    for (const { key, first, duplicate } of data?.duplicateKeys ?? [])
      yield keyRepeated(first, { key, line: duplicate.line });
  }
}
