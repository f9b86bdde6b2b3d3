// The exit code and JSON output of each command. The commands of one transcript share a project and a HOME.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { runPlugport } from '../support/cli.ts';
import { getCaseInput, REPO, createTemporaryDirectory } from '../support/files.ts';
import { formatGoldenJson } from './golden-text.ts';

const INPUTS = {
  plugin: path.join(REPO, 'fixtures/plugins/claude'),
  marketplace: getCaseInput('two-plugins-same-names'),
  defective: getCaseInput('validate-dead-hooks'),
  standalone: getCaseInput('migrate-standalone-config'),
};

const TRANSCRIPTS = {
  convert: [
    'convert plugin --to opencode -o out',
    'convert plugin --to opencode -o out --check',
    'convert plugin --to codex --dry-run',
    'convert marketplace --to codebuddy -o ports',
    'convert missing --to claude',
  ],
  validate: ['validate defective', 'validate marketplace --to opencode,codex', 'validate defective --format sarif'],
  migrate: ['migrate standalone --name team -o team --marketplace', 'migrate standalone --name team --remove-original'],
  install: [
    'marketplace add marketplace --name fruit',
    'marketplace list fruit',
    'install apple@fruit',
    'install apple@fruit --trust',
    'install plugin --to opencode --trust',
    'disable apple',
    'list',
    'update',
    'uninstall apple',
  ],
  link: ['link opencode plugin marketplace --disable apple'],
  try: ['try command plugin trip Brest Cork', 'try hook plugin PreToolUse --tool Bash --input {"command":"scuttling"}'],
};

test.each(Object.entries(TRANSCRIPTS))('%s', async (name, commandLines) => {
  const root = createTemporaryDirectory({ 'home/.profile': '', 'project/.git/HEAD': '' });
  const cwd = path.join(root, 'project');
  for (const [directory, source] of Object.entries(INPUTS))
    fs.cpSync(source, path.join(cwd, directory), { recursive: true });
  const env = { HOME: path.join(root, 'home'), PLUGPORT_HOME: '', XDG_CONFIG_HOME: '' };
  const transcript = commandLines.map((line) => {
    const isText = line.startsWith('marketplace add');
    const args = [...line.split(' '), ...(isText || line.includes('--format') ? [] : ['--json'])];
    const { code, stdout, stderr } = runPlugport(args, { cwd, env });
    if (isText) return `$ plugport ${line}\n${stdout}[exit ${code}]\n`;
    expect(stdout, stderr).not.toBe('');
    const result = JSON.parse(stdout);
    // docs/rules.md lists the rules, and an installed copy has a random suffix.
    delete result.runs?.[0].tool.driver.rules;
    const text = formatGoldenJson(result, root).replace(/(packages\/[\w-]+)-\w{6}\//g, '$1/');
    return `$ plugport ${args.join(' ')}\n${text}[exit ${code}]\n`;
  });
  await expect(transcript.join('\n')).toMatchFileSnapshot(`expected/commands/${name}.txt`);
});
