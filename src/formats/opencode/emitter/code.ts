// Ports OpenCode's TypeScript components: plugin modules and custom tools.
import { componentUnsupported } from '../../../diagnostics/codes/porting.ts';
import { decodeContent, createTextFile } from '../../../ir/plan.ts';
import type { Format, PluginFile } from '../../../ir/types.ts';
import { getLoaderPath } from '../names.ts';
import { getRootDirectory } from './plugin-files.ts';
import { dropHook } from './hooks.ts';
import { HOST, type OpenCodePortContext } from './context.ts';

const AUTO_DISCOVERED_PATH = /^(?:plugins?\/(?:[^/]+|[^/]+\/index)|tools?\/[^/]+)\.[jt]s$/;
const HAS_DEFAULT = /\bexport\s+default\b|\bas\s+default\b|\bexport\s*\{[^{}]*\bdefault\b|\bmodule\.exports\s*=/;

/** Writes a file that OpenCode discovers and that re-exports everything from the plugin's file. */
function writeLoader(port: OpenCodePortContext, file: string, { path, content }: PluginFile): void {
  const from = JSON.stringify(`../${getRootDirectory(port)}${path}`);
  const names = ['*', ...(HAS_DEFAULT.test(decodeContent(content)) ? ['{ default }'] : [])];
  port.files.push(createTextFile(file, names.map((name) => `export ${name} from ${from};\n`).join('')));
}

export function portCode(port: OpenCodePortContext, isVerbatim: boolean): void {
  const { plugin, report, options, inPlace } = port;
  const files = new Map(plugin.files.map((file) => [file.path, file]));
  const getLoadableFile = (format: Format, path: string): PluginFile | undefined =>
    format === 'opencode' && (isVerbatim || !options.package) ? files.get(path) : undefined;
  const tools = new Set(plugin.tools);
  const loaded = new Set<string>();
  for (const unit of [...plugin.modules, ...tools]) {
    const source = getLoadableFile(unit.format, unit.path);
    if (!source) {
      const component = options.package ? 'a package with more than one module' : `the module \`${unit.path}\``;
      const alternative = options.package ? 'Convert it without --package.' : 'Rewrite it as hooks.';
      report.markDropped(unit, componentUnsupported(unit.place, { component, host: HOST, alternative }));
      continue;
    }
    report.markPorted(unit, 'exact', tools.has(unit) ? unit.name : undefined);
    if (isVerbatim || loaded.has(unit.path) || (inPlace && AUTO_DISCOVERED_PATH.test(unit.path))) continue;
    loaded.add(unit.path);
    writeLoader(port, getLoaderPath(plugin.name, { ...unit, kind: tools.has(unit) ? 'tool' : 'module' }), source);
  }
  for (const hook of plugin.hooks) {
    if (hook.handler.type !== 'module') continue;
    if (getLoadableFile(hook.protocol, hook.handler.path)) report.markPorted(hook, 'exact');
    else dropHook(port, hook, `The module with this ${hook.event} hook cannot be loaded.`);
  }
}
