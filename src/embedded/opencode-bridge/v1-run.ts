// OpenCode 1's `opencode run` stops handling events when its session first becomes idle. If a Stop hook continues the
// turn, the remaining output would be lost and a permission prompt would block forever, so the bridge handles both.
import type { Runtime } from './runtime.ts';
import type { PermissionDecision } from './tool-calls.ts';
import type { HostEvent, Part } from './v1-events.ts';

const ARGUMENTS = process.argv.slice(2, process.argv.includes('--') ? process.argv.indexOf('--') : undefined);

function hasFlag(...flags: string[]): boolean {
  return ARGUMENTS.some((argument, index) => flags.includes(argument) && ARGUMENTS[index + 1] !== 'false');
}

/** True if this process is a non-interactive `opencode run`. Options may precede `run`. */
export const IS_ONE_SHOT = ARGUMENTS.includes('run') && !hasFlag('-i', '--interactive', '--mini');

const IS_JSON = ARGUMENTS.includes('--format=json') || ARGUMENTS[ARGUMENTS.indexOf('--format') + 1] === 'json';

/** The user directory, the project, each package and each ejected plugin have a bridge. Only one handles the run. */
const RUN_HANDLER = Symbol.for('plugport.run-follower');

function isRunHandler(runtime: Runtime): boolean {
  return Reflect.get(globalThis, RUN_HANDLER) === runtime;
}

/** Must be called when a root session becomes idle. */
export function claimRunHandler(runtime: Runtime): void {
  if (IS_ONE_SHOT && !(RUN_HANDLER in globalThis)) Reflect.set(globalThis, RUN_HANDLER, runtime);
}

/** Returns the decision that `opencode run` would have made, once it has stopped handling permission prompts. */
export function getRunPermissionDecision(runtime: Runtime): PermissionDecision | undefined {
  if (!isRunHandler(runtime)) return undefined;
  if (hasFlag('--auto', '--yolo', '--dangerously-skip-permissions')) return { allow: true };
  return { allow: false, reason: 'This needs permission, and `opencode run` cannot ask for it.' };
}

/** Returns the event type under which `--format json` prints a completed part. */
function getPrintedEventType({ type, state, time }: Part): string | undefined {
  if (type === 'tool') return state?.status === 'completed' || state?.status === 'error' ? 'tool_use' : undefined;
  if (type === 'text') return time?.end ? type : undefined;
  return type === 'step-start' || type === 'step-finish' ? type.replace('-', '_') : undefined;
}

/** Prints a root session event as `opencode run` would, except for its tool status lines on stderr. */
export function printRunEvent(runtime: Runtime, { type, properties }: HostEvent): void {
  const { part, error, sessionID = part?.sessionID } = properties;
  const eventType = type === 'session.error' ? error && 'error' : part && getPrintedEventType(part);
  if (!isRunHandler(runtime) || !eventType) return;
  if (error) process.exitCode = 1;
  if (IS_JSON) {
    process.stdout.write(`${JSON.stringify({ type: eventType, timestamp: Date.now(), sessionID, part, error })}\n`);
  } else if (error) console.error(error.data?.message ?? error.name);
  else if (eventType === 'text' && part?.text?.trim()) process.stdout.write(`${part.text.trim()}\n`);
}
