// Metadata about the OpenCode code in a port to another host. Paths are relative to the plugin root.
import { getFileStem } from '../../files/paths.ts';
import type { Json, Plugin, ToolPolicy, ToolRule, Format } from '../../ir/types.ts';

/** The host whose plugin API the IR's tools and modules are written for. */
export const CODE_FORMAT: Format = 'opencode';
export const CODE_VERSION = 1;
const CODE_DIRECTORY = 'plugport-code';
export const CODE_DESCRIPTOR = `${CODE_DIRECTORY}/code.json`;
export const TOOL_SERVER = `${CODE_DIRECTORY}/tool-server.mjs`;
export const SDK_FILE = `${CODE_DIRECTORY}/sdk.mjs`;
export const ZOD_FILE = `${CODE_DIRECTORY}/zod.mjs`;
/** The start of the one-line prelude that defines Bun's globals in a transpiled module. */
export const PRELUDE_START = "import __module from 'node:module';";
/** A no-op shell prefix that marks the hooks that a port adds to keep calls from bypassing the code. */
export const ADDED_GUARD_START = `: ${CODE_DIRECTORY}; `;

/** A file that OpenCode loads. */
export interface CodeFile {
  kind: 'tool' | 'module';
  path: string;
  name: string;
  options?: Json;
}

export interface CodeDescriptor {
  version: typeof CODE_VERSION;
  /** `serves` is set if the file has a tool that can run. */
  entries: (CodeFile & { serves?: true })[];
  /** The name of the MCP server for the tools. */
  server?: string;
  /** The names that the code uses for the plugin's agents and skills, which each host formats differently. */
  names?: Record<'agents' | 'skills', string[]>;
  /** Tools that cannot run, and are not offered. */
  omitted: string[];
  /** The SHA-256 of each generated file, used to detect edits. */
  generated: Record<string, string>;
}

/** A tool without an `exportName` is defined by a module. */
export function getCodeEntries({ tools, modules }: Plugin): CodeFile[] {
  const toolFiles = new Set(tools.filter(({ exportName }) => exportName !== undefined).map(({ path }) => path));
  return [
    ...[...toolFiles].map((path): CodeFile => ({ kind: 'tool', path, name: getFileStem(path) })),
    ...modules.map(({ path, name, extras }): CodeFile => ({
      kind: 'module',
      path,
      name,
      options: extras.find(({ key }) => key === 'options')?.value,
    })),
  ];
}

/** Returns the name of an agent or skill in the OpenCode project that a module comes from. */
export function getOpenCodeName({ name }: { name: string }): string {
  return name.replaceAll(':', '/');
}

/** The output is beside its source, so that `import.meta` paths and packages resolve as before. */
export function getTranspiledPath(path: string): string {
  return `${path}.mjs`;
}

/** Returns `component` with `replace` applied to each rule of its tool policy. */
export function mapToolRules<Component extends { tools: ToolPolicy }>(
  component: Component,
  replace: (rule: ToolRule, allows: boolean) => ToolRule[],
): Component {
  const { only, denied, ask } = component.tools;
  const mapRules = (rules: ToolRule[], allows = false): ToolRule[] => [
    ...new Map(rules.flatMap((rule) => replace(rule, allows)).map((rule) => [JSON.stringify(rule), rule])).values(),
  ];
  return {
    ...component,
    tools: {
      ...component.tools,
      ...(only && { only: mapRules(only, true) }),
      denied: mapRules(denied),
      ask: mapRules(ask),
    },
  };
}
