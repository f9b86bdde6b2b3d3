import type { Matcher } from '../ir/types.ts';
import type { LayoutDialect } from './dialect.ts';

/** Parses a hook matcher by its host's rules. Equivalent forms produce the same result. */
export function parseMatcher(text: string, { layout }: LayoutDialect): Matcher {
  if (text === '' || text === '*' || text === '.*') return { type: 'any' };
  const { nameList } = layout.hooks;
  const anchored = /^\^(?:\((?:\?:)?([\w|-]+)\)|([\w-]+))\$$/.exec(text);
  const names = nameList?.pattern.test(text)
    ? text.split(nameList.separator)
    : (anchored?.[1] ?? anchored?.[2])?.split('|');
  if (!names) return { type: 'regex', source: text };
  return { type: 'names', names: [...new Set(names.map((name) => name.trim()).filter(Boolean))] };
}
