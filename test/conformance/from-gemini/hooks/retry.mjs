// Continues a turn that is about the kiln, and quotes the turn's prompt each time.
import { json } from 'node:stream/consumers';

const { prompt, prompt_response: response } = await json(process.stdin);
const draftCount = /DRAFT-(\d)\s*$/.exec(response)?.[1];
const shouldRetry = prompt.includes('kiln') && draftCount !== undefined;
console.log(JSON.stringify(shouldRetry ? { decision: 'deny', reason: `Retry ${draftCount} of: ${prompt}` } : {}));
