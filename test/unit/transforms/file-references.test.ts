import { expect, test } from 'vitest';
import { listEntryPoints } from '../../../src/transforms/file-references/entry-points.ts';
import { createFileIndex, traceEntryPoint } from '../../../src/transforms/file-references/trace.ts';
import type { Files } from '../../support/files.ts';
import { readTestPlugin } from '../runtime/hooks/support.ts';
import { createHookPlugin } from '../emitters/integrity/support.ts';

const CANDIDATES: Files = Object.fromEntries(
  ['hooks/rules.txt', 'hooks/my rules.txt', 'data/rules.txt', 'data/a.rule', 'lib/util.js']
    .concat('lib/__init__.py', 'lib/util.py', 'hooks/sibling.py', 'hooks/start')
    .map((file) => [file, '']),
);

function traceCommand(command: string, files: Files = {}) {
  const plugin = readTestPlugin('claude', createHookPlugin(command, { ...CANDIDATES, ...files }));
  return traceEntryPoint(listEntryPoints(plugin)[0]!, createFileIndex(plugin.files, ['.env', 'hooks/.env']));
}

function traceScript(extension: string, text: string) {
  const script = `hooks/guard.${extension}`;
  const trace = traceCommand(`"\${CLAUDE_PLUGIN_ROOT}/${script}"`, { [script]: text });
  return { ...trace, usedFiles: [...trace.files].filter((file) => file !== script) };
}

test.each([
  ['sh', 'grep -f "$CLAUDE_PLUGIN_ROOT/hooks/rules.txt"', 'hooks/rules.txt'],
  ['sh', 'grep -f "${CLAUDE_PLUGIN_ROOT:-.}"/data/rules.txt', 'data/rules.txt'],
  ['sh', 'grep -f "${CLAUDE_PLUGIN_ROOT}/hooks/my rules.txt"', 'hooks/my rules.txt'],
  ['sh', '. "$(dirname "$0")/.env"', 'hooks/.env'],
  ['sh', 'cat "${0%/*}/../data/rules.txt"', 'data/rules.txt'],
  ['sh', 'D="$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)"\r\nR="$(dirname "$D")"\r\ncat "$R/.env"', '.env'],
  ['sh', 'D=$(cd -- "$(dirname -- "$0")/.." >/dev/null 2>&1 && pwd -P)\ncat $D/data/rules.txt', 'data/rules.txt'],
  ['sh', 'cd "$(dirname "$0")"\ngrep -f rules.txt', 'hooks/rules.txt'],
  ['sh', 'for f in "$CLAUDE_PLUGIN_ROOT"/data/*.rule; do :; done', 'data/a.rule'],
  ['js', `require('../lib/util')`, 'lib/util.js'],
  ['mjs', `import { a } from '../lib/util.js';`, 'lib/util.js'],
  ['mjs', `readFileSync(new URL('./rules.txt', import.meta.url), 'utf8')`, 'hooks/rules.txt'],
  ['js', `readFileSync(path.join(\n  __dirname,\n  '..',\n  'data',\n  'rules.txt'\n), 'utf8')`, 'data/rules.txt'],
  ['js', 'readFileSync(`${__dirname}/.env`)', 'hooks/.env'],
  ['js', `readFileSync(__dirname + '/.env')`, 'hooks/.env'],
  ['js', `const base = process.env.CLAUDE_PLUGIN_ROOT || __dirname;\nread(join(base, '.env'))`, '.env'],
  ['mjs', `const here = dirname(fileURLToPath(import.meta.url));\nread(resolve(here, 'rules.txt'))`, 'hooks/rules.txt'],
  ['py', `(Path(__file__).resolve().parent.parent / "data" / "rules.txt").read_text()`, 'data/rules.txt'],
  ['py', `ROOT = Path(__file__).parents[1]\nopen(ROOT / '.env')`, '.env'],
  ['py', `open(os.path.join(os.path.dirname(os.path.abspath(__file__)), "rules.txt"), "r")`, 'hooks/rules.txt'],
  ['py', `import json, sibling`, 'hooks/sibling.py'],
  ['py', `from lib.util import check`, 'lib/__init__.py lib/util.py'],
  ['py', `sys.path.insert(0, str(Path(__file__).parent.parent / 'lib'))\nimport util`, 'lib/util.py'],
])('a .%s script with %j uses %s', (extension, text, expected) => {
  expect(traceScript(extension, text).usedFiles.join(' ')).toBe(expected);
});

test.each([
  ['sh', 'case $file in *.env|*/rules.txt) exit 2;; esac'],
  ['sh', '# reads $CLAUDE_PLUGIN_ROOT/.env\ncat "$CLAUDE_PROJECT_DIR/.env" | awk \'{print $0}\''],
  ['js', `const rules = load(__dirname);\nif (file === '.env' || file === path.join(cwd, '.env')) deny();`],
  ['js', `log(__dirname, '.env')`],
  ['py', `PROTECTED = [".env", "rules.txt"]\nprint(__file__)`],
])('a .%s script with %j uses no file of the plugin', (extension, text) => {
  expect(traceScript(extension, text).usedFiles).toEqual([]);
});

test.each([
  ['sh', 'LOG="$CLAUDE_PLUGIN_ROOT/state.txt"\necho x >> "$LOG"', 'state.txt'],
  ['sh', 'echo x > "$(dirname "$0")/state.txt"', 'hooks/state.txt'],
  ['cjs', `require('fs').mkdirSync(require('path').join(__dirname, '..', 'pages'), { recursive: true });`, 'pages'],
  ['py', `open(Path(__file__).parent / "state.txt", "a")`, 'hooks/state.txt'],
])('a .%s script with %j writes %s', (extension, text, expected) => {
  expect([...traceScript(extension, text).writtenPaths]).toEqual([expected]);
});

test.each([
  ['"${CLAUDE_PLUGIN_ROOT}/hooks/sibling.py" start', 'hooks/sibling.py hooks/start'],
  ['cd $CLAUDE_PLUGIN_ROOT && node lib/util.js', 'lib/util.js'],
  ['grep -f "${CLAUDE_PLUGIN_ROOT}"/hooks/my\\ rules.txt', 'hooks/my rules.txt'],
  ['node -e "run(process.env.CLAUDE_PLUGIN_ROOT)" lib/util.js', 'lib/util.js'],
  ['node lib/util.js', ''],
])('the command %s uses %j', (command, expected) => {
  expect([...traceCommand(command).files].join(' ')).toBe(expected);
});
