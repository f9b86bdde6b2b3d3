import { basename } from 'node:path';
import { json } from 'node:stream/consumers';

const { tool_input: input } = await json(process.stdin);
if (basename(input.file_path).startsWith('.env')) {
  console.error('Files of secrets stay closed.');
  process.exit(2);
}
