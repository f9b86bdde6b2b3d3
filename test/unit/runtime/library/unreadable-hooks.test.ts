// A plugin whose hooks cannot be read is not converted, installed, linked or loaded.
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { convert } from '../../../../src/convert/convert.ts';
import { linkOpenCode } from '../../../../src/link/link.ts';
import { createRuntime } from '../../../../src/runtime.ts';
import { readLinkedDirectories } from '../../../../src/link/read-linked.ts';
import { runPlugport } from '../../../support/cli.ts';
import { createTemporaryDirectory, readFiles, type Files } from '../../../support/files.ts';
import { createDescribedMarkdown, createHooksConfig } from '../../validate/defect.ts';

const guard = createHooksConfig({ command: 'echo no >&2; exit 2' }, { matcher: 'Bash' });
const encodeWindows1252 = (value: object) =>
  Buffer.from(JSON.stringify({ description: 'Schützt', ...value }), 'latin1');
const createSource = (files: Files, manifest = {}) =>
  createTemporaryDirectory({
    '.claude-plugin/plugin.json': { name: 'p', ...manifest },
    'commands/a.md': createDescribedMarkdown(),
    ...files,
  });

function createLinkedSource(linkPath: string) {
  const [source, outside] = [createSource({}), createTemporaryDirectory({ 'hooks/hooks.json': guard })];
  fs.mkdirSync(path.dirname(path.join(source, linkPath)), { recursive: true });
  fs.symlinkSync(path.join(outside, linkPath), path.join(source, linkPath));
  return source;
}

async function loadCommandNames(source: string) {
  const runtime = await createRuntime({ plugins: [source], store: false, home: createTemporaryDirectory() });
  const names = runtime.commands.list().map(({ name }) => name);
  await runtime.close();
  return names;
}

const manyServers = Object.fromEntries(Array.from({ length: 1001 }, (_, index) => [`s${index}`, { command: 'x' }]));

describe.each<[string, () => string]>([
  ['a hooks file in Windows-1252', () => createSource({ 'hooks/hooks.json': encodeWindows1252(guard) })],
  ['a hooks file with invalid JSON', () => createSource({ 'hooks/hooks.json': '{"hooks": {' })],
  [
    'a second, declared hooks file',
    () => createSource({ 'hooks/hooks.json': guard, 'x.json': '{' }, { hooks: './x.json' }),
  ],
  ['a declared hooks file that is missing', () => createSource({}, { hooks: './x.json' })],
  ['a declared hooks path that is a directory', () => createSource({}, { hooks: './commands' })],
  ['a hooks file that links out of the source', () => createLinkedSource('hooks/hooks.json')],
  ['a hooks directory that links out of the source', () => createLinkedSource('hooks')],
  ['a limit that ends the read early', () => createSource({ '.mcp.json': manyServers, 'hooks/hooks.json': guard })],
])('a plugin with %s', (_title, create) => {
  test('is not converted', async () => {
    const out = createTemporaryDirectory();
    expect((await convert(create(), { to: 'all', out })).ok).toBe(false);
    expect(readFiles(out)).toEqual({});
  });

  test('is not installed', () => {
    const options = { env: { PLUGPORT_HOME: createTemporaryDirectory() }, cwd: createTemporaryDirectory() };
    const { code, stdout } = runPlugport(['install', create(), '--trust', '--json'], options);
    expect([code, JSON.parse(stdout).plugins]).toEqual([1, []]);
  });

  test('is not linked, and not loaded by an existing link', async () => {
    const source = create();
    expect(await linkOpenCode({ project: createTemporaryDirectory(), folders: [source] })).toMatchObject({
      linked: false,
    });
    expect((await readLinkedDirectories([source], undefined)).found).toEqual([]);
  });

  test('is not loaded by the runtime', async () => {
    expect(await loadCommandNames(create())).toEqual([]);
  });
});

test("a project's configuration is not loaded without its settings file", async () => {
  const project = createTemporaryDirectory({
    '.claude/settings.json': encodeWindows1252(guard),
    '.claude/commands/a.md': createDescribedMarkdown(),
  });
  expect(await loadCommandNames(project)).toEqual([]);
});

test('an unreadable command or server file affects only that component', async () => {
  const files = { 'commands/b.md': Buffer.from([0xfc]), '.mcp.json': '{', 'hooks/hooks.json': guard };
  expect(await loadCommandNames(createSource(files))).toEqual(['p:a']);
});
