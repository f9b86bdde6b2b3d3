import path from 'node:path';
import { compareStrings, getParentPath } from '../files/paths.ts';
import type { SourceTree } from '../files/tree.ts';
import { LAYOUT_DIALECTS } from '../formats/registry.ts';

const MARKER_FILES = [
  ...new Set(LAYOUT_DIALECTS.flatMap(({ layout }) => [layout.manifest, ...layout.marketplaceFiles])),
].sort((a, b) => b.length - a.length);
/** Other programs use these file names too, so in subdirectories they count only beside components. */
const isAmbiguous = (marker: string): boolean => !marker.includes('/');
const COMPONENT_PATHS = [
  'skills',
  'commands',
  'agents',
  'hooks.json',
  'mcp.json',
  '.mcp.json',
  'output-styles',
  '.plugport',
];

export function hasMarker(tree: SourceTree): boolean {
  return MARKER_FILES.some((marker) => tree.isFile(marker));
}

/** Returns the absolute paths of the outermost subdirectories that have a plugin or marketplace manifest. */
export async function findNestedSources(tree: SourceTree, cwd: string): Promise<string[]> {
  const { default: glob } = await import('fast-glob');
  // Hosts keep their installed copies in these directories.
  const ignore = ['**/{node_modules,.git,.venv,.claude,.codebuddy,.codex,.zcode,.neo,.opencode,.plugport-backup}/**'];
  const files = glob.sync('**/{plugin,marketplace}.json', {
    cwd,
    dot: true,
    ignore,
    followSymbolicLinks: false,
    suppressErrors: true,
  });
  const roots = new Set(
    files.flatMap((file) => {
      const marker = MARKER_FILES.find((candidate) => file.endsWith(`/${candidate}`));
      const root = marker && file.slice(0, -marker.length - 1);
      return root && (!isAmbiguous(marker) || COMPONENT_PATHS.some((name) => tree.getKind(`${root}/${name}`)))
        ? root
        : [];
    }),
  );
  const isNested = (root: string): boolean =>
    root !== '' && (roots.has(getParentPath(root)) || isNested(getParentPath(root)));
  return [...roots]
    .filter((root) => !isNested(root))
    .sort(compareStrings)
    .map((root) => path.join(cwd, root));
}
