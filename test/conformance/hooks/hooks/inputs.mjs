// Appends details of its input to a log in the project, for payloads that have a marker word.
import fs from 'node:fs';
import { json } from 'node:stream/consumers';

const input = await json(process.stdin);
const { hook_event_name: event, tool_name: tool, tool_response: response } = input;
const appendLog = (name, value) => fs.appendFileSync(`${input.cwd}/${name}.log`, `${JSON.stringify(value)}\n`);

if (input.tool_input?.file_path?.endsWith('/tracked.txt')) {
  if (tool === 'Read') appendLog('read', [response.file.content, response.file.totalLines]);
  else appendLog('change', [response.originalFile, response.structuredPatch]);
}
if (tool === 'Agent' && input.tool_input.prompt.includes('TRACKED-TASK'))
  appendLog('agent', [event, input.tool_input.subagent_type, typeof response?.agentId, response?.content[0].text]);
