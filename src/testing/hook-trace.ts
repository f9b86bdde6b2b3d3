// No host reports hook runs in a form that all share, so a copy of the plugin records them in a file.
import { computeDigest } from '../files/digest.ts';
import { createLiteral } from '../ir/segments.ts';
import type { Handler, Hook, Plugin } from '../ir/types.ts';
import { isPowerShell } from '../runtime/process.ts';

const TRACE_FILE_NAME = 'plugport-hook-runs';
export const TRACE_FILE = `~/${TRACE_FILE_NAME}`;

export function isTraceable({ handler }: Hook): boolean {
  return handler.type === 'exec' || (handler.type === 'shell' && !isPowerShell(handler.shell));
}

/** Equal for the hooks that a host runs only once if several of them match. */
export function getTraceId({ event, handler, condition }: Hook): string {
  const identity = JSON.stringify([event, handler, condition], (key, value) => (key === 'place' ? undefined : value));
  return `hook_${computeDigest(identity).slice(0, 12)}`;
}

function instrumentHandler(hook: Hook): Handler {
  const { handler } = hook;
  const record = `echo ${getTraceId(hook)} >> "$HOME/${TRACE_FILE_NAME}"; `;
  if (handler.type === 'shell') return { ...handler, command: [...createLiteral(record), ...handler.command] };
  if (handler.type !== 'exec') return handler;
  const shellArgs = ['-c', `${record}exec "$@"`, 'sh'].map(createLiteral);
  return { type: 'exec', command: createLiteral('sh'), args: [...shellArgs, handler.command, ...handler.args] };
}

/** Each traceable hook of the result appends its id to `TRACE_FILE` before it does its work. */
export function instrumentHooks(plugin: Plugin): Plugin {
  const hooks = plugin.hooks.map((hook) => (isTraceable(hook) ? { ...hook, handler: instrumentHandler(hook) } : hook));
  return { ...plugin, hooks };
}
