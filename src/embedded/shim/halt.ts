// For a host on which a hook cannot end the turn: the shim denies every tool call until the user's next prompt.
import { getEventTraits } from '../../ir/hook-events.ts';
import { HALT } from '../../polyfills/shim.ts';
import type { Verdict } from '../../runtime/hooks/types.ts';
import type { ShimState } from './state.ts';

export const HALT_INSTRUCTION = 'A hook ended this turn. Make no more tool calls, and wait for the user.';

export function recordHalt(state: ShimState, sessionId: string, stopReason: string): void {
  state.write(`${HALT}-${sessionId}`, stopReason);
}

/** Clears the session's halt on UserPromptSubmit, and enforces it on PreToolUse. */
export function checkHalt(state: ShimState, sessionId: string, eventName: string): Verdict {
  const name = `${HALT}-${sessionId}`;
  if (getEventTraits(eventName).startsTurn) {
    state.remove(name);
    // The halt of a session that was never resumed would start the shim at every call.
    state.removeExpired();
  }
  const stopReason = state.read(name);
  return stopReason === undefined ? {} : { decision: 'deny', reason: `${stopReason}\n${HALT_INSTRUCTION}`.trim() };
}
