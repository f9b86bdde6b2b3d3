// A PreToolUse hook that adds the path of a skill's port to each call of that skill, on a host that also loads the
// unported skill under the same name. Its arguments are pairs of a qualified name and a path.
import { readFileSync } from 'node:fs';

const { tool_input: input = {} }: { tool_input?: { skill?: string; command?: string } } = JSON.parse(
  readFileSync(0, 'utf8'),
);
const pairs = process.argv.slice(2);
const name = (input.skill || input.command)?.trim();
const path = pairs.find((_, index) => index % 2 === 1 && pairs[index - 1] === name);
if (path !== undefined)
  console.log(
    JSON.stringify({ hookSpecificOutput: { hookEventName: 'PreToolUse', updatedInput: { ...input, path } } }),
  );
