// Starts the `.mcpb` bundles of a plugin that runs in place, from copies that are unpacked into the cache.
import fs from 'node:fs';
import path from 'node:path';
import type { Diagnostic } from '../diagnostics/diagnostic.ts';
import { unpackBundles, type BundleSource } from '../emitters/mcp-bundles.ts';
import { computeContentDigest } from '../files/content.ts';
import { computeDigest } from '../files/digest.ts';
import { mapValues } from '../ir/json.ts';
import type { Plugin, PluginFile, Template } from '../ir/types.ts';
import { getCacheDirectory, publishDirectory, runInTemporaryDirectory } from './cache.ts';

export interface MountedBundles {
  plugin: Plugin;
  /** The cache directories from which the servers start. */
  directories: string[];
  diagnostics: Diagnostic[];
}

function writeBundle(home: string, directory: string, files: readonly PluginFile[]): Promise<void> {
  return runInTemporaryDirectory(home, async (staged) => {
    for (const { path: file, content } of files) {
      fs.mkdirSync(path.dirname(path.join(staged, file)), { recursive: true });
      fs.writeFileSync(path.join(staged, file), content.bytes, { mode: content.mode });
    }
    publishDirectory(staged, directory);
  });
}

/** Returns `source` with a stdio server in place of each bundle. `home` is the store's directory. */
export async function mountBundles(source: Plugin, home: string, options: BundleSource): Promise<MountedBundles> {
  const directoryByArchive = new Map<PluginFile, string>();
  const getDirectory = (archive: PluginFile): string => {
    const directory =
      directoryByArchive.get(archive) ??
      getCacheDirectory(home, 'bundles', computeDigest(archive.path + computeContentDigest(archive.content)));
    directoryByArchive.set(archive, directory);
    return directory;
  };
  const directories: string[] = [];
  const { plugin, failures } = await unpackBundles(source, {
    ...options,
    isUnpacked: (archive) => fs.existsSync(getDirectory(archive)),
    async relocate(bundle, archive) {
      const directory = getDirectory(archive);
      if (!fs.existsSync(directory)) await writeBundle(home, directory, bundle.files);
      directories.push(directory);
      const replaceRoot = (template: Template): Template =>
        template.map((part) =>
          part.type === 'variable' && part.name === 'pluginRoot' ? { type: 'text', text: directory } : part,
        );
      const { command, args, env } = bundle.server.transport;
      const launch = { command: replaceRoot(command), args: args.map(replaceRoot), env: mapValues(env, replaceRoot) };
      return { ...bundle, files: [], server: { ...bundle.server, transport: { type: 'stdio', ...launch } } };
    },
  });
  return { plugin, directories, diagnostics: [...failures.values()].map((item) => ({ ...item, plugin: source.name })) };
}
