import type { HookRequest, HookResponse } from '../../formats/hook-codec.ts';
import type { HostDefinition } from '../../formats/host.ts';
import { canHaltOn } from '../../formats/protocols.ts';
import { HOSTS } from '../../formats/registry.ts';
import { getEventTraits } from '../../ir/hook-events.ts';
import type { ShimDescriptor } from '../../polyfills/shim.ts';
import type { Json, JsonObject } from '../../ir/types.ts';
import type { HookOutcome } from '../../runtime/hooks/types.ts';
import { truncateText, mapTexts } from '../../runtime/hooks/verdict.ts';
import { HALT_INSTRUCTION } from './halt.ts';

/** Maximum text lengths, tried in order until the response is within the host's size limit. */
const TRUNCATION_LENGTHS = [Infinity, 8000, 4000, 2000, 500];

export interface ShimResponse extends HookResponse {
  /** Context that the host does not deliver to the model for this event. */
  undelivered?: string[];
}

function toHostInput(input: JsonObject, { names }: ShimDescriptor): JsonObject {
  const toQualifiedName = (key: string, value: Json): Json =>
    (['subagent_type', 'skill'].includes(key) && Object.keys(names).find((name) => names[name] === value)) || value;
  return Object.fromEntries(Object.entries(input).map(([key, value]) => [key, toQualifiedName(key, value)]));
}

/** Converts `outcome` to a denial, for a host that does not support the action that the hook requested. */
function toDenial(outcome: HookOutcome, explanation: string): HookOutcome {
  const reason = [outcome.reason, explanation].filter(Boolean).join('\n');
  return { ...outcome, decision: 'deny', reason, input: undefined };
}

/** Replaces a halt that the host cannot perform on `event` with a denial, or with context after a tool call. */
function adaptHalt(outcome: HookOutcome, event: string, { protocol }: HostDefinition): HookOutcome {
  const { halt, reason, context, messages } = outcome;
  const { precedesCall, followsCall } = getEventTraits(event);
  if (halt === undefined) return outcome;
  if (canHaltOn(event, protocol)) {
    const isDenial = precedesCall && protocol.stopBeforeTool.includes('deny');
    return isDenial ? { ...outcome, decision: 'deny', reason: reason || halt || HALT_INSTRUCTION } : outcome;
  }
  const text = `${halt}\n${HALT_INSTRUCTION}`.trim();
  // Codex discards the whole output of a guard, its denial included, if that has `continue: false`.
  if (!followsCall) return { ...toDenial(outcome, text), halt: undefined };
  return { ...outcome, context: [...context, text], messages: halt ? [...messages, halt] : messages, halt: undefined };
}

/** Replaces an unsupported `ask` with a denial, and an unsupported denial with context or a message. */
function adaptDecision(outcome: HookOutcome, event: string, { protocol, dialect }: HostDefinition): HookOutcome {
  const { canForbidCall, precedesCall, hasOutput } = getEventTraits(event);
  if (outcome.decision === 'ask' && precedesCall && !protocol.supportsAsk)
    return toDenial(outcome, `This needs the user's consent, which a hook cannot ask for in ${dialect.title}.`);
  const hidesOutput = hasOutput && protocol.replacesOutput === 'block';
  if (outcome.decision !== 'deny' || canForbidCall || (protocol.blockingEvents.includes(event) && !hidesOutput))
    return outcome;
  const key = protocol.contextEvents.includes(event) ? 'context' : 'messages';
  return { ...outcome, decision: undefined, [key]: [...outcome[key], outcome.reason ?? ''] };
}

/** Adapts `outcome` to what the running host supports, and encodes it with that host's codec. */
export function encodeResponse(outcome: HookOutcome, request: HookRequest, descriptor: ShimDescriptor): ShimResponse {
  const host = HOSTS[descriptor.host];
  const { contextEvents, quirks } = host.protocol;
  const event = request.registeredEvent;
  const encodeOutcome = (source: HookOutcome, maxLength: number): ShimResponse => {
    const truncated = mapTexts(source, (text) => truncateText(text, maxLength));
    const verdict = adaptDecision(adaptHalt(truncated, event, host), event, host);
    const input = verdict.input && toHostInput(verdict.input, descriptor);
    const response = host.hookCodec.encodeResponse({ ...verdict, input }, request);
    // A denial by exit code includes the context in its reason.
    const isDelivered = response.code !== 0 || contextEvents.includes(event);
    return isDelivered ? response : { ...response, undelivered: verdict.context };
  };
  // The host would truncate longer JSON and lose the decision.
  for (const maxLength of TRUNCATION_LENGTHS) {
    const response = encodeOutcome(outcome, maxLength);
    if (Buffer.byteLength(response.stdout) < (quirks.maxOutputBytes ?? Infinity)) return response;
  }
  const explanation = `A hook changed this call, and the new input is more than ${host.dialect.title} reads.`;
  return encodeOutcome(toDenial({ ...outcome, reason: undefined }, explanation), Math.min(...TRUNCATION_LENGTHS));
}
