// Installs the package as its users do, outside the checkout. Only the install from git builds it.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import fg from 'fast-glob';
import { publint } from 'publint';
import { Node, Project, SyntaxKind } from 'ts-morph';
import { beforeAll, expect, it } from 'vitest';
import manifest from '../../package.json' with { type: 'json' };
import { getCaseInput, REPO, createTemporaryDirectory } from '../support/files.ts';
import { listDeadLinks } from './links.ts';

// `npm run` exports the checkout's configuration and programs, which a user does not have.
const env = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^npm_(?!config_)|local_prefix/.test(name))),
  PATH: process.env.PATH!.replace(/[^:]*node_modules\/\.bin:/g, ''),
  npm_config_prefer_offline: 'true',
  npm_config_audit: 'false',
};
const runProgram = (cwd: string, program: string, ...args: string[]) =>
  execFileSync(program, args, { cwd, env, encoding: 'utf8', stdio: ['ignore', 'pipe', 'pipe'] });

const PLUGIN = getCaseInput('guard-blocks-edit');
const CONSUMER = `
import { convert, readPlugins, validate, type Fate } from 'plugport';
import { createRuntime } from 'plugport/runtime';

const source = process.argv[2] ?? '';
const { plugins } = await convert(source, { to: 'codex', out: 'port' });
const fate: Fate | undefined = plugins[0]?.components[0]?.fate;
async function loadPlugin() {
  await using runtime = await createRuntime({ plugins: [source], store: false });
  const required: string[] = (await runtime.mcpTools()).flatMap(({ inputSchema }) => inputSchema.required ?? []);
  return { runtime, loadedCount: runtime.hooks.length + required.length };
}
const { runtime, loadedCount } = await loadPlugin();
// @ts-expect-error The declarations must reject a wrong type.
const name: number = (await readPlugins(source)).plugins[0]?.name;
console.log(name, fate, loadedCount, runtime.hooks.length, (await validate([source])).ok);
`;

let prefix: string, installedPackage: string, tarball: string;

beforeAll(() => {
  // Creates a repository from the working tree, so that uncommitted changes are tested.
  const repository = createTemporaryDirectory();
  const runGit = (...args: string[]) => runProgram(repository, 'git', `--work-tree=${REPO}`, ...args);
  runProgram(repository, 'git', 'init', '-q');
  runGit('add', '--all');
  runGit('-c', 'user.name=test', '-c', 'user.email=test@example.com', 'commit', '-qm', 'Release');
  const gitUrl = `git+${pathToFileURL(repository).href}`;

  prefix = createTemporaryDirectory();
  runProgram(prefix, 'npm', 'install', '--global', '--allow-git=all', '--prefix', prefix, gitUrl);
  installedPackage = path.join(prefix, 'lib/node_modules/plugport');
  // npm has packed the clone to install it, so packing the installation gives the same files without another build.
  runProgram(prefix, 'npm', 'pack', '--ignore-scripts', installedPackage);
  tarball = path.join(prefix, `plugport-${manifest.version}.tgz`);
});

it('installs globally from a git URL, with the dependencies that are loaded lazily', () => {
  const source = path.join(REPO, 'fixtures/plugins/opencode');
  const args = ['convert', source, '--to', 'claude', '--allow-unsafe'];
  expect(runProgram(createTemporaryDirectory(), path.join(prefix, 'bin/plugport'), ...args)).toContain('written to');
  expect(fs.readdirSync(installedPackage)).toEqual(expect.arrayContaining(['LICENSE', 'CHANGELOG.md']));
});

it('runs with npx, without an installation', () => {
  const args = ['--yes', `file:${tarball}`, 'convert', PLUGIN, '--to', 'opencode'];
  expect(runProgram(createTemporaryDirectory(), 'npx', ...args)).toContain('written to .opencode');
});

it('installs from the tarball, with the command and both typed entry points', () => {
  const project = createTemporaryDirectory({ 'package.json': { type: 'module' }, 'use.ts': CONSUMER });
  runProgram(project, 'npm', 'install', tarball, `@types/node@${manifest.devDependencies['@types/node']}`);
  expect(runProgram(project, 'npx', 'plugport', 'convert', PLUGIN, '--to', 'opencode')).toContain('written to');
  const compiler = path.join(REPO, 'node_modules/.bin/tsc');
  runProgram(project, compiler, '--strict', '--module', 'nodenext', '--target', 'esnext', '--types', 'node', 'use.ts');
  expect(runProgram(project, process.execPath, 'use.js', PLUGIN)).toBe('keep-out adapted 1 0 true\n');
});

it('passes publint', async () => {
  const pack = { tarball: new Uint8Array(fs.readFileSync(tarball)).buffer };
  expect((await publint({ pack, level: 'warning' })).messages).toEqual([]);
});

it('contains every file that its pages link to', () => {
  expect(listDeadLinks(installedPackage, fg.sync(['*.md', 'docs/**/*.md'], { cwd: installedPackage }))).toEqual([]);
});

it('exports every type that a signature of the runtime names', () => {
  const entry = new Project({ compilerOptions: { types: [] } }).addSourceFileAtPath(
    path.join(installedPackage, 'dist/types/runtime.d.ts'),
  );
  const exported = new Set<Node>([...entry.getExportedDeclarations().values()].flat());
  // The properties of an interface include those that it inherits.
  const signatures = [...exported].flatMap((declaration) =>
    Node.isInterfaceDeclaration(declaration)
      ? declaration
          .getType()
          .getProperties()
          .flatMap((property) => property.getDeclarations())
      : [declaration],
  );
  const isOwn = (node: Node) => node.getSourceFile().getFilePath().includes('/dist/types/');
  const missing = signatures
    .filter(isOwn)
    .flatMap((signature) => signature.getDescendantsOfKind(SyntaxKind.TypeReference))
    .flatMap((reference) => {
      const symbol = reference.getTypeName().getSymbol();
      return (symbol?.getAliasedSymbol() ?? symbol)?.getDeclarations() ?? [];
    })
    .filter((type) => Node.isInterfaceDeclaration(type) || Node.isTypeAliasDeclaration(type))
    .filter((type) => isOwn(type) && !exported.has(type))
    .map((type) => `${type.getName()} in ${type.getSourceFile().getBaseName()}`);
  expect(exported.size).toBeGreaterThan(20);
  expect([...new Set(missing)]).toEqual([]);
});
