import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { readMarkdown, serializeMarkdown } from '../../../src/syntax/frontmatter/markdown.ts';
import { parsePlainFields } from '../../../src/syntax/frontmatter/plain-yaml.ts';
import { Refusal } from '../../../src/diagnostics/diagnostic.ts';
import { assertProperty, createTextArbitrary } from '../../support/properties.ts';

function parseMarkdown(text: string, style?: 'lines') {
  const diagnostics = [];
  const { frontmatter, body, bodyLocation } = readMarkdown(text, 'a.md', diagnostics, style);
  return {
    fields: frontmatter.value,
    body,
    line: bodyLocation.line,
    found: diagnostics.map(({ code, line }) => `${code}:${line}`),
  };
}

const getRefusalCode = (text: string) => {
  try {
    return parseMarkdown(text);
  } catch (error) {
    return (error as Refusal).diagnostic.code;
  }
};

describe('frontmatter', () => {
  it('parses identically with CRLF, and with spaces after the dashes', () => {
    const clean = parseMarkdown('---\nname: a\ntools: [Read]\n---\nBody\n');
    expect(clean).toEqual({ fields: { name: 'a', tools: ['Read'] }, body: 'Body\n', line: 5, found: [] });
    expect(parseMarkdown('---\r\nname: a\r\ntools: [Read]\r\n---\r\nBody\r\n')).toEqual(clean);
    expect(parseMarkdown('--- \nname: a\ntools: [Read]\n---  \nBody\n')).toEqual(clean);
  });

  it.each([
    ['-----  \nBody', 'Body'],
    ['---\n--- \nBody', '--- \nBody'],
    ['---\n\nBody', '\nBody'],
    ['--- Body', ' Body'],
    ['---', ''],
  ])('ends at the first line that starts with three dashes in %j', (rest, body) => {
    expect(parseMarkdown(`---\nname: a\n${rest}`)).toMatchObject({ fields: { name: 'a' }, body });
  });

  it('keeps its other fields when one value is not YAML', () => {
    const { fields, found: diagnostic } = parseMarkdown(
      '---\ndescription: Use when: x\nhint: [a] [b]\nglob: *.ts\ntools:\n  - Read\n---\n',
    );
    expect(fields).toEqual({ description: 'Use when: x', hint: '[a] [b]', glob: '*.ts', tools: ['Read'] });
    expect(diagnostic).toEqual(['header-loose:2', 'header-loose:3', 'header-loose:4']);
  });

  it('parses no field from an example in the description', () => {
    const example = 'Helps.\n<example>\nuser: hi\ntools: Bash\n</example>';
    expect(parseMarkdown(`---\ntools: Read\ndescription: ${example}\nmodel: opus\n---\n`).fields).toEqual({
      tools: 'Read',
      description: example,
      model: 'opus',
    });
  });

  it('is found after a blank line, with a warning', () => {
    expect(parseMarkdown('\n---\ntools: Read\n---\nx')).toMatchObject({
      fields: { tools: 'Read' },
      found: ['header-misplaced:2'],
    });
  });

  it.each([
    ['a line', '---\nname: a\n\x1b[32malwaysApply: true\x1b[0m\n---\n', 3],
    ['a key', '---\n\x1b[1;34mglobs\x1b[0m: a\n---\n', 2],
    ['a value', '---\nglobs: \x1b[32ma\x1b[0m\n---\n', 2],
    ['the opening delimiter', '\x1b[2m---\x1b[0m\nglobs: a\n---\n', 1],
  ])('has a warning for terminal color codes around %s', (_subject, text, line) => {
    for (const style of [undefined, 'lines'] as const)
      expect(parseMarkdown(text, style).found).toContain(`header-escape-code:${line}`);
  });

  it('has no warning for a color code that is escaped or in the body', () => {
    expect(parseMarkdown('---\nname: "\\e[32m"\n---\n\x1b[32mBody').found).toEqual([]);
  });

  it('is not confused with a leading horizontal rule', () => {
    expect(parseMarkdown('---\nJust a rule.\n')).toMatchObject({ fields: {}, body: '---\nJust a rule.\n' });
  });

  it('is rejected if it is code, unclosed, or unbounded', () => {
    expect(getRefusalCode('---js\n{ a: (globalThis.headerRan = true) }\n---\n')).toBe('header-language');
    expect(globalThis).not.toHaveProperty('headerRan');
    expect(getRefusalCode('---\ntools: Read\nBody')).toBe('header-unclosed');
    expect(getRefusalCode('---\na: &a [*a]\n---\n')).toBe('limit-exceeded');
    expect(getRefusalCode(`---\na: ${'x'.repeat(200_000)}\n---\n`)).toBe('limit-exceeded');
  });

  it("is parsed line by line, with no unescaping, in ZCode's style", () => {
    const text = '---\nname: "a\\nb"\nlist:\n  - x\ndescription: >\n  one\n  two\n---\n';
    expect(parseMarkdown(text, 'lines').fields).toEqual({ name: 'a\\nb', list: '', description: 'one two' });
  });
});

describe('for any text', () => {
  const pieces = [
    'a',
    'name',
    ': ',
    ':',
    ' ',
    '\n',
    '\t',
    '#',
    ' #',
    '"',
    "'",
    '[',
    ']',
    '{',
    '*',
    '&',
    '- ',
    '---',
    '|',
    '>',
    'true',
    'null',
    '1:30',
    '日本',
    '\u00a0',
    '\\',
  ];

  it('the fast path for plain fields matches the YAML parser, including locations', async () => {
    const starts = [
      'w',
      '',
      '<',
      '1.2.',
      '"',
      '>\n  ',
      '|-\n  a\n  ',
      '[a',
      '\n  [\n    a,',
      '\n  - a',
      '\n  k: v',
      'true',
    ];
    const ends = ['', '"', '\nb: c', ']', ', "b",\n  ]', '\n  - "b"', '\n  j: false\n\nb: c'];
    let taken = 0;
    await assertProperty(
      fc.property(
        fc.constantFrom(...starts),
        createTextArbitrary([...pieces.filter((piece) => piece !== '---'), ',', '\n  ', '?'], 4),
        fc.constantFrom(...ends),
        (start, value, end) => {
          const frontmatter = `\nkey: ${start}${value}${end}`;
          const fields = parsePlainFields(frontmatter, { file: 'a', line: 1, column: 1 });
          if (!fields) return;
          taken++;
          const diagnostic = [];
          // A comment disables the fast path.
          expect(fields).toEqual(
            readMarkdown(`---${frontmatter}\n# a comment\n---\n`, 'a', diagnostic).frontmatter.members,
          );
          expect(diagnostic).toEqual([]);
        },
      ),
      15_000,
    );
    expect(taken).toBeGreaterThan(500);
  });

  it('serialized frontmatter is equivalent in YAML 1.1', () =>
    assertProperty(
      fc.property(createTextArbitrary([...pieces, 'yes', 'No', 'off', 'y', 'e1'], 3), (value) => {
        expect(parse(serializeMarkdown({ on: value, key: value }, '').slice(4, -4), { version: '1.1' })).toEqual({
          on: value,
          key: value,
        });
      }),
      2000,
    ));

  it('serialized frontmatter round-trips with its body', () =>
    assertProperty(
      fc.property(
        fc.array(createTextArbitrary(pieces), { maxLength: 3 }),
        createTextArbitrary(pieces),
        (values, body) => {
          const fields = Object.fromEntries(
            values.map((value, index) => [`k${index}`, [value, { inner: value }, [value]][index]]),
          );
          expect(parseMarkdown(serializeMarkdown(fields, body))).toMatchObject({ fields, body, found: [] });
        },
      ),
      2000,
    ));

  it('a malformed description never drops the tool restriction', () =>
    assertProperty(
      fc.property(createTextArbitrary(pieces.filter((piece) => piece !== '---')), (description) => {
        expect(parseMarkdown(`---\ndescription: Use when: ${description}\ntools: Read\n---\n`).fields).toMatchObject({
          tools: 'Read',
        });
      }),
      2000,
    ));
});

it.each([' tools: Read', '\ttools: Read', 'tools\uff1aRead'])(
  'the mistyped field %j is not merged into the previous field',
  (line) => {
    expect(parseMarkdown(`---\ndescription: Reviews\n${line}\n---\n`)).toMatchObject({
      fields: { description: 'Reviews', tools: 'Read' },
      found: ['header-loose:3'],
    });
  },
);
