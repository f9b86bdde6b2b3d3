import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parseMatcher } from '../../../src/formats/matchers.ts';
import { HOSTS } from '../../../src/formats/registry.ts';
import { parsePrompt, parseShellTemplate } from '../../../src/syntax/parse-prompt.ts';
import { findMisparsedText, printPrompt } from '../../../src/formats/print-prompt.ts';
import { parseToolRule, formatToolRule, splitToolList } from '../../../src/formats/tool-names.ts';
import { FORMATS } from '../../../src/ir/format.ts';
import { createLiteral, getRawText } from '../../../src/ir/segments.ts';
import { assertProperty, createTextArbitrary } from '../../support/properties.ts';

const createContext = (format) => ({ dialect: HOSTS[format].dialect, syntax: HOSTS[format].dialect.syntax.command });
const parseText = (text, format = 'claude') => parsePrompt(text, createContext(format));
const convertPrompt = (text, from, to) =>
  printPrompt(parseText(text, from), { ...createContext(to), onUnsupported: ({ type }) => `<${type}>` });

describe('a prompt', () => {
  it.each([
    '$10K',
    '$100',
    '$1.50',
    '$1,000',
    "awk '{print $1}'",
    '${1}',
    '$@',
    'a:b:c',
    'wow!`x`',
    'me@a.md',
    '@types/node',
    '${HOME}',
  ])('keeps %s as text', (text) => expect(parseText(text)).toEqual(createLiteral(text)));

  it("indexes arguments by each host's rule", () => {
    expect(convertPrompt('$0 $ARGUMENTS[1] $ARGUMENTS', 'claude', 'codebuddy')).toBe('$1 $2 $ARGUMENTS');
    expect(convertPrompt('$1 $2', 'zcode', 'claude')).toBe('$ARGUMENTS[0] $ARGUMENTS[1]');
    expect(parseText('$1 $2', 'opencode').map((segment) => 'rest' in segment)).toEqual([false, false, true]);
  });

  it('parses escapes', () => {
    expect(parseText('\\$1 \\$ARGUMENTS')).toEqual(createLiteral('$1 $ARGUMENTS'));
    expect(convertPrompt('\\$1', 'claude', 'claude')).toBe('\\$1');
  });

  it('locates shell blocks, files and variables', () => {
    const text = 'A\n!`cat ${CLAUDE_PLUGIN_ROOT}/x` and @src/$0.\n```!\nls\n```';
    const prompt = parsePrompt(text, { ...createContext('claude'), place: { file: 'a', line: 4, column: 1 } });
    const match = prompt.flatMap((segment) =>
      segment.type === 'text' ? [] : `${segment.type} ${segment.place.line}:${segment.place.column}`,
    );
    expect(match).toEqual(['shell 5:1', 'file 5:36', 'shell 6:1']);
    expect(convertPrompt(text, 'claude', 'zcode')).toBe('A\n!`cat ${CLAUDE_PLUGIN_ROOT}/x` and <file>.\n```!\nls\n```');
  });

  it('reports literal text that another host would interpolate', () => {
    const { dialect, syntax } = createContext('codebuddy');
    expect(findMisparsedText(parseText('$10K in ${HOME} wow!`x`'), dialect, syntax)).toEqual([
      '$10',
      '${HOME}',
      '!`x`',
    ]);
  });

  it("finds the plugin root in each host's shell commands", () => {
    const getSegmentTypes = (text, format) =>
      parseShellTemplate(text, HOSTS[format].dialect, 'p').map(({ type }) => type);
    expect(getSegmentTypes('$CLAUDE_PLUGIN_ROOT/x $HOME', 'claude')).toEqual(['variable', 'text']);
    expect(getSegmentTypes('sh "${NEO_HOME:-$HOME/.neo}/plugins/p/x"', 'neo')).toEqual(['text', 'variable', 'text']);
  });
});

describe('for any text', () => {
  const pieces = [
    '$',
    '0',
    '1',
    '$ARGUMENTS',
    '[',
    ']',
    '${',
    '}',
    'CLAUDE_PLUGIN_ROOT',
    'user_config.k',
    ':-',
    '!`',
    '`',
    '```!\n',
    '\n```',
    ' ',
    '\n',
    '@',
    'a.md',
    '/',
    '.',
  ];

  it('parsing a prompt loses no character', () =>
    assertProperty(
      fc.property(createTextArbitrary(pieces), fc.constantFrom(...FORMATS), (text, format) => {
        fc.pre(!text.includes('\\'));
        expect(getRawText(parseText(text, format))).toBe(text);
      }),
      3000,
    ));

  it('text printed for Claude Code contains no argument placeholder', () =>
    assertProperty(
      fc.property(createTextArbitrary(['$', '0', '1', '$ARGUMENTS', '[', ']', ' ', 'a']), (text) => {
        fc.pre(!text.includes('\\'));
        expect(
          parseText(printPrompt(createLiteral(text), { ...createContext('claude'), onUnsupported: () => '' })),
        ).toEqual(createLiteral(text));
      }),
    ));

  it('a tool rule round-trips through printing', () =>
    assertProperty(
      fc.property(
        createTextArbitrary([
          'Bash',
          'Task',
          '(',
          ')',
          'git',
          ':*',
          ' *',
          ',',
          ' ',
          'mcp__',
          '__',
          'plugin_p_s',
          '${CLAUDE_PLUGIN_ROOT}',
        ]),
        (list) => {
          const parseRule = (text) => parseToolRule(text, HOSTS.claude.dialect, { plugin: 'p', servers: ['s'] });
          for (const rule of splitToolList(list).map(parseRule)) {
            if (rule.tool.type === 'mcp' && !/^[a-zA-Z]\w*[a-zA-Z]$/.test(rule.tool.server)) continue;
            expect(parseRule(formatToolRule(rule, HOSTS.claude.dialect))).toEqual(rule);
          }
        },
      ),
    ));

  it("a list of names is one matcher in every host's syntax", () =>
    assertProperty(
      fc.property(fc.uniqueArray(fc.stringMatching(/^[A-Za-z_]{1,8}$/), { minLength: 1, maxLength: 4 }), (names) => {
        expect(parseMatcher(names.join(', '), HOSTS.claude.dialect)).toEqual({ type: 'names', names });
        expect(parseMatcher(names.join('|'), HOSTS.zcode.dialect)).toEqual({ type: 'names', names });
        expect(parseMatcher(`^(${names.join('|')})$`, HOSTS.codebuddy.dialect)).toEqual({ type: 'names', names });
        expect(parseMatcher(names.join('|'), HOSTS.codebuddy.dialect).type).toBe('regex');
      }),
    ));
});
