import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import type { DataNode } from '../../../src/syntax/data-node.ts';
import { parseJson } from '../../../src/syntax/json.ts';
import { removeJsonEntries } from '../../../src/migrate/remove-json.ts';

const parseText = (text: string) => parseJson(text, 'a.json', { relaxed: true });

/** Removes the entries that are or contain `"x": 1`. */
function removeMarkedEntries(text: string) {
  const findMarkedEntries = (data: DataNode): DataNode[] =>
    data.members?.has('x') ? [data] : [...(data.members?.values() ?? data.items ?? [])].flatMap(findMarkedEntries);
  return removeJsonEntries(
    text,
    findMarkedEntries(parseText(text)).map(({ place }) => place),
  );
}

it.each([
  ['{"a": [1, {"x": 1}]}', '{"a": [1]}'],
  ['{"a": [{"x": 1}, 2], "b": 3}', '{"a": [2], "b": 3}'],
  ['{"hooks": {"Stop": [{"matcher": "A", "hooks": [{"x": 1}]}]}}', '{}'],
  ['{"mcpServers": {"a": {"x": 1}}}', '{"mcpServers": {}}'],
  [
    '{\r\n\t"a": 1, // one\r\n\t// two\r\n\t"b": {\r\n\t\t"x": 1\r\n\t} // three\r\n}\r\n',
    '{\r\n\t"a": 1 // one\r\n\t// two\r\n\t // three\r\n}\r\n',
  ],
  ['{\n  "b": [\n    {"x": 1},\n  ],\n\n  "a": "😀,",\n}', '{\n\n  "a": "😀,",\n}'],
])('edits %j', (text, expected) => expect(removeMarkedEntries(text)).toBe(expected));

it('keeps every other value and every comment, regardless of formatting', async () => {
  const gap = fc.constantFrom('', ' ', '\n', '\r\n\t', '/* , */', ' // "]\n');
  const item = fc.record({ goes: fc.boolean(), before: gap, after: gap });
  await fc.assert(
    fc.property(fc.array(item, { minLength: 1, maxLength: 5 }), fc.boolean(), (items, trailing) => {
      const list = items.map(
        ({ goes, before, after }, index) => `${before}${goes ? `{${before}"x":1}` : index}${after}`,
      );
      const text = `{"list":[${list.join(',')}${trailing ? ',' : ''}],"z":0}`;
      const kept = items.flatMap(({ goes }, index) => (goes ? [] : index));
      const listComments = (of: string) => of.match(/\/\* , \*\/|\/\/ "\]/g);
      expect(parseText(removeMarkedEntries(text)).value).toEqual(kept.length > 0 ? { list: kept, z: 0 } : { z: 0 });
      expect(listComments(removeMarkedEntries(text))).toEqual(listComments(text));
    }),
    { seed: 5, numRuns: 300 },
  );
});
