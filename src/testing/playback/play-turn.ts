// Sends one turn to a host, and responds to its model requests as the turn's script says.
import type { ModelRequest, ScriptedModel } from '../../formats/driver-environment.ts';
import type { CallContext, CallResult, CallStatus, HostSession } from '../../formats/driver.ts';
import { INEXACT_EDIT_PREFIX } from '../../runtime/hooks/exact-edits.ts';
import { getListedName, type HostPlugin } from '../host-plugin.ts';
import { FINAL_RESPONSE } from '../model/server.ts';
import { findTypedComponent } from '../scenarios/scenario.ts';
import type { CallStep, Step, Turn } from '../scenarios/schema.ts';
import { Conversation, ConversationEnded } from './conversation.ts';
import { resolveCall, type RunDirectories } from './resolve-call.ts';

/** In a form that every host accepts as a summary. */
const SUMMARY = { text: '<summary>\n## Objective\n- Continue.\n\n## Next Move\n1. None.\n</summary>' };
/** What a prompt hook takes for consent. */
/** Claude Code's and the bridge's request for a prompt hook, which can have the headers of a subagent. */
const HOOK_EVALUATION = /^You are evaluating a (?:stop-condition )?hook (?:in Claude Code|of a coding agent)/m;
const AUXILIARY_RESPONSE = { text: '{"ok": true}' };
/** Some hosts let a Stop hook continue a turn without limit. */
const MAX_TEXT_RESPONSES = 50;

export interface PlaybackContext {
  session: HostSession;
  model: ScriptedModel;
  plugin: HostPlugin;
  directories: RunDirectories;
}

export interface CallRecord extends Omit<CallResult, 'status'> {
  /** `unfinished`: the turn ended before the result reached the model. */
  status: CallStatus | 'unfinished';
  /** What the subagent that the call started was offered. */
  offeredTools?: string[];
}

export interface PlayedTurn {
  /** A call that the script never reached has no record. */
  calls: Map<CallStep, CallRecord>;
  /** 0: the turn ended before its script did. More than 1: something continued the turn. */
  textResponseCount: number;
  mainRequests: ModelRequest[];
  /** The requests of subagents and for compaction. */
  otherRequests: ModelRequest[];
}

async function sendTurn(turn: Turn, { session, plugin }: PlaybackContext): Promise<void> {
  if (turn.compact) return session.compact();
  if (turn.resume) return session.resume();
  if (turn.prompt !== undefined) return session.sendPrompt(turn.prompt);
  const name = getListedName(plugin, findTypedComponent(plugin.source, turn));
  if (name !== undefined) await session.sendCommand(name, turn.arguments ?? '');
}

export async function playTurn(turn: Turn, context: PlaybackContext): Promise<PlayedTurn> {
  const { session, model, plugin, directories } = context;
  const calls = new Map<CallStep, CallRecord>();
  const otherRequests: ModelRequest[] = [];
  const main = new Conversation();
  const failure = Promise.withResolvers<never>();
  let subagent: Conversation | undefined;

  async function playCall(step: CallStep, conversation: Conversation): Promise<void> {
    const callContext: CallContext = {
      tools: (await conversation.waitForRequest()).request.tools,
      async invoke(toolCall) {
        const callId = await conversation.sendResponse(toolCall);
        const { request } = await conversation.waitForRequest();
        const result = request.messages.findLast((message) => message.callId === callId);
        return result && { ...result, callId };
      },
    };
    const record: CallRecord = { status: 'unfinished' };
    calls.set(step, record);
    const call = resolveCall(step, plugin, directories);
    const child = conversation === main && ['agent', 'skill'].includes(step.tool) ? new Conversation() : undefined;
    if (child) subagent = child;
    const childScript = child && playSteps('model' in step ? (step.model ?? []) : [], child);
    try {
      Object.assign(record, call ? await session.performCall(call, callContext) : { status: 'unavailable' });
    } finally {
      child?.end();
      await childScript;
      if (child?.requests[0]) record.offeredTools = session.listOfferedTools(child.requests[0]);
    }
    // The shim refuses an inexact edit, which on the source host is an error of the tool.
    if (record.status === 'blocked' && record.output?.startsWith(INEXACT_EDIT_PREFIX))
      Object.assign(record, { status: 'failed', output: undefined });
    // Hosts enforce the tool limit of an agent either by refusing a call or by not offering the tool.
    if (call && conversation !== main && record.status === 'unavailable') record.status = 'blocked';
  }

  async function playSteps(steps: readonly Step[], conversation: Conversation): Promise<void> {
    try {
      for (const step of steps) await ('text' in step ? conversation.sendResponse(step) : playCall(step, conversation));
      while (conversation.textResponseCount < MAX_TEXT_RESPONSES) await conversation.sendResponse(FINAL_RESPONSE);
      throw new Error(`A hook continued the turn ${MAX_TEXT_RESPONSES} times.`);
    } catch (error) {
      if (!(error instanceof ConversationEnded)) failure.reject(error);
    }
  }

  model.respond = (request, callId) => {
    const kind = HOOK_EVALUATION.test(request.text) ? 'auxiliary' : session.classifyRequest(request);
    if (kind === 'main' && !turn.compact) return main.receiveRequest(request, callId);
    if (kind === 'auxiliary' && !turn.compact) return AUXILIARY_RESPONSE;
    otherRequests.push(request);
    return turn.compact ? SUMMARY : (subagent?.receiveRequest(request, callId) ?? FINAL_RESPONSE);
  };
  const script = playSteps(turn.model ?? [], main);
  try {
    await Promise.race([sendTurn(turn, context), failure.promise]);
  } finally {
    main.end();
    await script;
    model.respond = () => FINAL_RESPONSE;
  }
  return { calls, textResponseCount: main.textResponseCount, mainRequests: main.requests, otherRequests };
}
