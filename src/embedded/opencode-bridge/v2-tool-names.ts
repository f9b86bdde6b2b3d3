// Some providers refuse a request with a tool name of more than 64 characters. OpenCode 2 lets a plugin rename tools.
import { hashName } from '../../files/safe-names.ts';
import { MAX_TOOL_NAME_LENGTH } from '../../formats/opencode/tool-calls.ts';

/** A later call of the model has the short name, which the hooks and tool rules must not see. */
const fullNames = new Map<string, string>();

/** Renames, in place, each tool whose name is too long. The end of the name, which is the tool's own, is kept. */
export function shortenToolNames(tools: Record<string, unknown>): void {
  for (const name of Object.keys(tools).filter(({ length }) => length > MAX_TOOL_NAME_LENGTH)) {
    const prefix = `mcp${hashName(name)}_`;
    const shortName = prefix + name.slice(prefix.length - MAX_TOOL_NAME_LENGTH);
    fullNames.set(shortName, name);
    tools[shortName] = tools[name];
    delete tools[name];
  }
}

export function getFullToolName(name: string): string {
  return fullNames.get(name) ?? name;
}
