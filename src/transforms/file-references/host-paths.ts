// Paths into the directory where a host installs plugins, such as ~/.claude/plugins/cache.
import { getBaseName } from '../../files/paths.ts';
import { createLiteral, getRawText } from '../../ir/segments.ts';
import type { Plugin, Template } from '../../ir/types.ts';
import { ROOT_ANCHOR, stripComments } from './parse-references.ts';

const HOST_PATH =
  /(?:\.(claude|codebuddy|codex|zcode|gemini|qwen)(?:\/cli)?|CLAUDE_CONFIG_DIR)\}?"?\/(?:plugins|extensions)\b(?!\/data\b)[^\s"'`;&|)]*/g;
const SCRIPT_NAME = /[\w.-]+\.(?:(?:ba|z)?sh|[cm]?[jt]s|py|rb|pl)\b/g;
const FROM_HOME = /("?)(?:~|\$HOME|\$\{HOME\})("?)\/(\.\w+\/plugins\/(?:cache|marketplaces)\/[^\s"'`;&|)]+)/g;

export interface HostPath {
  path: string;
  /** The format name of the host that owns the directory. */
  host: string;
}

/**
 * The first path by which `source` looks for a script in a host's plugin directory. Text that also uses the plugin
 * root has such a path only as a fallback.
 */
export function findHostPath(source: string, plugin: Plugin, { isCommand = false } = {}): HostPath | undefined {
  if (source.search(HOST_PATH) < 0) return undefined;
  const text = stripComments(source);
  if (ROOT_ANCHOR.test(text)) return undefined;
  const scriptNames = new Set(isCommand ? text.match(SCRIPT_NAME) : []);
  const namesOwnScript = plugin.files.some(({ path }) => scriptNames.has(getBaseName(path)));
  const match = text
    .matchAll(HOST_PATH)
    .find(([path]) => namesOwnScript || path.split('/').includes(plugin.name) || path.search(SCRIPT_NAME) >= 0);
  return match && { path: match[0], host: match[1] ?? 'claude' };
}

/** Splits `path` into the plugin's install directory and one of the plugin's files, if it is such a path. */
function splitInstalledPath(
  path: string,
  { name, root, files }: Plugin,
): [directory: string, file: string] | undefined {
  const segments = path.split('/');
  // cache/MARKETPLACE/PLUGIN/VERSION, or the plugin's directory in the clone at marketplaces/MARKETPLACE.
  const directoryLength = segments[2] === 'cache' ? 6 : 4 + (root ? root.split('/').length : 0);
  const directory = segments.slice(0, directoryLength).join('/');
  const file = segments.slice(directoryLength).join('/');
  const isOwnDirectory = directory.split('/').includes(name) || (root !== '' && directory.endsWith(`/${root}`));
  return isOwnDirectory && files.some((candidate) => candidate.path === file) ? [directory, file] : undefined;
}

/** `command` with the plugin root in place of each path to the plugin's own install. Undefined if it has none. */
export function replaceHostPaths(command: Template, plugin: Plugin): { command: Template; path: string } | undefined {
  const text = getRawText(command);
  if (
    !command.every(({ type }) => type === 'text' || type === 'env') ||
    !findHostPath(text, plugin, { isCommand: true })
  )
    return undefined;
  const replaced: Template = [];
  let offset = 0;
  let path: string | undefined;
  for (const { 0: matched, 1: opening = '', 2: closing = '', 3: hostPath = '', index } of text.matchAll(FROM_HOME)) {
    const [directory, file] = splitInstalledPath(hostPath, plugin) ?? [];
    if (!directory) continue;
    replaced.push(
      ...createLiteral(text.slice(offset, index) + opening),
      { type: 'variable', name: 'pluginRoot', spelling: '${CLAUDE_PLUGIN_ROOT}' },
      ...createLiteral(`${closing}/${file}`),
    );
    offset = index + matched.length;
    path ??= `~/${directory}`;
  }
  return path === undefined ? undefined : { command: [...replaced, ...createLiteral(text.slice(offset))], path };
}
