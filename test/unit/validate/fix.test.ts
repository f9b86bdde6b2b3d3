import fs from 'node:fs';
import path from 'node:path';
import { expect, it } from 'vitest';
import { validate } from '../../../src/validate/validate.ts';
import { createTemporaryDirectory, readFiles, type Files } from '../../support/files.ts';
import { createPlugin } from './claude-defects.ts';
import { createDescribedMarkdown } from './defect.ts';

const A = 'agents/a.md';
const H = 'hooks/hooks.json';
const STOP = '"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]';

it.each<[string, string, string, string, Files?]>([
  [
    'a colon',
    A,
    '\ufeff---\r\ndescription: Use when: "x"  \r\nmodel:  opus\r\n---\r\nä\r\n',
    '\ufeff---\r\ndescription: "Use when: \\"x\\""  \r\nmodel:  opus\r\n---\r\nä\r\n',
  ],
  [
    'two values',
    'commands/a.md',
    '---\ndescription: a: b\nargument-hint: [a] [b]\n---\n',
    '---\ndescription: "a: b"\nargument-hint: "[a] [b]"\n---\n',
  ],
  [
    'prose on many lines',
    A,
    '---\ndescription: Do: it\n<example>\nuser: hi\n</example>\ntools: Read\n---\n',
    '---\ndescription: "Do: it\\n<example>\\nuser: hi\\n</example>"\ntools: Read\n---\n',
  ],
  ['a blank line, and what it hid', A, '\n\n---\ndescription: a: b\n---\n', '---\ndescription: "a: b"\n---\n'],
  ['a wrapper', H, `{\r\n\t${STOP}\r\n}\r\n`, `{\r\n\t"hooks": {\r\n\t\t${STOP}\r\n\t}\r\n}\r\n`],
  ['a wrapper on one line', H, `{${STOP}}`, `{"hooks": {${STOP}}}`],
  [
    'paths',
    '.claude-plugin/plugin.json',
    '{"name":"p", "commands":["a.md","b.md"]}',
    '{"name":"p", "commands":["./a.md","./b.md"]}',
    { 'a.md': createDescribedMarkdown(), 'b.md': createDescribedMarkdown() },
  ],
])('fixes %s and changes no other byte', async (_title, file, before, after, more) => {
  const directory = createTemporaryDirectory(createPlugin({ ...more, [file]: before }));
  const others = readFiles(directory);
  const { diagnostics, fixed } = await validate(directory, { fix: true });
  expect(readFiles(directory)).toEqual({ ...others, [file]: after });
  expect([diagnostics, fixed.length > 0]).toEqual([[], true]);
  expect((await validate(directory, { fix: true })).fixed).toEqual([]);
});

it('makes the script of a hook that it wrapped executable', async () => {
  const hooks = `{${STOP.replace('true', '\\"${CLAUDE_PLUGIN_ROOT}/a.sh\\"')}}`;
  const directory = createTemporaryDirectory(createPlugin({ [H]: hooks, 'a.sh': '#!/bin/sh\r\necho a\r\n' }));
  const script = path.join(directory, 'a.sh');
  fs.chmodSync(script, 0o640);
  const { ok, fixed } = await validate(directory, { fix: true });
  expect([ok, fixed.map(({ code }) => code).sort()]).toEqual([
    true,
    ['hooks-wrapper', 'script-crlf', 'script-not-executable'],
  ]);
  expect([fs.statSync(script).mode & 0o777, fs.readFileSync(script, 'utf8')]).toEqual([0o750, '#!/bin/sh\necho a\n']);
});

it.each<[string, Files]>([
  ['a broken list', { [A]: createDescribedMarkdown('tools: [Read, Grep') }],
  ['a quote that is not closed', { [A]: '---\ndescription: "Do it\n---\n' }],
  ['a value that a comment follows', { [A]: '---\ndescription: a: b\n# model: opus\ntools: Read\n---\n' }],
  ['events beside other keys', { [H]: `{"description": "x", ${STOP}}` }],
  ['an ignored file', { [A]: '---\ndescription: a: b\n---\n', 'plugport.config.json': { ignore: ['agents'] } }],
])('leaves %s unchanged', async (_title, files) => {
  const directory = createTemporaryDirectory(createPlugin(files));
  const before = readFiles(directory);
  expect((await validate(directory, { fix: true })).fixed).toEqual([]);
  expect(readFiles(directory)).toEqual(before);
});

it('edits the target of two symlinks once, and keeps the symlinks', async () => {
  const directory = createTemporaryDirectory(
    createPlugin({ 'shared.txt': '---\ndescription: a: b\n---\n', 'commands/.keep': '' }),
  );
  const links = ['a', 'b'].map((name) => path.join(directory, `commands/${name}.md`));
  for (const link of links) fs.symlinkSync('../shared.txt', link);
  await validate(directory, { fix: true });
  expect(readFiles(directory)['shared.txt']).toBe('---\ndescription: "a: b"\n---\n');
  expect(links.map((link) => fs.lstatSync(link).isSymbolicLink())).toEqual([true, true]);
});

it('never quotes a mistyped tool restriction into the description', async () => {
  const directory = createTemporaryDirectory(createPlugin({ [A]: createDescribedMarkdown(' tools: Read') }));
  const before = readFiles(directory);
  expect(await validate(directory, { fix: true })).toMatchObject({ ok: false, fixed: [] });
  expect(readFiles(directory)).toEqual(before);
});
