import fs from 'node:fs';
import { json } from 'node:stream/consumers';

function deny(reason) {
  console.error(reason);
  process.exit(2);
}

const { tool_name: tool, tool_input: input } = await json(process.stdin);
if (tool.endsWith('drop-table')) deny(`${tool} is forbidden.`);
if (input.file_path?.includes('frozen')) deny(`${tool} may not touch a frozen file.`);
if (tool === 'Edit' && input.file_path.endsWith('.js')) {
  const editedText = fs.readFileSync(input.file_path, 'utf8').replace(input.old_string, input.new_string);
  if (!editedText.includes('LICENSE')) deny('The license must stay.');
}
