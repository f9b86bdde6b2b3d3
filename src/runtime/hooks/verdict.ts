import { HOSTS } from '../../formats/registry.ts';
import { getEventTraits } from '../../ir/hook-events.ts';
import { asString, parseObject } from '../../ir/json.ts';
import type { HookOutcome, RunnableHook, Verdict } from './types.ts';

const MAX_TEXT_LENGTH = 10_000;
const DECISION_PRECEDENCE = [undefined, 'allow', 'ask', 'deny'] as const;

/** A handler returned no usable result. The message completes "The hook ...". */
export class HookFailure extends Error {}
/** A failure caused by this host, not by the hook, which would have run on its source host. */
export class EngineFailure extends HookFailure {}

export function truncateText(text: string, limit = MAX_TEXT_LENGTH): string {
  return text.length <= limit ? text : `${text.slice(0, limit)}\n[cut: ${text.length - limit} more characters]`;
}

/** Applies `transform` to each text of `verdict` that is shown to the model or the user. */
export function mapTexts<Result extends Verdict>(verdict: Result, transform: (text: string) => string): Result {
  const { reason, halt, context, messages } = verdict;
  return {
    ...verdict,
    reason: reason && transform(reason),
    halt: halt && transform(halt),
    context: context?.map(transform),
    messages: messages?.map(transform),
  };
}

export function canBlock({ event, protocol }: RunnableHook): boolean {
  return getEventTraits(event).canForbidCall || HOSTS[protocol].protocol.blockingEvents.includes(event);
}

/** Whether a `prompt` hook on Stop is missing the key that its source host requires to continue the turn. */
export function lacksContinueKey({ event, handler, protocol, extras = [] }: RunnableHook): boolean {
  const { continueKey } = HOSTS[protocol].protocol.quirks;
  if (!continueKey || !getEventTraits(event).endsTurn || handler.type !== 'prompt') return false;
  return !extras.some(({ key, value }) => key === continueKey && value === true);
}

/** Parses a model's `{ok, reason}` response, ignoring any surrounding text or code fence. */
export function readModelResponse(hook: RunnableHook, response: string): Verdict {
  const json = parseObject(response.slice(response.indexOf('{'), response.lastIndexOf('}') + 1));
  if (json?.ok === true || json?.decision === 'approve') return {};
  if (json?.ok !== false && json?.decision !== 'block') throw new HookFailure('got no {"ok": ...} from the model');
  const reason = asString(json.reason) || undefined;
  if (lacksContinueKey(hook)) return { messages: reason ? [reason] : [] };
  return canBlock(hook) ? { decision: 'deny', reason } : {};
}

/** `deny` overrides `ask`, which overrides `allow`. All context is kept, and the last rewrite wins. */
export function mergeVerdicts(verdicts: readonly Verdict[], ran: number): HookOutcome {
  const outcome: HookOutcome = { context: [], messages: [], ran };
  for (const { decision, input, output, halt, env, context = [], messages = [] } of verdicts) {
    if (DECISION_PRECEDENCE.indexOf(decision) > DECISION_PRECEDENCE.indexOf(outcome.decision))
      outcome.decision = decision;
    if (input) outcome.input = input;
    if (output !== undefined) outcome.output = output;
    if (halt !== undefined) outcome.halt ||= halt;
    if (env) outcome.env = { ...outcome.env, ...env };
    outcome.context.push(...context);
    outcome.messages.push(...messages);
  }
  const reasons = verdicts.flatMap(({ decision, reason }) => (reason && decision === outcome.decision ? reason : []));
  if (reasons.length > 0) outcome.reason = [...new Set(reasons)].join('\n');
  if (outcome.decision === 'deny') delete outcome.input;
  return outcome;
}

/** Merges the outcomes for the parts or interpretations of one call. `allow` counts only if each has a decision. */
export function mergePartialOutcomes(parts: readonly HookOutcome[]): HookOutcome {
  const unanimous = parts.every(({ decision }) => decision);
  const outcome = mergeVerdicts(
    parts.map((part) => (unanimous || part.decision !== 'allow' ? part : { ...part, decision: undefined })),
    parts.reduce((sum, { ran }) => sum + ran, 0),
  );
  return { ...outcome, context: [...new Set(outcome.context)], messages: [...new Set(outcome.messages)] };
}
