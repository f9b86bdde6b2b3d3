import { readFile } from 'node:fs/promises';
import path from 'node:path';
import type { Plugin } from 'esbuild';
import type { HostDefinition } from '../src/formats/host.ts';
import { FORMATS } from '../src/ir/format.ts';

type HostMember = keyof HostDefinition;

/** The members that a program needs to run hooks and expand prompts. */
const RUNTIME_MEMBERS: HostMember[] = ['dialect', 'protocol', 'hookCodec'];

/** The members that each embedded program uses in addition to `RUNTIME_MEMBERS`. */
const EXTRA_MEMBERS: Record<string, HostMember[]> = {
  link: [
    'projectDetector',
    'restrictsServer',
    'installedState',
    'project',
    'rootManifest',
    'capabilities',
    'polyfills',
    'knownKeys',
    'modelToolNames',
    'loadsSkillsOf',
  ],
  'opencode-bridge': ['loadsSkillsOf'],
  'module-hooks': ['capabilities'],
  'module-process': ['capabilities'],
};

const DEFINITION_FILE = /src.formats.[\w-]+.host\.ts$/;
const DEFINITION = /(?<=: HostDefinition = \{\n).*?(?=^\};)/ms;
const RELATIVE_IMPORT = /(?<= from ')(?=\.)/g;
/** One property of a definition, as Prettier formats it. */
const PROPERTY = /^ {2}(\w+).*\n(?: {2}[ \]})].*\n)*/gm;

/** Returns an esbuild plugin that removes members from every host definition, with the modules that only they use. */
export function filterHostMembers(isKept: (member: string) => boolean): Plugin {
  return {
    name: 'filter-host-members',
    setup(bundler) {
      // A narrow filter matters: each match is a round trip from esbuild's process to this one.
      bundler.onResolve({ filter: /^pure:/ }, ({ path: specifier, resolveDir }) => ({
        path: path.join(resolveDir, specifier.slice('pure:'.length)),
        sideEffects: false,
      }));
      bundler.onLoad({ filter: DEFINITION_FILE }, async ({ path: file }) => {
        const source = (await readFile(file, 'utf8')).replace(RELATIVE_IMPORT, 'pure:');
        if (!DEFINITION.test(source)) throw new Error(`${file} has no HostDefinition that is an object literal.`);
        const contents = source.replace(DEFINITION, (properties) =>
          properties.replace(PROPERTY, (property, member: string) => (isKept(member) ? property : '')),
        );
        return { loader: 'ts', contents };
      });
    },
  };
}

/** Returns the esbuild plugin that keeps only the members that the embedded program `name` uses. */
export function selectEmbeddedMembers(name: string): Plugin {
  const members: string[] = [...RUNTIME_MEMBERS, ...(EXTRA_MEMBERS[name] ?? [])];
  return filterHostMembers((member) => members.includes(member));
}

/** Replaces the registry with one that exports only `HOSTS`, and evaluates each definition at its first use. */
export const withLazyHosts: Plugin = {
  name: 'with-lazy-hosts',
  setup(bundler) {
    bundler.onLoad({ filter: /src.formats.registry\.ts$/ }, () => {
      const getters = FORMATS.map(
        (format) =>
          `get '${format}'() { return (hosts['${format}'] ??= Object.values(require('./${format}/host.ts'))[0]); }`,
      );
      return { contents: `const hosts = {}; export const HOSTS = { ${getters.join(', ')} };` };
    });
  },
};
