import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { convert, convertReadResult } from '../../../src/convert/convert.ts';
import { readSource } from '../../../src/convert/read-source.ts';
import { createTemporaryDirectory, readFiles, REPO, writeFiles } from '../../support/files.ts';

const TOKEN = `ghp_${'a1B2c3D4e5'.repeat(4).slice(0, 36)}`;
const createMarkdown = (body: string, fields = '') => `---\ndescription: Does it\n${fields}---\n${body}\n`;
const createServer = (url: string) => ({
  mcpServers: { api: { type: 'http', url, headers: { Authorization: `Bearer ${TOKEN}` } } },
});

/** Its plugins refer to each other, share names and servers, and include a refused plugin and an earlier port. */
async function createMarketplace() {
  const source = createTemporaryDirectory({
    'plugins/a/.claude-plugin/plugin.json': { name: 'a', dependencies: ['b'] },
    'plugins/a/.mcp.json': createServer('https://a.example/mcp'),
    'plugins/a/agents/review.md': createMarkdown('Review.', 'name: review\ntools: Read\n'),
    'plugins/a/commands/go.md': createMarkdown('Run /b:部署, /b:fork and /port:hidden. Ask the b:review agent.'),
    'plugins/a/docs/excluded.md': 'Excluded.',
    'plugins/b/.claude-plugin/plugin.json': { name: 'b', defaultEnabled: false },
    'plugins/b/.mcp.json': createServer('https://b.example/mcp'),
    'plugins/b/agents/review.md': createMarkdown('Review too.', 'name: review\n'),
    'plugins/b/commands/部署.md': createMarkdown('Deploy $ARGUMENTS.'),
    'plugins/b/commands/fork.md': createMarkdown('Fork.', 'context: fork\nagent: a:review\n'),
    'plugins/refused/.claude-plugin/plugin.json': { name: 'refused' },
    'plugins/refused/.mcp.json': createServer('https://refused.example/mcp'),
    'plugins/refused/commands/go.md': createMarkdown('Go.'),
    'plugins/refused/data.bin': `\0${TOKEN}`,
    'original/.claude-plugin/plugin.json': { name: 'port' },
    'original/commands/hidden.md': createMarkdown('Hidden.', 'user-invocable: false\n'),
  });
  await convert(path.join(source, 'original'), { to: 'codex', out: path.join(source, 'plugins/port') });
  fs.cpSync(path.join(REPO, 'fixtures/plugins/claude'), path.join(source, 'plugins/rich'), { recursive: true });
  const plugins = ['a', 'b', 'refused', 'port', 'rich'].map((name) => ({ name, source: `./plugins/${name}` }));
  writeFiles(source, { '.claude-plugin/marketplace.json': { name: 'market', owner: { name: 'Owner' }, plugins } });
  return source;
}

test('a marketplace that is held as outlines has the same ports and report as one that is held whole', async () => {
  const source = await createMarketplace();
  const convertWithLimit = async (maxWholePlugins: number) => {
    const out = createTemporaryDirectory();
    const readResult = await readSource(source, { limitsMemory: true, maxWholePlugins, exclude: ['excluded.md'] });
    const result = await convertReadResult(readResult, { to: 'all', out, allowUnsafe: true });
    return {
      outlines: readResult.plugins.flatMap(({ isOutline, entry }) => (isOutline ? entry!.name : [])),
      report: JSON.parse(JSON.stringify(result).replaceAll(path.basename(out), 'out')),
      files: readFiles(out),
    };
  };
  const whole = await convertWithLimit(Infinity);
  expect(whole.outlines).toEqual([]);
  expect(whole.report.plugins[2]).toMatchObject({ name: 'refused', refused: true });
  expect(whole.files['opencode/.opencode/commands/a/go.md']).toContain('/b/部署');
  expect(Object.values(whole.files).join()).not.toContain(TOKEN);
  expect(await convertWithLimit(0)).toEqual({ ...whole, outlines: ['a', 'b', 'refused', 'rich'] });
});

test('nothing is written if a plugin becomes invalid between its two reads', async () => {
  const [source, out] = [await createMarketplace(), createTemporaryDirectory()];
  const readResult = await readSource(source, { limitsMemory: true, maxWholePlugins: 0 });
  writeFiles(source, { 'plugins/b/commands/fork.md': '---\ndescription: Unclosed\n' });
  const { diagnostics } = await convertReadResult(readResult, { to: 'opencode', out });
  expect(diagnostics.at(-1)).toMatchObject({ code: 'header-unclosed', file: 'plugins/b/commands/fork.md' });
  expect(readFiles(out)).toEqual({});
});
