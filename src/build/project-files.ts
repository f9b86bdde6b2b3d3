// Plans the edits that `init` makes to a repository's own files. Each is the new text of one file.
import packageManifest from '../../package.json' with { type: 'json' };
import { BUILD_DIRECTORY } from '../files/generated-files.ts';
import { joinPath } from '../files/paths.ts';
import type { SourceTree } from '../files/tree.ts';
import { HOSTS } from '../formats/registry.ts';
import { isObject } from '../ir/json.ts';
import type { Format } from '../ir/types.ts';
import { setJsonValue } from '../syntax/edit-json.ts';
import { parseJson } from '../syntax/json.ts';
import type { TargetPlan } from './plan-target.ts';
import type { BuildSource } from './source.ts';

export interface FileEdit {
  path: string;
  text: string;
}

const WORKFLOW_FILE = '.github/workflows/plugport.yml';

/** The release is pinned, because another one generates other files. */
const WORKFLOW = `name: plugport
on: [push, pull_request]
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      # Replace OWNER with the account from which you install plugport, and keep the release that you build with.
      - uses: OWNER/plugport@v${packageManifest.version}
        with:
          build: true
`;

export function planWorkflow(tree: SourceTree): FileEdit[] {
  return tree.isFile(WORKFLOW_FILE) ? [] : [{ path: WORKFLOW_FILE, text: WORKFLOW }];
}

function appendMissingLines(tree: SourceTree, path: string, lines: readonly string[]): FileEdit[] {
  const text = tree.isFile(path) ? tree.readText(path) : '';
  const existingLines = new Set(text.split(/\r?\n/));
  const missingLines = ['# Written by `plugport build`', ...new Set(lines)].filter((line) => !existingLines.has(line));
  if (lines.every((line) => existingLines.has(line))) return [];
  const newline = text.includes('\r\n') ? '\r\n' : '\n';
  const separator = text === '' || text.endsWith('\n') ? '' : newline;
  return [{ path, text: text + separator + missingLines.map((line) => line + newline).join('') }];
}

/** Marks the manifests as generated for git, and exempts the generated directories from Prettier if it is in use. */
export function planGeneratedMarkers({ tree }: BuildSource, plans: readonly TargetPlan[]): FileEdit[] {
  const patterns = plans.flatMap(({ to, files }) => {
    const { manifest, marketplaceFiles: [marketplaceFile] = [] } = HOSTS[to].dialect.layout ?? {};
    const hasManifest = files.some(
      ({ path }) => `/${path}`.endsWith(`/${manifest}`) && !path.startsWith(`${BUILD_DIRECTORY}/`),
    );
    return [
      ...(hasManifest ? [`**/${manifest}`] : []),
      ...(files.some(({ path }) => path === marketplaceFile) ? [`/${marketplaceFile}`] : []),
    ];
  });
  const usesPrettier =
    tree.listEntries('').some(({ name }) => /^\.?prettier/.test(name)) ||
    (tree.isFile('package.json') && tree.readText('package.json').includes('"prettier"'));
  return [
    ...appendMissingLines(
      tree,
      '.gitattributes',
      patterns.map((pattern) => `${pattern} linguist-generated`),
    ),
    ...(usesPrettier ? appendMissingLines(tree, '.prettierignore', [`${BUILD_DIRECTORY}/`]) : []),
  ];
}

/** Makes the repository's own package manifest load the entry point of each target that installs a package. */
export async function planPackageEdits({ tree }: BuildSource, targets: readonly Format[]): Promise<FileEdit[]> {
  const edits: FileEdit[] = [];
  for (const to of targets) {
    const packager = await HOSTS[to].publishing?.loadPackager?.();
    if (!packager || !tree.isFile(packager.manifest)) continue;
    const original = tree.readText(packager.manifest);
    const { value } = parseJson(original, packager.manifest);
    const changes = isObject(value)
      ? packager.listManifestEdits(value, { tree, directory: joinPath(BUILD_DIRECTORY, to) })
      : [];
    const text = changes.reduce((current, [keys, member]) => setJsonValue(current, keys, member), original);
    if (text !== original) edits.push({ path: packager.manifest, text });
  }
  return edits;
}
