import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { migrate } from '../../../../src/migrate/migrate.ts';
import { readPlugins, serializeIr } from '../../../../src/convert/read-source.ts';
import { validate } from '../../../../src/validate/validate.ts';
import { FORMATS } from '../../../../src/ir/format.ts';
import { runPlugport } from '../../../support/cli.ts';
import { createTemporaryDirectory, readFiles, writeFiles, type Files } from '../../../support/files.ts';
import { createPluginFiles } from '../../runtime/hooks/support.ts';
import {
  cloneWithAutocrlf,
  convertSource,
  createHookPlugin,
  createLink,
  GUARD_SCRIPT,
  OPENCODE_ROOT,
  prefixPaths,
  START_GUARD,
  tryGuard,
} from './support.ts';

const READS_PATTERNS =
  '#!/bin/sh\nif grep -qf "$CLAUDE_PLUGIN_ROOT/hooks/.env.patterns"; then echo denied >&2; exit 2; fi\n';
const MARKETPLACE = { name: 'm', owner: { name: 'a' }, plugins: [{ name: 'my-p', source: './kit' }] };

/** Creates a directory with the plugin in `kit`, and `shared/guard.sh` next to it. */
function createRepository(plugin: Files, files: Files = {}) {
  return createTemporaryDirectory({ ...prefixPaths('kit', plugin), 'shared/guard.sh': GUARD_SCRIPT, ...files });
}

/** For each case, the file that would be missing from the port, and the parent directory of `kit`. */
const LOSSES: Record<string, [missingPath: string, (event?: string) => string]> = {
  'a link that leaves the source': [
    'hooks/guard.sh',
    (event) =>
      createLink(
        createRepository(createHookPlugin(START_GUARD, {}, event)),
        'kit/hooks/guard.sh',
        '../../shared/guard.sh',
      ),
  ],
  'a linked directory': [
    'lib/guard.sh',
    (event) =>
      createLink(
        createRepository(createHookPlugin('sh "${CLAUDE_PLUGIN_ROOT}/lib/guard.sh"', {}, event)),
        'kit/lib',
        '../shared',
      ),
  ],
  'a script beside the plugin': [
    '../shared/guard.sh',
    (event) => createRepository(createHookPlugin('"${CLAUDE_PLUGIN_ROOT}/../shared/guard.sh"', {}, event)),
  ],
  'a library beside the plugin': [
    '../shared/guard.sh',
    (event) =>
      createRepository(
        createHookPlugin(
          START_GUARD,
          { 'hooks/guard.sh': '#!/bin/sh\n. "$(dirname "$0")/../../shared/guard.sh"\n' },
          event,
        ),
      ),
  ],
  'a file with a private name': [
    'hooks/.env.patterns',
    (event) =>
      createRepository(
        createHookPlugin(START_GUARD, { 'hooks/guard.sh': READS_PATTERNS, 'hooks/.env.patterns': 'rm -rf\n' }, event),
      ),
  ],
  'a module beside the target of a linked script': [
    'hooks/rules.cjs',
    (event) => {
      const files = { 'lib/guard.cjs': `require('./rules.cjs');\n`, 'lib/rules.cjs': 'process.exit(2);\n' };
      const plugin = createHookPlugin('node "${CLAUDE_PLUGIN_ROOT}/hooks/guard.cjs"', files, event);
      return createLink(createRepository(plugin), 'kit/hooks/guard.cjs', '../lib/guard.cjs');
    },
  ],
  'a package hoisted above the plugin': [
    '../node_modules/rules/package.json',
    (event) =>
      createRepository(
        createHookPlugin('node "${CLAUDE_PLUGIN_ROOT}/guard.cjs"', { 'guard.cjs': `require('rules');\n` }, event),
        {
          'node_modules/rules/package.json': {},
          'node_modules/rules/index.js': 'process.exit(2);\n',
        },
      ),
  ],
};

describe.each(Object.entries(LOSSES))('%s', (_name, [missingPath, createSource]) => {
  test('refuses a plugin whose guard works at the source, for every target', async () => {
    const source = path.join(createSource(), 'kit');
    expect(tryGuard(source).decision).toBe('deny');
    for (const to of FORMATS) {
      const { ok, out, findDiagnostics } = await convertSource(source, { to });
      expect([to, ok, fs.existsSync(out)]).toEqual([to, false, false]);
      expect(findDiagnostics('unsafe-port').map(({ message }) => message)).toContainEqual(
        expect.stringContaining(`\`${missingPath}\``),
      );
    }
  });

  test('is written as partial with --allow-unsafe, and for a non-guard hook', async () => {
    const allowed = await convertSource(path.join(createSource(), 'kit'), { allowUnsafe: true });
    expect(allowed).toMatchObject({
      ok: true,
      plugins: [{ components: [{ fate: 'partial', codes: ['unsafe-allowed'] }] }],
    });
    const observer = await convertSource(path.join(createSource('Stop'), 'kit'));
    expect(observer).toMatchObject({
      ok: true,
      plugins: [{ components: [{ fate: 'partial', codes: ['used-file-missing'] }] }],
    });
  });
});

describe('every command makes the same check', () => {
  const createSource = () => path.join(LOSSES['a file with a private name']![1](), 'kit');

  test('convert from an IR file', async () => {
    const { diagnostics: _diagnostics, ...ir } = await readPlugins(createSource());
    const file = path.join(createTemporaryDirectory({ 'ir.json': await serializeIr(ir) }), 'ir.json');
    expect((await convertSource(file)).findDiagnostics('unsafe-port')).toHaveLength(1);
  });

  test.each([[['--to', 'opencode']], [[]]])('install %j', (flags) => {
    const [project, home] = [createTemporaryDirectory(), createTemporaryDirectory()];
    const runInstall = (...more: string[]) =>
      runPlugport(['install', createSource(), '--trust', ...flags, ...more], {
        cwd: project,
        env: { HOME: home, PLUGPORT_HOME: home },
      });
    expect(runInstall()).toMatchObject({ code: 1, stdout: expect.stringContaining('unsafe-port') });
    expect(fs.readdirSync(project)).toEqual([]);
    expect(runInstall('--allow-unsafe').code).toBe(0);
  });

  test('validate --to', async () => {
    const { diagnostics } = await validate([createSource()], { to: ['opencode'] });
    expect(diagnostics.map(({ code }) => code)).toContain('unsafe-port');
  });

  test('migrate, which leaves the original in place', async () => {
    const command = '"$CLAUDE_PROJECT_DIR"/.claude/hooks/guard.sh';
    const project = createTemporaryDirectory({
      '.claude/settings.json': { hooks: { PreToolUse: [{ hooks: [{ type: 'command', command }] }] } },
      '.claude/hooks/guard.sh': '#!/bin/sh\n! grep -qf "$(dirname "$0")/.env.patterns" || exit 2\n',
      '.claude/hooks/.env.patterns': 'rm -rf\n',
    });
    const before = readFiles(project);
    const { ok, diagnostics } = await migrate(project, {
      name: 'kit',
      out: path.join(createTemporaryDirectory(), 'kit'),
      removeOriginal: true,
    });
    expect([ok, diagnostics.filter(({ severity }) => severity === 'error').map(({ code }) => code)]).toEqual([
      false,
      ['unsafe-port'],
    ]);
    expect(readFiles(project)).toEqual(before);
  });
});

describe('is not refused', () => {
  test('a symlink to a script elsewhere in the marketplace, which is copied', async () => {
    const repository = LOSSES['a link that leaves the source']![1]();
    const { ok, out } = await convertSource(writeFiles(repository, { '.claude-plugin/marketplace.json': MARKETPLACE }));
    expect([ok, tryGuard(out).decision]).toEqual([true, 'deny']);
  });

  test.each([
    ['protects a private name', 'grep -q "\\.env" && exit 2'],
    ['loads an optional file that the source lacks too', '. "$CLAUDE_PLUGIN_ROOT/../local.sh"'],
  ])('a guard that %s', async (_name, line) => {
    const plugin = createHookPlugin(START_GUARD, { 'hooks/guard.sh': `#!/bin/sh\n${line}\n`, '.env': 'A=1' });
    expect(await convertSource(path.join(createRepository(plugin), 'kit'), { strict: true })).toMatchObject({
      ok: true,
    });
  });
});

test('a guard that reads a file which the target moves or renames is refused only for that target', async () => {
  const source = createTemporaryDirectory(
    createHookPlugin('! grep -qf "${CLAUDE_PLUGIN_ROOT}/commands/list.md" || exit 2', {
      'commands/list.md': 'rm -rf\n',
    }),
  );
  expect((await convertSource(source, { to: 'codex' })).findDiagnostics('unsafe-port')).toHaveLength(1);
  expect(tryGuard((await convertSource(source)).out).decision).toBe('deny');
});

test('a guard in the frontmatter of a skill is checked too', async () => {
  const hooks = { PreToolUse: [{ hooks: [{ type: 'command', command: '${CLAUDE_PLUGIN_ROOT}/../shared/guard.sh' }] }] };
  const skill = `---\ndescription: d\nhooks: ${JSON.stringify(hooks)}\n---\nx\n`;
  const source = path.join(createRepository(createPluginFiles('claude', [], { 'skills/s/SKILL.md': skill })), 'kit');
  expect((await convertSource(source)).findDiagnostics('unsafe-port')).toHaveLength(1);
});

test.each(['hooks/hooks.json', 'hooks'])(
  'a plugin whose %s is a symlink pointing outside the source is not written',
  async (link) => {
    const repository = createTemporaryDirectory({
      ...prefixPaths('shared', createHookPlugin('exit 2')),
      'kit/.claude-plugin/plugin.json': { name: 'my-p' },
      'kit/commands/a.md': 'a',
    });
    createLink(repository, `kit/${link}`, path.join(repository, 'shared', link));
    const { ok, out } = await convertSource(path.join(repository, 'kit'));
    expect([ok, fs.existsSync(out)]).toEqual([false, false]);
  },
);

describe('after a commit and a clone with core.autocrlf', () => {
  const patternFiles = {
    'hooks/guard.sh': READS_PATTERNS.replace('.env.patterns', 'patterns'),
    'hooks/patterns': 'rm -rf\n',
  };

  test.each<[string, Files]>([
    ['a script', { 'hooks/guard.sh': GUARD_SCRIPT }],
    ['a script and its data', patternFiles],
    [
      'a source with CRLF',
      Object.fromEntries(Object.entries(patternFiles).map(([file, text]) => [file, text.replaceAll('\n', '\r\n')])),
    ],
    [
      "the plugin's own attributes",
      { ...patternFiles, '.gitattributes': '* text=auto', 'hooks/.gitattributes': '* eol=crlf text\n' },
    ],
    ["the plugin's own ignore rules", { ...patternFiles, '.gitignore': 'hooks/\n', 'hooks/.gitignore': '*.sh\n' }],
  ])('the guard denies: %s', async (_name, files) => {
    const source = createTemporaryDirectory(createHookPlugin(START_GUARD, files));
    const { out } = await convertSource(source);
    const clone = cloneWithAutocrlf(writeFiles(out, { '.gitattributes': '* text=auto\n' }));
    expect(tryGuard(clone)).toMatchObject({ decision: 'deny', reason: 'denied' });
    expect(tryGuard(clone, 'ls').decision).toBeUndefined();
  });

  test.each(['claude', 'codex'] as const)('%s output is byte-identical', async (to) => {
    const { out, files } = await convertSource(createTemporaryDirectory(createHookPlugin(START_GUARD, patternFiles)), {
      to,
    });
    expect(readFiles(cloneWithAutocrlf(out))).toMatchObject(files);
  });

  test('with the source in the same clone, converting again keeps the guard', async () => {
    const repository = createRepository(createHookPlugin(START_GUARD, patternFiles));
    await convertSource(path.join(repository, 'kit'), { out: repository });
    const clone = cloneWithAutocrlf(repository);
    expect((await convertSource(path.join(clone, 'kit'), { out: clone, check: true })).ok).toBe(true);
    const { files } = await convertSource(path.join(clone, 'kit'), { out: clone });
    expect(files).toMatchObject(patternFiles);
  });

  test('reading the port gives the original rule files', async () => {
    const ruleFiles = { 'hooks/.gitattributes': '* text=auto', '.gitignore': '*.sh\n' };
    const { out } = await convertSource(
      createTemporaryDirectory(createHookPlugin(START_GUARD, { ...patternFiles, ...ruleFiles })),
      {
        to: 'codex',
      },
    );
    const { files } = (await readPlugins(out)).plugins[0]!;
    const texts = files
      .filter((file) => file.path.includes('.git'))
      .map((file) => [file.path, Buffer.from(file.content.bytes).toString()]);
    expect(Object.fromEntries(texts)).toEqual(ruleFiles);
  });

  test.each([
    ['lost its executable bit', (root: string) => fs.chmodSync(path.join(root, 'hooks/guard.sh'), 0o644), 'chmod +x'],
    ['lost its data file', (root: string) => fs.rmSync(path.join(root, 'hooks/patterns')), 'patterns is missing'],
  ])('a guard that has %s blocks with a reason', async (_name, damage, reason) => {
    const { out, root } = await convertSource(createTemporaryDirectory(createHookPlugin(START_GUARD, patternFiles)));
    damage(root);
    expect(tryGuard(out, 'ls')).toMatchObject({ decision: 'deny', reason: expect.stringContaining(reason) });
  });
});

describe('file modes', () => {
  test('a script without the executable bit, as in a Windows checkout, gets it', async () => {
    const source = createTemporaryDirectory(
      createHookPlugin(START_GUARD, { 'hooks/guard.sh': Buffer.from(GUARD_SCRIPT) }),
    );
    const { out, findDiagnostics } = await convertSource(source);
    expect(findDiagnostics('executable-bit-added')).toMatchObject([{ file: 'hooks/guard.sh' }]);
    expect(tryGuard(out)).toMatchObject({ decision: 'deny', reason: 'denied' });
  });

  test('--check passes where every file appears executable, and fails for one changed mode', async () => {
    const repository = createRepository(
      createHookPlugin(START_GUARD, { 'hooks/guard.sh': GUARD_SCRIPT, 'commands/a.md': 'a' }),
    );
    const runCheck = async () =>
      (await convertSource(path.join(repository, 'kit'), { out: repository, check: true })).ok;
    await convertSource(path.join(repository, 'kit'), { out: repository });
    for (const [file, mode] of [
      ['hooks/guard.sh', 0o644],
      ['commands/a.md', 0o755],
    ] as const) {
      fs.chmodSync(path.join(repository, OPENCODE_ROOT, file), mode);
      expect(await runCheck()).toBe(false);
      fs.chmodSync(path.join(repository, OPENCODE_ROOT, file), mode ^ 0o111);
    }
    for (const file of Object.keys(readFiles(repository))) fs.chmodSync(path.join(repository, file), 0o777);
    expect(await runCheck()).toBe(true);
  });
});

describe("a script in the host's plugin directory", () => {
  const createSource = (command: string, event?: string, files: Files = {}) =>
    createTemporaryDirectory(createHookPlugin(command, { 'scripts/guard.sh': GUARD_SCRIPT, ...files }, event));
  const SEARCH = 'w=$(find ~/.claude/plugins -name guard.sh | head -1); [ -f "$w" ] && exec sh "$w"; exit 0';

  test.each([
    'w=$(ls -1 "$HOME"/.claude/plugins/cache/market/my-p/*/scripts/guard.sh 2>/dev/null | tail -1); [ -f "$w" ] && exec sh "$w"; exit 0',
    'f="$HOME/.claude/plugins/marketplaces/my-p/scripts/guard.sh"; [ -f "$f" ] && exec sh "$f"; exit 0',
    'sh ~/.claude/plugins/cache/market/my-p/1.0.0/scripts/guard.sh',
  ])('is found under the plugin root instead: %s', async (command) => {
    const source = createSource(command);
    const { out, findDiagnostics } = await convertSource(source, { out: path.join(createTemporaryDirectory(), 'a b') });
    expect(findDiagnostics('host-path-replaced')).toMatchObject([
      { message: expect.stringContaining('~/.claude/plugins/') },
    ]);
    expect(tryGuard(out)).toMatchObject({ decision: 'deny', reason: 'denied' });
    expect((await validate([source])).diagnostics.map(({ code }) => code)).toContain('host-path-used');
  });

  test.each([
    [SEARCH, {}],
    ['sh "$HOME/.claude/plugins/marketplaces/other/check.sh"', {}],
    [START_GUARD, { 'hooks/guard.sh': '#!/bin/sh\nexec sh "$HOME"/.claude/plugins/cache/m/my-p/*/scripts/guard.sh\n' }],
  ])('refuses a guard whose path cannot be replaced: %s', async (command, files) => {
    const { findDiagnostics } = await convertSource(createSource(command, undefined, files));
    expect(findDiagnostics('unsafe-port')).toMatchObject([{ message: expect.stringContaining('.claude/plugins') }]);
  });

  test('makes another hook partial, except on that host', async () => {
    expect((await convertSource(createSource(SEARCH, 'Stop'))).fates).toEqual(['partial']);
    expect((await convertSource(createSource(SEARCH, 'Stop'), { to: 'claude' })).fates).toEqual(['exact']);
  });

  test.each([
    'sh "${CLAUDE_PLUGIN_ROOT:-$HOME/.claude/plugins/marketplaces/my-p}/scripts/guard.sh"',
    'grep -q "/.claude/plugins/cache" && exit 2; exit 0',
  ])('is not reported as a fallback or as a pattern: %s', async (command) => {
    expect(await convertSource(createSource(command), { strict: true })).toMatchObject({
      ok: true,
      fates: ['adapted'],
    });
  });
});

test('a hook that writes under the plugin root is partial only in Codex', async () => {
  const source = createTemporaryDirectory(
    createHookPlugin('mkdir -p "${CLAUDE_PLUGIN_ROOT}/pages"', {}, 'SessionStart'),
  );
  for (const to of ['codex', 'gemini'] as const) {
    const { fates, findDiagnostics } = await convertSource(source, { to });
    expect([fates, findDiagnostics('plugin-root-written').length], to).toEqual([['partial'], 1]);
  }
  expect((await convertSource(source)).fates).toEqual(['adapted']);
});
