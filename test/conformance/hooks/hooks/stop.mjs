import fs from 'node:fs';
import { json } from 'node:stream/consumers';

function hasAssistantMessage(transcriptPath) {
  // The last line may be incomplete.
  const lines = fs.readFileSync(transcriptPath, 'utf8').split('\n').slice(0, -1).map(JSON.parse);
  return lines.some(({ type, message }) => type === 'assistant' && Array.isArray(message.content));
}

const input = await json(process.stdin);
const response = input.stop_hook_active ? '' : input.last_assistant_message;
if (response === 'NO-SUMMARY' && hasAssistantMessage(input.transcript_path))
  console.log(JSON.stringify({ decision: 'block', reason: 'Add a summary.' }));
if (response === 'NO-CONTEXT')
  console.log(JSON.stringify({ hookSpecificOutput: { hookEventName: 'Stop', additionalContext: 'STOP-NOTE' } }));
