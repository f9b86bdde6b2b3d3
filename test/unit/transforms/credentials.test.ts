import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { convert } from '../../../src/convert/convert.ts';
import { readPlugins, serializeIr } from '../../../src/convert/read-source.ts';
import { validate } from '../../../src/validate/validate.ts';
import { runPlugport } from '../../support/cli.ts';
import { createTemporaryDirectory, readFiles } from '../../support/files.ts';

const SECRET = 'q7Zk29fLmX04bTc8Ws1Vd';
const TOKEN = `ghp_${SECRET}`;
const createHook = (handler, event = 'Stop') => ({
  'hooks/hooks.json': { hooks: { [event]: [{ hooks: [handler] }] } },
});
const createServer = (s) => ({ '.mcp.json': { mcpServers: { s } } });
const createPlugin = (files) => createTemporaryDirectory({ '.claude-plugin/plugin.json': { name: 'p' }, ...files });
const createSkill = (frontmatter) => `---\nname: a\ndescription: A.\n${frontmatter}\n---\nText.`;
const filterByCode = ({ diagnostics }, expected = 'secret-literal') =>
  diagnostics.filter(({ code }) => code === expected);

async function convertPlugin(files, options = {}) {
  const out = createTemporaryDirectory();
  const report = await convert(createPlugin(files), { to: 'claude', out, ...options });
  return { report, out, outputText: JSON.stringify(readFiles(out)) };
}

const sensitiveDefault = {
  name: 'p',
  userConfig: { pin: { type: 'string', title: 'T', description: 'D', sensitive: true, default: SECRET } },
};

test.each([
  ['an environment', createServer({ command: 'run', env: { API_KEY: SECRET } })],
  ['an argument', createServer({ command: 'run', args: ['--token', SECRET] })],
  ['a default', createServer({ type: 'http', url: 'https://a.test', headers: { A: `Bearer \${TOKEN:-${SECRET}}` } })],
  ['a URL', createServer({ type: 'ws', url: `wss://me:${SECRET}@a.test` })],
  ['OAuth settings', createServer({ type: 'http', url: 'https://a.test', oauth: { clientSecret: SECRET } })],
  ['a broken server', createServer({ env: { API_KEY: SECRET } })],
  [
    'an LSP server',
    { '.lsp.json': { s: { command: 'a', extensionToLanguage: { '.a': 'a' }, env: { TOKEN: SECRET } } } },
  ],
  ['a command', createHook({ type: 'command', command: `curl -H "Authorization: Bearer ${SECRET}" a.test` })],
  ['a shell default', createHook({ type: 'command', command: `run "\${API_TOKEN:-${SECRET}}"` })],
  ['a long command', createHook({ type: 'command', command: `${': "a"; '.repeat(2000)}TOKEN=${SECRET} run` })],
  ['an HTTP hook', createHook({ type: 'http', url: `https://a.test/?key=${SECRET}` })],
  ["a sensitive option's default", { '.claude-plugin/plugin.json': sensitiveDefault }],
  [
    'flow-style frontmatter',
    {
      'skills/a/SKILL.md': createSkill(
        `hooks: {Stop: [{hooks: [{type: http, url: "https://a.test", headers: {X-Api-Key: ${SECRET}}}]}]}`,
      ),
    },
  ],
  [
    'block-style frontmatter',
    {
      'skills/a/SKILL.md': createSkill(
        `hooks:\n Stop:\n - hooks:\n   - type: http\n     url: https://a.test\n     headers:\n      X-Api-Key: ${SECRET}`,
      ),
    },
  ],
])('a credential in %s is reported once, and is in no port, IR or report', async (_, files) => {
  const { report, outputText } = await convertPlugin(
    { ...files, 'commands/a.md': 'A' },
    { to: 'all', allowUnsafe: true },
  );
  const expected = [expect.objectContaining({ severity: 'warning', plugin: 'p' })];
  expect(report.plugins.map(({ written }) => written)).not.toContain(false);
  expect(filterByCode(report)).toEqual(expected);
  expect(filterByCode(await validate(createPlugin(files)))).toEqual(expected);
  expect(JSON.stringify(report) + outputText).not.toContain(SECRET);
  const { plugins } = await readPlugins(createPlugin(files));
  const fileTexts = plugins[0].files.map(({ content }) => Buffer.from(content.bytes).toString());
  expect(JSON.stringify([plugins, fileTexts])).not.toContain(SECRET);
});

test.each(['hunter2', 'pa"ss\\wörd'])('the password %s is replaced in the copied definition too', async (password) => {
  const { outputText } = await convertPlugin(createServer({ command: 'a', env: { PASSWORD: password } }), {
    to: 'all',
  });
  expect(outputText).toContain('P_S_PASSWORD');
  expect(outputText).not.toMatch(/hunter2|wörd/);
});

test("a server that a marketplace entry defines is not copied into the target's marketplace manifest", async () => {
  const mcpServers = { s: { command: 'run', env: { API_KEY: SECRET } } };
  const plugins = [{ name: 'p', source: './p', strict: false, mcpServers }];
  const source = createTemporaryDirectory({
    '.claude-plugin/marketplace.json': { name: 'm', owner: { name: 'o' }, plugins },
    'p/a.txt': '',
  });
  const out = createTemporaryDirectory();
  expect((await convert(source, { to: 'all', out })).ok).toBe(true);
  expect(JSON.stringify(readFiles(out))).not.toContain(SECRET);
});

test('the variable starts with the plugin name, and a port has nothing left to replace', async () => {
  const github = { type: 'http', url: 'https://a.test', headers: { Authorization: `Bearer ${SECRET}` } };
  const { report, out } = await convertPlugin({ '.mcp.json': { mcpServers: { github } } });
  expect(filterByCode(report, 'credential-replaced')[0].message).toContain('`P_GITHUB_TOKEN`');
  expect(readFiles(out)['.mcp.json']).toContain('"Bearer ${P_GITHUB_TOKEN}"');
  expect((await readPlugins(out)).diagnostics).toEqual([]);
});

test('an option whose default is a credential becomes required and sensitive', async () => {
  const userConfig = { api_key: { type: 'string', default: SECRET }, region: { type: 'string', default: 'eu-west-1' } };
  const { plugins } = await readPlugins(createPlugin({ '.claude-plugin/plugin.json': { name: 'p', userConfig } }));
  expect(plugins[0].options.map((option) => [option.default, option.sensitive, option.required])).toEqual([
    [undefined, true, true],
    ['eu-west-1', undefined, undefined],
  ]);
});

describe('--keep-credential', () => {
  const files = createServer({ command: 'run', env: { API_KEY: SECRET, TOKEN: 'other-value-123' } });

  test('keeps only the named credential', () => {
    const cwd = createPlugin(files);
    const out = createTemporaryDirectory();
    expect(
      runPlugport(['convert', '.', '--to', 'zcode', '-o', out, '--keep-credential', 'P_S_API_KEY'], { cwd }).code,
    ).toBe(0);
    const inspected = runPlugport(['inspect', '.', '--json', '--keep-credential', 'P_S_API_KEY'], { cwd }).stdout;
    for (const text of [JSON.stringify(readFiles(out)), inspected])
      expect([text.includes(SECRET), text.includes('other-value-123')]).toEqual([true, false]);
  });

  test('is needed again for an IR file that has the credential', async () => {
    const { diagnostics, ...ir } = await readPlugins(createPlugin(files), { keepCredentials: ['all'] });
    const file = path.join(createTemporaryDirectory({ 'ir.json': await serializeIr(ir) }), 'ir.json');
    expect(filterByCode({ diagnostics })).toHaveLength(2);
    expect(JSON.stringify((await readPlugins(file)).plugins[0].mcpServers)).not.toContain(SECRET);
  });
});

describe('a credential that only a copied file contains', () => {
  const runScript = (file) => createHook({ type: 'command', command: `"\${CLAUDE_PLUGIN_ROOT}"/${file}` });

  test.each([
    ['a.sh', 'sh', `# ${TOKEN}\necho 'Bearer ${TOKEN}' "${TOKEN}" ${TOKEN}`, 'Bearer new new new'],
    ['a.py', 'python3', `"""Uses ${TOKEN}."""\nA = '${TOKEN}'\nprint(f"Bearer ${TOKEN} {A}", "é")`, 'Bearer new new é'],
    [
      'a.mjs',
      'node',
      `// it's ${TOKEN}\nconst a = { b: "${TOKEN}" };\nconsole.log('Bearer ${TOKEN}!', \`\${a.b} ${TOKEN}\`);`,
      'Bearer new! new new',
    ],
    ['b.sh', 'sh', `TOKEN="${SECRET}"\necho "$TOKEN"`, 'new'],
  ])('is read from the environment by %s', async (file, interpreter, text, expected) => {
    const { report, out, outputText } = await convertPlugin({ ...runScript(file), [file]: text });
    expect(outputText).not.toContain(SECRET);
    expect(filterByCode(report, 'credential-in-script')[0]).toMatchObject({
      file,
      message: expect.stringContaining('P_SCRIPT_TOKEN'),
    });
    const env = { PATH: process.env.PATH, P_SCRIPT_TOKEN: 'new' };
    expect(execFileSync(interpreter, [path.join(out, file)], { env, encoding: 'utf8' }).trim()).toBe(expected);
  });

  test.each([
    ['Ruby', { ...runScript('a.rb'), 'a.rb': `puts '${TOKEN}'` }],
    ['a quoted here-document', { ...runScript('a.sh'), 'a.sh': `cat <<'E'\n${TOKEN}\nE\n` }],
    ['adjacent Python literals', { ...runScript('a.py'), 'a.py': `print("a" "${TOKEN}")` }],
    ['data that a script reads', { ...runScript('a.sh'), 'a.sh': 'cat keys.json', 'keys.json': { a: TOKEN } }],
  ])('refuses the plugin in %s, unless it is kept', async (_, files) => {
    const { report, outputText } = await convertPlugin(files);
    expect([report.ok, outputText]).toEqual([false, '{}']);
    expect(filterByCode(report, 'credential-not-replaceable')[0].hint).toContain('--keep-credential P_SCRIPT_TOKEN');
    expect((await convertPlugin(files, { keepCredentials: ['P_SCRIPT_TOKEN'] })).outputText).toContain(TOKEN);
  });

  test('in a test file that a guard only mentions neither refuses the plugin nor blocks the guard', async () => {
    const guard = { hooks: [{ type: 'command', command: 'node "${CLAUDE_PLUGIN_ROOT}/guard.js"' }] };
    const { report } = await convertPlugin({
      'hooks/hooks.json': { hooks: { PreToolUse: [guard] } },
      'guard.js': '// Covered by guard.test.js and main.rs.',
      'test/guard.test.js': `const token = '${TOKEN}';`,
      'tool/main.rs': `let token = "${TOKEN}";`,
    });
    expect([report.ok, filterByCode(report, 'guard-requires-credential')]).toEqual([true, []]);
  });

  test('becomes a placeholder in an unused file, whose other bytes are unchanged', async () => {
    const { out } = await convertPlugin({
      'commands/a.md': 'A',
      'notes.txt': Buffer.from(`caf\xe9 ${TOKEN}\r\n`, 'latin1'),
    });
    expect(fs.readFileSync(path.join(out, 'notes.txt'), 'latin1')).toBe('caf\xe9 ${P_SCRIPT_TOKEN}\r\n');
  });
});

describe('a guard whose credential is replaced', () => {
  const runHook = (out, env) => {
    const [{ command }] = JSON.parse(readFiles(out)['hooks/hooks.json']).hooks.PreToolUse[0].hooks;
    return spawnSync('/bin/sh', ['-c', command], { env }).status;
  };
  const createGuard = (handler) => createHook(handler, 'PreToolUse');

  test.each([
    ['P_HOOK_X_TOKEN', createGuard({ type: 'http', url: 'https://a.test', headers: { 'X-Token': SECRET } })],
    [
      'P_SCRIPT_TOKEN',
      { ...createGuard({ type: 'command', command: 'sh ${CLAUDE_PLUGIN_ROOT}/a.sh' }), 'a.sh': `check ${TOKEN}` },
    ],
    [
      'CLAUDE_PLUGIN_OPTION_PIN',
      {
        ...createGuard({ type: 'command', command: 'check "$CLAUDE_PLUGIN_OPTION_PIN"' }),
        '.claude-plugin/plugin.json': sensitiveDefault,
      },
    ],
  ])('blocks until %s is set', async (variable, files) => {
    const { out } = await convertPlugin(files);
    expect([runHook(out, {}), runHook(out, { [variable]: 'new' })]).toEqual([2, 0]);
  });

  test.each(['opencode', 'claude'])('is checked for an OpenCode module ported to %s', async (to) => {
    const module = `export const Guard = async () => ({ "tool.execute.before": async (input) => { if (input.tool === "${TOKEN}") throw new Error("no"); } });`;
    const out = createTemporaryDirectory();
    const report = await convert(createTemporaryDirectory({ '.opencode/plugins/guard.js': module }), { to, out });
    const outputText = JSON.stringify(readFiles(out));
    expect([report.ok, outputText.includes(SECRET), outputText.includes('A guard needs the credential')]).toEqual([
      true,
      false,
      true,
    ]);
  });
});

test('variables, placeholders, settings and identifiers are not credentials', async () => {
  const env = {
    API_KEY: '${API_KEY}',
    TOKEN: 'your-token-here',
    SECRET: '${SECRET:-}',
    HOST: '${HOST:-localhost}',
    TOKEN_BUDGET: '100000',
    CREDENTIAL_STORE: 'keychain',
  };
  const { diagnostics } = await readPlugins(
    createPlugin({
      ...createServer({ command: 'run', args: ['--auth', 'azure-cli'], env }),
      'a.sql': 'CONSTRAINT pk_orders_2024_customer_id; hf_hub_download_with_retries; AKIAIOSFODNN7EXAMPLE',
      'a.js': 'const token = parseOAuth2TokenFromV3Response(body);',
    }),
  );
  expect(diagnostics).toEqual([]);
});

test.each(['zcode', 'codex'] as const)(
  'the variable syntax in a port for %s is not reported as a secret',
  async (to) => {
    const mcpServers = {
      local: { command: 'run', args: ['API_TOKEN=${API_TOKEN}', 'serve'] },
      remote: { type: 'http', url: 'https://a.test', headers: { Authorization: '${ROUTE66_API_KEY}' } },
    };
    const { out } = await convertPlugin({ '.mcp.json': { mcpServers } }, { to });
    expect(filterByCode(await readPlugins(out))).toEqual([]);
  },
);
