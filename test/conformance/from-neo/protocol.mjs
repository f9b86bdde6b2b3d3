import { json } from 'node:stream/consumers';

const { tool_input: input } = await json(process.stdin);
if (input.command === 'touch protocol') {
  console.error('PROTOCOL-REASON');
  process.exit(2);
}
