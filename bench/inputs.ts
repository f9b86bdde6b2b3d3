import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { runProcess } from './measure.ts';

export const REPO = path.resolve(import.meta.dirname, '..');
export const CLI = path.join(REPO, 'dist/cli.cjs');

const work = fs.mkdtempSync(path.join(os.tmpdir(), 'plugport-bench-'));
process.on('exit', () => removeDirectories(work));

export const getTemporaryPath = (name: string): string => path.join(work, name);
export const removeDirectories = (...directories: string[]): void =>
  directories.forEach((directory) => fs.rmSync(directory, { recursive: true, force: true }));

export function getCorpusPath(directory: string): string {
  const copy = getTemporaryPath('corpus');
  if (!fs.existsSync(copy)) runProcess(process.execPath, [path.join(REPO, '../shared/corpus/materialize.mjs'), copy]);
  return path.join(copy, directory);
}

export const getCorpusPlugin = (): string =>
  getCorpusPath('claude/anthropics--claude-plugins-official/plugins/hookify');
export const getCorpusMarketplace = (): string => getCorpusPath('claude/wshobson--agents');
export const getCorpusProject = (): string => getCorpusPath('standalone/diet103--claude-code-infrastructure-showcase');

export const GUARD_REASON = 'guarded';

/** A marketplace whose plugins each have a command, an agent, a skill, a hook and a script, with 2 KB per prompt. */
export function generateMarketplace(size: number): string {
  const root = getTemporaryPath(`generated-${size}`);
  if (fs.existsSync(root)) return root;
  const writeFile = (file: string, content: string | object): void => {
    fs.mkdirSync(path.dirname(path.join(root, file)), { recursive: true });
    fs.writeFileSync(path.join(root, file), typeof content === 'string' ? content : JSON.stringify(content, null, 2));
  };
  const prose = 'Read the change, list what could go wrong, and say which test would show it.\n'.repeat(26);
  const names = Array.from({ length: size }, (_, index) => `plugin-${index}`);
  for (const name of names) {
    const hook = { type: 'command', command: 'sh "${CLAUDE_PLUGIN_ROOT}/hooks/guard.sh"' };
    const files = {
      '.claude-plugin/plugin.json': { name, version: '1.0.0', description: `The plugin ${name}.` },
      'commands/run.md': `---\ndescription: Runs ${name}\n---\nAsk ${name}:check-${name} about $ARGUMENTS.\n${prose}`,
      [`agents/check-${name}.md`]: `---\nname: check-${name}\ndescription: Checks\ntools: [Read, Grep]\n---\n${prose}`,
      [`skills/guide-${name}/SKILL.md`]: `---\nname: guide-${name}\ndescription: A guide\n---\n${prose}`,
      'hooks/hooks.json': { hooks: { PreToolUse: [{ matcher: 'Write', hooks: [hook] }] } },
      'hooks/guard.sh': `echo ${GUARD_REASON} >&2; exit 2\n`,
    };
    for (const [file, content] of Object.entries(files)) writeFile(`plugins/${name}/${file}`, content);
  }
  const plugins = names.map((name) => ({ name, source: `./plugins/${name}` }));
  writeFile('.claude-plugin/marketplace.json', { name: 'generated', owner: { name: 'plugport' }, plugins });
  return root;
}
