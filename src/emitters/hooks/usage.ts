// Detects the protocol features that a hook's text mentions. A match adds a warning or a safeguard; the absence of one
// never lets a hook run without the shim.
import { splitWords } from '../../formats/dialect.ts';
import { getRawText } from '../../ir/segments.ts';
import type { Handler, Hook, Plugin, TemplateSegment } from '../../ir/types.ts';
import { scanShell } from '../../syntax/shell/scanner.ts';
import { searchScripts, type ScriptSearch } from './script-search.ts';

const TRANSCRIPT_PATTERN = /transcript_?path/i;

/** A hook uses a feature if its command and scripts match every pattern of that feature. */
const FEATURE_PATTERNS = {
  block: [/(?<![\w.$>-])2(?![\w.>])|block/],
  deny: [/deny/],
  ask: [/["']ask\\?["']/],
  allow: [/["'](?:allow|approve)\\?["']/],
  halt: [/continue\W{0,3}[:=]\s*\W?false|\binterrupt\W{0,3}[:=]\s*\W?true/i],
  context: [/additional_?context/i],
  'system-message': [/systemMessage/],
  'rewrite-input': [/updatedInput/],
  'replace-output': [/updated(?:MCP)?ToolOutput/],
  'apply-edit': [/old_string/, /\.replace(?:All)?\(\s*[^\s"'`/]/],
  'environment-file': [/CLAUDE_ENV_FILE/],
  transcript: [TRANSCRIPT_PATTERN],
  'token-usage': [TRANSCRIPT_PATTERN, /(?:input|output)_tokens/],
  'tool-use-result': [TRANSCRIPT_PATTERN, /toolUseResult/],
  'structured-patch': [/structuredPatch|originalFile/],
  'subagent-call-count': [/totalToolUseCount/],
  'subagent-tokens': [/tool_?response/i, /totalTokens/],
} satisfies Record<string, RegExp[]>;

export type HookFeature = keyof typeof FEATURE_PATTERNS;

export interface HookUsage extends Pick<ScriptSearch, 'contains'> {
  /** Whether the hook's text mentions at least one of `features`. */
  uses: (...features: HookFeature[]) => boolean;
  /** The hook runs code that is not in the plugin, which may use any feature. */
  runsExternalCode: boolean;
}

const INTERPRETERS = splitWords('node bun deno python python3 sh bash zsh ruby perl exec env');
const UTILITIES =
  splitWords(`echo printf cat true false exit test [ [[ : cd date mkdir touch rm cp mv tee grep sed awk jq
  head tail wc cut tr sort read sleep git afplay say osascript notify-send`);
const PACKAGE_RUNNER_PATTERN = /\b(?:npx|bunx|uvx|pipx|dlx|docker)\b|\bpython3? -m\b|\0/;
const ROOT = 'PLUGIN_ROOT';

type HandlerSearch = Omit<HookUsage, 'uses'>;

/** A module does not use the hook protocol. Its runner does, and emits only these output fields for it. */
function searchModule(path: string, plugin: Plugin): HandlerSearch {
  const { contains } = searchScripts(path, plugin);
  const rewrites = contains(/\.(?:args|input)\b[\w.]{0,200}\s*\+?=[^=]/);
  const replaces = contains(/\.(?:output|result|content)\s*=[^=]/);
  const text = ['additionalContext', rewrites && 'updatedInput', replaces && 'updatedToolOutput'].join(' ');
  return {
    contains: (pattern) => (typeof pattern === 'string' ? text.includes(pattern) : pattern.test(text)),
    runsExternalCode: false,
  };
}

function searchHandler(handler: Handler, plugin: Plugin): HandlerSearch {
  if (handler.type === 'module') return searchModule(handler.path, plugin);
  if (handler.type !== 'shell' && handler.type !== 'exec') return { contains: () => false, runsExternalCode: true };
  const parts = handler.type === 'shell' ? [handler.command] : [handler.command, ...handler.args];
  // Variables are translated with the command, so their names do not indicate what the hook reads.
  const maskVariable = (segment: TemplateSegment): TemplateSegment =>
    segment.type === 'variable' ? { ...segment, spelling: `@${segment.name === 'pluginRoot' ? ROOT : ''}@` } : segment;
  const words = parts.map((part) => getRawText(part.map(maskVariable)));
  const script = handler.type === 'shell' ? scanShell(words.join('')) : { commands: [{ words }], isFullyParsed: true };
  const { contains, scriptCount } = searchScripts(words.join(' ').replaceAll(ROOT, ''), plugin);
  const isLocal = script.commands.every((command) => {
    const [program = 'true', ...rest] = command.words.filter((word) => !/^\w+=/.test(word));
    const runsPluginFile = (INTERPRETERS.includes(program) ? rest : [program]).some((word) => word.includes(ROOT));
    return UTILITIES.includes(program) || (runsPluginFile && scriptCount > 0);
  });
  return { contains, runsExternalCode: !script.isFullyParsed || !isLocal || contains(PACKAGE_RUNNER_PATTERN) };
}

const usageCache = new WeakMap<Plugin['files'], Map<Handler, HookUsage>>();

/** The result is cached by the plugin's files, which the adapted copies of a plugin for all targets share. */
export function detectHookUsage({ handler }: Hook, plugin: Plugin): HookUsage {
  const usages = usageCache.get(plugin.files) ?? new Map<Handler, HookUsage>();
  const usage = usages.get(handler) ?? createHookUsage(handler, plugin);
  usageCache.set(plugin.files, usages.set(handler, usage));
  return usage;
}

function createHookUsage(handler: Handler, plugin: Plugin): HookUsage {
  const search = searchHandler(handler, plugin);
  return { ...search, uses: (...features) => features.some((one) => FEATURE_PATTERNS[one].every(search.contains)) };
}
