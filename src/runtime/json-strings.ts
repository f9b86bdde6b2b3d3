import type { Json } from '../ir/types.ts';

/** Returns a JSON copy of `value` with `transform` applied to each string. Keys are unchanged. */
export function mapStrings(value: unknown, transform: (text: string) => string): Json {
  return JSON.parse(
    JSON.stringify(value, (_key, item: unknown) => (typeof item === 'string' ? transform(item) : item)),
  ) as Json;
}
