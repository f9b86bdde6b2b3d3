import path from 'node:path';
import type { SessionCall } from '../../formats/driver.ts';
import { HOSTS } from '../../formats/registry.ts';
import { formatToolName } from '../../formats/tool-names.ts';
import { mapStrings } from '../../runtime/json-strings.ts';
import { getListedName, type HostPlugin } from '../host-plugin.ts';
import { findCalledComponent } from '../scenarios/scenario.ts';
import type { CallStep } from '../scenarios/schema.ts';

/** The absolute paths of one run. */
export interface RunDirectories {
  root: string;
  home: string;
  projectDir: string;
  pluginRoot: string;
  pluginData: string;
}

const DEFAULT_SUBAGENT_PROMPT = 'Do the task.';

function interpolateDirectories(text: string, directories: RunDirectories): string {
  return text.replace(
    /\$\{(projectDir|pluginRoot|pluginData)\}/g,
    (_, name: keyof RunDirectories) => directories[name],
  );
}

/** `step` with the names and paths of one host. `undefined` if the port omits the component that it calls. */
export function resolveCall(step: CallStep, plugin: HostPlugin, directories: RunDirectories): SessionCall | undefined {
  const { source, format, installation } = plugin;
  const resolvePath = (file: string): string =>
    path.resolve(
      directories.projectDir,
      interpolateDirectories(file, directories).replace(/^~(?=\/)/, () => directories.home),
    );
  switch (step.tool) {
    case 'shell':
      return { type: 'shell', command: interpolateDirectories(step.input.command, directories) };
    case 'read':
      return { type: 'read', path: resolvePath(step.input.path) };
    case 'write':
      return { type: 'write', ...step.input, path: resolvePath(step.input.path) };
    case 'edit':
      return { type: 'edit', ...step.input, path: resolvePath(step.input.path) };
    case 'skill': {
      const name = getListedName(plugin, findCalledComponent(source, step));
      return name === undefined ? undefined : { type: 'skill', name, arguments: step.input.arguments ?? '' };
    }
    case 'agent': {
      const name = getListedName(plugin, findCalledComponent(source, step));
      const isOmitted = name === undefined && step.input?.name !== undefined;
      return isOmitted ? undefined : { type: 'agent', name, prompt: step.input?.prompt ?? DEFAULT_SUBAGENT_PROMPT };
    }
    case 'mcp': {
      const { server, tool, arguments: args = {} } = step.input;
      const input = mapStrings(args, (text) => interpolateDirectories(text, directories)) as typeof args;
      const listedServer = getListedName(
        plugin,
        source.mcpServers.find(({ name }) => name === server),
      );
      // A server that is listed under its own name has no plugin in the names of its tools.
      const owner = listedServer === server ? undefined : installation.plugins[0].name;
      const name = formatToolName({ type: 'mcp', plugin: owner, server, tool }, HOSTS[format].dialect);
      return listedServer === undefined || name === undefined ? undefined : { type: 'plugin-tool', name, input };
    }
    case 'custom': {
      const name = getListedName(
        plugin,
        source.tools.find((tool) => tool.name === step.input.name),
      );
      return name === undefined ? undefined : { type: 'plugin-tool', name, input: step.input.arguments ?? {} };
    }
    default:
      return { type: 'builtin', id: step.tool, input: step.input ?? {} };
  }
}
