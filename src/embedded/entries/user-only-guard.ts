// A PreToolUse hook for hosts whose Skill tool lets the model invoke user-only components. Its arguments are the plugin
// name, followed by each name that the model may not invoke.
import { readFileSync } from 'node:fs';

interface Call {
  tool_input?: { skill?: string; command?: string };
  transcript_path: string;
  agent_id?: string;
}

interface TranscriptItem {
  role?: string;
  content?: { providerData?: { content?: string } }[];
}

const [plugin, ...guarded] = process.argv.slice(2);
const call: Call = JSON.parse(readFileSync(0, 'utf8'));

function stripPluginPrefix(name: string): string {
  return name.startsWith(`${plugin}:`) ? name.slice(`${plugin}:`.length) : name;
}

/** Returns the slash command in the user's latest message. The host has the model load a typed skill by name. */
function findTypedCommand(): string | undefined {
  try {
    const lines = readFileSync(call.transcript_path, 'utf8').split('\n');
    const items = lines.filter((line) => line.includes('"user"')).map((line): TranscriptItem => JSON.parse(line));
    const parts = items.findLast(({ role }) => role === 'user')?.content ?? [];
    return parts.map(({ providerData }) => /^\s*\/(\S+)/.exec(providerData?.content ?? '')?.[1]).find(Boolean);
  } catch {
    return undefined;
  }
}

const { skill, command = '' } = call.tool_input ?? {};
const name = (skill || command).trim().replace(/^\/(\S*)[^]*/, '$1');
// A subagent's user messages are written by the model, so they never count as typed.
if (
  guarded.includes(name) &&
  (call.agent_id || stripPluginPrefix(findTypedCommand() ?? '') !== stripPluginPrefix(name))
) {
  process.stderr.write(`Only the user may start ${name}. Ask them to type it, and do not carry it out another way.\n`);
  process.exitCode = 2;
}
