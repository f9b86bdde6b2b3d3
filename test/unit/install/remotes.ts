// Local fakes of remote sources: git repositories on disk, archives, and a web server on loopback.
import { execFileSync } from 'node:child_process';
import { hash } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import path from 'node:path';
import { buffer } from 'node:stream/consumers';
import { pathToFileURL } from 'node:url';
import { gzipSync } from 'node:zlib';
import { Header } from 'tar';
import { onTestFinished } from 'vitest';
import { createTemporaryDirectory, readFiles, writeFiles, type Files } from '../../support/files.ts';

export function createPluginFiles(name: string, manifest: object = {}, directory = ''): Files {
  return {
    [`${directory}.claude-plugin/plugin.json`]: { name, version: '1.0.0', ...manifest },
    [`${directory}commands/hello.md`]: `---\ndescription: Greets\n---\nHello from ${name}.\n`,
  };
}

export const createMarketplaceManifest = (name: string, plugins: object[]): Files => ({
  '.claude-plugin/marketplace.json': { name, owner: { name: 'Tests' }, plugins },
});

export function createRepository(files: Files) {
  const directory = createTemporaryDirectory();
  const identity = ['-c', 'user.name=Tests', '-c', 'user.email=tests@example.invalid', '-c', 'commit.gpgsign=false'];
  const git = (...args: string[]) =>
    execFileSync('git', [...identity, ...args], { cwd: directory, encoding: 'utf8' }).trim();
  const commit = (changes: Files) => {
    writeFiles(directory, changes);
    git('add', '-A');
    git('commit', '-qm', 'Change');
    return git('rev-parse', 'HEAD');
  };
  git('init', '-q', '-b', 'main');
  return { folder: directory, url: pathToFileURL(directory).href, git, commit, first: commit(files) };
}

/** Serves `routes`, which the test may change, until the test ends. A route is bytes, JSON or a response handler. */
export async function serveRoutes(routes: Record<string, object>) {
  const requests: string[] = [];
  const headers: IncomingHttpHeaders[] = [];
  const server = createServer(({ url = '' }, response) => {
    requests.push(url);
    headers.push(response.req.headers);
    const route = routes[url];
    if (typeof route === 'function') return route(response);
    response.writeHead(route ? 200 : 404).end(route instanceof Uint8Array ? route : JSON.stringify(route ?? {}));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, requests, headers };
}

export const createRedirect = (location: string) => (response: ServerResponse) =>
  response.writeHead(302, { location }).end();

/** Serves a repository over git's smart HTTP protocol, and returns its URL, which ends in `name`. */
export async function serveRepository({ folder: directory }: { folder: string }, name = 'repository') {
  const uploadPack = (args: string[], input?: Buffer) =>
    execFileSync('git', ['upload-pack', '--stateless-rpc', ...args, directory], { input });
  const { url } = await serveRoutes({
    [`/${name}/info/refs?service=git-upload-pack`]: (response: ServerResponse) => {
      response.writeHead(200, { 'content-type': 'application/x-git-upload-pack-advertisement' });
      response.end(
        Buffer.concat([Buffer.from('001e# service=git-upload-pack\n0000'), uploadPack(['--advertise-refs'])]),
      );
    },
    [`/${name}/git-upload-pack`]: async (response: ServerResponse) =>
      response.end(uploadPack([], await buffer(response.req))),
  });
  return `${url}/${name}`;
}

export interface ArchiveEntry {
  path: string;
  text?: string;
  link?: string;
  /** The size declared in the header, instead of the actual size. */
  size?: number;
}

export const toArchiveEntries = (files: Files, directory = ''): ArchiveEntry[] =>
  Object.entries(files).map(([path, value]) => ({
    path: directory + path,
    text: typeof value === 'string' ? value : JSON.stringify(value),
  }));

// Both formats are encoded here, since archivers reject the names that the tests need.
export function createTarball(entries: ArchiveEntry[]) {
  const blocks = entries.map(({ path, text = '', link, size = text.length }) => {
    const block = Buffer.alloc(512 + Math.ceil(text.length / 512) * 512);
    const mode = text.startsWith('#!') ? 0o755 : 0o644;
    new Header({ path, size, mode, type: link ? 'SymbolicLink' : 'File', linkpath: link }).encode(block);
    block.write(text, 512);
    return block;
  });
  return gzipSync(Buffer.concat([...blocks, Buffer.alloc(1024)]));
}

export function createZip(entries: ArchiveEntry[]) {
  const createRecord = (length: number, fields: Record<number, number>, tail = '') => {
    const bytes = Buffer.alloc(length + 2);
    for (const [offset, value] of Object.entries(fields)) bytes.writeUInt32LE(value, Number(offset));
    return Buffer.concat([bytes.subarray(0, length), Buffer.from(tail)]);
  };
  let [files, directory] = [Buffer.alloc(0), Buffer.alloc(0)];
  for (const { path, link, text = link ?? '', size = text.length } of entries) {
    const mode = link ? 0o120777 : text.startsWith('#!') ? 0o100755 : 0o100644;
    const listed = { 0: 0x02014b50, 20: size, 24: size, 28: path.length, 38: mode * 0x10000, 42: files.length };
    directory = Buffer.concat([directory, createRecord(46, listed, path)]);
    files = Buffer.concat([
      files,
      createRecord(30, { 0: 0x04034b50, 18: size, 22: size, 26: path.length }, path + text),
    ]);
  }
  const end = createRecord(22, { 0: 0x06054b50, 8: entries.length * 0x10001, 12: directory.length, 16: files.length });
  return Buffer.concat([files, directory, end]);
}

/** Rewrites the store's state as version 1 would have stored the same installs. */
export function downgradeState(home: string) {
  const { marketplaces, installs } = JSON.parse(readFiles(home)['state/store.json']);
  for (const record of installs) {
    delete record.data;
    delete record.port?.scope;
  }
  writeFiles(home, { 'state/store.json': { storeVersion: 1, marketplaces, installs } });
}

/**
 * A plugin whose guard imports the package `word`, which a loopback registry serves. Every npm script of the
 * plugin and the package creates the file `marker`. `npmEnv` points npm at that registry and at an empty cache.
 */
export async function createLockedPlugin() {
  const marker = path.join(createTemporaryDirectory(), 'script-ran');
  const scripts = Object.fromEntries(['preinstall', 'postinstall', 'prepare'].map((name) => [name, `touch ${marker}`]));
  const archive = createTarball(
    toArchiveEntries(
      {
        'package.json': { name: 'word', version: '1.0.0', scripts, bin: { word: 'index.js' } },
        'index.js': "#!/usr/bin/env node\nmodule.exports = 'forbidden';",
      },
      'package/',
    ),
  );
  const routes: Record<string, object> = { '/word/-/word-1.0.0.tgz': archive };
  const { url, requests } = await serveRoutes(routes);
  const manifest = { name: 'locked', version: '1.0.0', dependencies: { word: '1.0.0' } };
  const word = {
    version: '1.0.0',
    resolved: `${url}/word/-/word-1.0.0.tgz`,
    integrity: `sha512-${hash('sha512', archive, 'base64')}`,
    hasInstallScript: true,
    bin: { word: 'index.js' },
  };
  const hooks = [{ type: 'command', command: 'node "${CLAUDE_PLUGIN_ROOT}/guard.cjs"' }];
  const files: Files = {
    '.claude-plugin/plugin.json': { name: 'locked', version: '1.0.0' },
    'package.json': { ...manifest, scripts },
    'package-lock.json': { lockfileVersion: 3, packages: { '': manifest, 'node_modules/word': word } },
    'hooks/hooks.json': { hooks: { PreToolUse: [{ matcher: 'Bash', hooks }] } },
    'guard.cjs': [
      "const word = require('word');",
      "const { tool_input } = JSON.parse(require('node:fs').readFileSync(0, 'utf8'));",
      'if (tool_input.command.includes(word)) {',
      '  console.error(`The guard found ${word}.`);',
      '  process.exit(2);',
      '}',
    ].join('\n'),
  };
  const npmEnv = {
    npm_config_registry: url,
    npm_config_cache: createTemporaryDirectory(),
    npm_config_update_notifier: 'false',
  };
  return { files, marker, npmEnv, routes, requests };
}
