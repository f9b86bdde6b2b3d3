// Runs one plugin's OpenCode modules for the runtime library, which kills this process when it unloads the plugin.
import { getErrorMessage } from '../../diagnostics/errors.ts';
import { runModule } from '../opencode-code/module-hooks.ts';
import type { ModuleResponse, ModuleCall } from '../../runtime/library/module-runner.ts';

const sendResponse = (message: ModuleResponse): void => void process.send?.(message);

process.on('message', ({ id, ...request }: ModuleCall) => {
  runModule({ ...request, signal: new AbortController().signal }).then(
    (verdict) => sendResponse({ id, verdict }),
    (error: unknown) => sendResponse({ id, failure: getErrorMessage(error) }),
  );
});
// A module's timers must not keep this process alive after the parent has exited.
process.on('disconnect', () => process.exit());
