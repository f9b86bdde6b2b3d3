import { dirname } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { createToolServer } from '../opencode-code/tool-server.ts';
import { loadTools } from '../opencode-code/tools.ts';

/** How long pending calls may take to finish after the host closes stdin. */
const GRACE_MS = 2000;

const writeStdout = process.stdout.write.bind(process.stdout);
// Redirects a tool's output to stderr, because stdout is reserved for protocol messages.
process.stdout.write = process.stderr.write.bind(process.stderr);
// As in OpenCode, an unhandled rejection in one tool must not end the process.
process.on('unhandledRejection', (reason) => console.error(reason));

const root = dirname(dirname(fileURLToPath(import.meta.url)));
const handleLine = createToolServer(loadTools(root, process.cwd()), process.cwd());
const pending = new Set<Promise<void>>();
for await (const line of createInterface({ input: process.stdin })) {
  const reply = handleLine(line).then(async (message) => {
    if (message) await new Promise((resolve) => writeStdout(`${JSON.stringify(message)}\n`, resolve));
    pending.delete(reply);
  });
  pending.add(reply);
}
setTimeout(() => process.exit(), GRACE_MS);
await Promise.all(pending);
// A tool may have left a timer running.
process.exit();
