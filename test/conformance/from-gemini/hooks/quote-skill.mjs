// Adds the whole file of a skill, with its frontmatter, after a command that has the word "foot".
import { readFileSync } from 'node:fs';
import { json } from 'node:stream/consumers';

const { tool_input: input } = await json(process.stdin);
const additionalContext = readFileSync(new URL('../skills/trimming/SKILL.md', import.meta.url), 'utf8');
console.log(JSON.stringify(input.command.includes('foot') ? { hookSpecificOutput: { additionalContext } } : {}));
