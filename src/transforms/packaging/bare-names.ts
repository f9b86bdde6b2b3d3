import { HOSTS } from '../../formats/registry.ts';
import type { Plugin } from '../../ir/types.ts';
import { NameSearch } from './name-search.ts';
import { NameMapper, type BareName } from './rename.ts';

/** Matches code that reads a component's name from a hook's input. A server's name is part of its tools' names. */
const NAME_READ_PATTERNS = {
  agent: /agent_type\b/,
  command: /[."']skill(?![\w-])|\bcommand_name\b/,
  mcp: /mcp__[^\w.]|["']__["']/,
};

/** Returns a search for the names that hook code compares its input with, and that get a prefix in `plugin`. */
export function createBareNameFinder(plugin: Plugin): (code: string, context?: string) => BareName[] {
  const renames = new NameMapper(plugin);
  const { prefix } = HOSTS[plugin.format].dialect.mcpTools;
  const renamed = {
    agent: [...renames.components.agent].map(([oldName, newName]) => ({
      word: oldName,
      oldName: oldName,
      newName: newName,
    })),
    command: [...renames.components.command].map(([oldName, newName]) => ({
      word: oldName,
      oldName: oldName,
      newName: newName,
    })),
    mcp: plugin.mcpServers.map(({ name }) => ({
      word: name,
      oldName: prefix(name),
      newName: prefix(name, plugin.name),
    })),
  };
  const searches = (['agent', 'command', 'mcp'] as const).map((kind) => {
    const byWord = new Map(
      renamed[kind].filter(({ oldName, newName }) => oldName !== newName).map((name) => [name.word, name]),
    );
    const search = new NameSearch(byWord.keys(), { before: /(?<![\w./:$-])/, after: /(?![\w/-]|\.\w)/y });
    return { kind, byWord, search };
  });
  // `context` is all of the hook's code, since one file may read the name and another may list the expected names.
  return (code, context = code) =>
    searches
      .filter(({ kind }) => NAME_READ_PATTERNS[kind].test(context))
      .flatMap(({ kind, byWord, search }) =>
        [...Map.groupBy(search.findAll(code), ({ name }) => name)].flatMap(([word, [first]]): BareName[] => {
          const { oldName = word, newName = word } = byWord.get(word) ?? {};
          return context.includes(newName) ? [] : [{ kind, oldName, newName, offset: first?.start ?? 0 }];
        }),
      );
}
