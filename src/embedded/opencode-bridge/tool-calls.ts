// Checks every tool call: before it runs, when OpenCode would prompt for permission, and after it runs.
import { isAbsolute, resolve } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { toTreePath } from '../../files/paths.ts';
import { toNeutralCall, toOpenCodeArgs, type OpenCodeCall } from '../../formats/opencode/tool-calls.ts';
import { getPayloadToolName } from '../../formats/protocols.ts';
import { getErrorMessage } from '../../diagnostics/errors.ts';
import { buildToolResponse, extractText } from '../../formats/tool-results.ts';
import { targetsTool } from '../../ir/builtin-tools.ts';
import type { EventFields, HookEventName } from '../../ir/hook-events.ts';
import type { Instruction, Json, JsonObject } from '../../ir/types.ts';
import { readOriginalFiles } from '../../runtime/hooks/original-files.ts';
import type { HookOutcome, ToolCall, Verdict } from '../../runtime/hooks/types.ts';
import type { CatalogEntry } from './catalog.ts';
import { fireNotification } from './session-lifecycle.ts';
import { toSourceNames, getCallee, resolveCalleeName, toOpenCodeNames } from './source-names.ts';
import { activateInstruction, expandInstruction, runInSubagent } from './instructions.ts';
import { createMcpToolResolver, INTERNAL_TOOLS, evaluateToolRules, getToolUses } from './tool-policies.ts';
import { findUndecidedPermission } from './permission-request.ts';
import {
  fireHooks,
  runInBackground,
  getSessionChain,
  getRootSession,
  type PendingCall,
  type Runtime,
  type Session,
} from './runtime.ts';
import { extractResultText, extractSubagentId, type ToolResult } from './tool-results.ts';

const HALT_REASON = 'A hook has ended the turn.';
const INTERRUPT_DELAY_MS = 500;
const INTERRUPT_TIMEOUT_MS = 10_000;

export interface BeforeToolResult {
  /** Replacement arguments for the call. */
  args?: JsonObject;
  /** The reason why the user must confirm the call. */
  ask?: string;
}

/** `text` replaces the tool result, and `notes` are appended to it. */
export interface AfterToolResult {
  text?: string;
  notes: string[];
}

export type PermissionDecision = { allow: true } | { allow: false; reason: string };

function findCalledSkill({ catalog }: Runtime, call: ToolCall): CatalogEntry<Instruction> | undefined {
  const callee = getCallee(call);
  return callee?.key === 'skill' ? catalog.instructions.get(callee.name) : undefined;
}

function findPendingCalls(session: Session, id: string | undefined): PendingCall[] {
  return [...session.calls].filter(({ call }) => call.id === id);
}

/** Removes pending calls that will never produce a result. */
export function discardPendingCalls(session: Session, id: string, name?: string): void {
  for (const pending of findPendingCalls(session, id))
    if (!name || pending.hostCall.name === name) session.calls.delete(pending);
}

/** Runs the hooks for `call`, and interrupts the turn if one of them requests it. */
async function fireToolHooks<Name extends HookEventName>(
  runtime: Runtime,
  session: Session,
  event: Name,
  call: ToolCall,
  fields?: EventFields<Name>,
  skipsBackgroundHooks = false,
): Promise<HookOutcome> {
  // Hooks resolve a command's relative paths against `cwd`, which tracks the shell on the source host.
  const { workdir } = call.input;
  const hasWorkdir = targetsTool(call, 'shell') && typeof workdir === 'string';
  const cwd = hasWorkdir && { cwd: resolve(runtime.host.directory, workdir) };
  const outcome = await fireHooks(runtime, session, event, { ...cwd, ...fields }, call, skipsBackgroundHooks);
  if (outcome.halt !== undefined) {
    for (const ancestor of getSessionChain(session)) ancestor.running = false;
    const root = getRootSession(session);
    root.isHalted = true;
    root.interruption = runtime.host.interrupt(root.id);
    // Not awaited: OpenCode's interrupt waits for the tool call that is running this code.
    runInBackground(runtime, session.id, root.interruption);
    // A result that returns before the interrupt has arrived starts one more model request.
    if (call.output !== undefined) await setTimeout(INTERRUPT_DELAY_MS);
  }
  return outcome;
}

/** Prevents a model request of a halted turn. The interrupt normally ends the turn first, but may be late or fail. */
export async function rejectIfHalted(session: Session): Promise<void> {
  const { isHalted, interruption } = getRootSession(session);
  if (!isHalted) return;
  await Promise.race([Promise.allSettled([interruption]), setTimeout(INTERRUPT_TIMEOUT_MS, undefined, { ref: false })]);
  // A child session may belong to the next prompt, whose hooks and commands run before `isHalted` is reset.
  if (!session.parent) throw new Error(HALT_REASON);
}

/** Throws if a tool rule denies `call`. Returns the reason if a rule requires the user's confirmation. */
function checkRules(runtime: Runtime, session: Session, call: ToolCall, name: string): string | undefined {
  const skill = findCalledSkill(runtime, call);
  if (skill && !skill.component.invocation.model) throw new Error(`Only the user can start ${skill.name}.`);
  const rule = evaluateToolRules(runtime, session, toSourceNames(runtime.catalog, call));
  if (rule?.decision === 'deny') throw new Error(`The tool rules of ${rule.by} forbid this use of ${name}.`);
  if (rule?.decision !== 'ask') return undefined;
  return `The tool rules of ${rule.by} need the user's consent to this use of ${name}.`;
}

/** Runs the PermissionRequest hooks if the source host would ask for `call`. Returns undefined if it would not. */
async function firePermissionRequest(
  runtime: Runtime,
  session: Session,
  call: ToolCall,
  toolName: string,
): Promise<HookOutcome | undefined> {
  const undecided = await findUndecidedPermission(runtime, session, call, toolName);
  const sourceCall = toSourceNames(runtime.catalog, call);
  if (!undecided || isPreApproved(runtime, session, sourceCall, undecided.permission)) return undefined;
  // A background hook typically notifies the user of a prompt.
  return fireToolHooks(
    runtime,
    session,
    'PermissionRequest',
    sourceCall,
    { permission_suggestions: [] },
    !undecided.willAsk,
  );
}

/** Runs tool rules and hooks before a call. Denies it by throwing an error whose message goes to the model. */
export async function onBeforeTool(
  runtime: Runtime,
  session: Session,
  id: string,
  hostCall: OpenCodeCall,
): Promise<BeforeToolResult> {
  const { catalog, host, engine } = runtime;
  if (catalog.guardErrors.length > 0) throw new Error(catalog.guardErrors.join('\n'));
  if (getRootSession(session).isHalted) throw new Error(HALT_REASON);
  if (INTERNAL_TOOLS.includes(hostCall.name)) return {};
  const { version, directory: cwd } = host;
  const createNeutralCall = (args: JsonObject): ToolCall => ({
    ...toNeutralCall({ name: hostCall.name, args }, { version, cwd, resolveOtherTool: createMcpToolResolver(runtime) }),
    id,
  });
  let call = createNeutralCall(hostCall.args);
  const resolvedCall = await resolveCalleeName(catalog, host, call);
  let args = resolvedCall && toOpenCodeArgs(resolvedCall, version);
  if (args) call = createNeutralCall(args);
  let ask = checkRules(runtime, session, call, hostCall.name);
  const sourceCall = toSourceNames(catalog, call);
  const input = call.patch === undefined ? sourceCall.input : { patch: call.patch };
  session.transcript?.addMessage('assistant', [
    { type: 'tool_use', id, name: getPayloadToolName(call.tool, 'claude'), input },
  ]);

  /** Throws on a denial, and applies rewritten input. */
  function applyOutcome(outcome: HookOutcome): void {
    if (outcome.decision === 'deny' || outcome.halt !== undefined) {
      const reason = [outcome.reason ?? HALT_REASON, ...outcome.context].join('\n\n');
      recordResult(session, id, { text: reason, failed: true });
      // OpenCode 2 replaces the result of a call whose turn is interrupted, so the next prompt has the reason.
      if (version === 2 && outcome.halt !== undefined && outcome.reason) session.pendingContext.push(reason);
      throw new Error(reason);
    }
    if (!outcome.input) return;
    const rewritten = toOpenCodeNames(catalog, { ...call, input: outcome.input });
    // Hooks are unaware of `workdir`, and the rewritten command must run in the same directory as the original.
    const { workdir } = hostCall.args;
    args = { ...(workdir && targetsTool(call, 'shell') && { workdir }), ...toOpenCodeArgs(rewritten, version) };
    call = createNeutralCall(args);
    ask = checkRules(runtime, session, call, hostCall.name);
  }

  const outcome = await fireToolHooks(runtime, session, 'PreToolUse', sourceCall);
  applyOutcome(outcome);
  const isUndecided = outcome.decision === undefined && ask === undefined;
  const request = isUndecided ? await firePermissionRequest(runtime, session, call, hostCall.name) : undefined;
  if (request) applyOutcome(request);
  if (outcome.decision === 'ask')
    ask = outcome.reason || `A hook wants the user to confirm this use of ${hostCall.name}.`;
  session.callCount++;
  session.calls.add({
    call,
    hostCall: { name: hostCall.name, args: args ?? hostCall.args },
    originals: engine.hasListeners('PostToolUse') ? readOriginalFiles(call, cwd) : undefined,
    approved: (request ?? outcome).decision === 'allow' || ask !== undefined,
    wasRequested: request !== undefined,
    context: outcome.context,
    startedAt: Date.now(),
  });
  return { args, ask };
}

function isPluginFileRead({ catalog }: Runtime, call: ToolCall): boolean {
  const path = targetsTool(call, 'read') ? call.input.file_path : targetsTool(call, 'glob', 'grep') && call.input.path;
  if (typeof path !== 'string' || !isAbsolute(path)) return false;
  return catalog.plugins.some(({ context }) => toTreePath(context.root, path) !== undefined);
}

function isPreApproved(runtime: Runtime, session: Session, call: ToolCall, permission: string): boolean {
  if (permission === 'external_directory') {
    if (isPluginFileRead(runtime, call)) return true;
    // On the source host, a rule such as `Bash(rm:*)` does not apply outside the project.
    if (targetsTool(call, 'shell')) return false;
  }
  return evaluateToolRules(runtime, session, call)?.decision === 'allow';
}

/** Returns the plugins' decision, if any, before OpenCode prompts the user. Not called for denied calls. */
export async function onPermission(
  runtime: Runtime,
  session: Session,
  id: string | undefined,
  permission: string,
): Promise<PermissionDecision | undefined> {
  // Calls that share an id and a tool are indistinguishable, so the user decides.
  const calls = findPendingCalls(session, id);
  const [pending, other] = calls.length > 1 ? calls.filter(({ hostCall }) => hostCall.name === permission) : calls;
  if (pending && !other && permission !== 'doom_loop') {
    const call = toSourceNames(runtime.catalog, pending.call);
    if (pending.approved || isPreApproved(runtime, session, call, permission)) return { allow: true };
    const fields = { permission_suggestions: [] };
    const outcome: Verdict = pending.wasRequested
      ? {}
      : await fireToolHooks(runtime, session, 'PermissionRequest', call, fields);
    if (outcome.decision === 'deny') {
      session.calls.delete(pending);
      return { allow: false, reason: outcome.reason || 'A hook has refused this.' };
    }
    // The input can no longer be rewritten, and the hook approved only the rewritten input.
    const unchanged = !outcome.input || isDeepStrictEqual(outcome.input, call.input);
    if (outcome.decision === 'allow' && unchanged) return { allow: (pending.approved = true) };
  }
  fireNotification(runtime, session, 'permission_prompt', `OpenCode needs your permission to use ${permission}`);
  return undefined;
}

function recordResult(session: Session, id: string, { text, failed }: ToolResult, toolUseResult: Json = text): void {
  const content = [{ type: 'tool_result', tool_use_id: id, content: text, is_error: failed }];
  session.transcript?.addMessage('user', content, { toolUseResult });
}

async function loadSkill(
  runtime: Runtime,
  session: Session,
  entry: CatalogEntry<Instruction>,
  args: unknown,
): Promise<ToolResult> {
  try {
    const text = await expandInstruction(runtime, session, entry, typeof args === 'string' ? args : '', 'model');
    activateInstruction(runtime, session, entry, 'model');
    if (!entry.component.fork)
      return { text: `<skill_content name="${entry.name}">\n${text}\n</skill_content>`, failed: false };
    return { text: await runInSubagent(runtime, session, entry, text), failed: false };
  } catch (error) {
    return { text: getErrorMessage(error), failed: true };
  } finally {
    if (entry.component.fork) session.active = session.active.filter((activation) => activation.entry !== entry);
  }
}

function collectLspDiagnostics(runtime: Runtime, call: ToolCall): Promise<string[]> {
  const { languageServers } = runtime;
  const files = getToolUses(runtime, call).flatMap(({ input: { file_path: file } }) =>
    typeof file === 'string' ? file : [],
  );
  if (targetsTool(call, 'read')) for (const file of files) languageServers.preloadFile(file);
  return targetsTool(call, 'write', 'edit') ? languageServers.collectDiagnostics(files) : Promise.resolve([]);
}

export async function onAfterTool(
  runtime: Runtime,
  session: Session,
  id: string,
  hostResult: ToolResult,
  hostCall?: OpenCodeCall,
): Promise<AfterToolResult> {
  const calls = findPendingCalls(session, id);
  const pending = calls.find((candidate) => isDeepStrictEqual(candidate.hostCall, hostCall)) ?? calls[0];
  if (!pending) return { notes: [] };
  session.calls.delete(pending);
  const skill = hostResult.failed ? undefined : findCalledSkill(runtime, pending.call);
  const loaded = skill && (await loadSkill(runtime, session, skill, pending.call.input.args));
  const result = loaded ?? hostResult;
  const call = toSourceNames(runtime.catalog, pending.call);
  const output = extractResultText(call, result);
  const durationMs = Date.now() - pending.startedAt;
  const child = await runtime.sessions.get(extractSubagentId(call, result) ?? '');
  const details = child && { agentId: child.id, totalToolUseCount: child.callCount, totalDurationMs: durationMs };
  const completed = { ...call, output, originals: pending.originals, details };
  // The hook engine builds the response of each call that it splits from a patch.
  const response = call.patch === undefined ? buildToolResponse(completed, output) : undefined;
  recordResult(session, id, { ...result, text: output }, result.failed ? undefined : response);

  const outcome = await fireToolHooks(
    runtime,
    session,
    result.failed ? 'PostToolUseFailure' : 'PostToolUse',
    { ...completed, response },
    { duration_ms: durationMs, ...(result.failed && { error: output, is_interrupt: false }) },
  );
  const feedback = outcome.decision === 'deny' && outcome.reason ? [outcome.reason] : [];
  const diagnostics = result.failed ? [] : await collectLspDiagnostics(runtime, call);
  return {
    text: outcome.output === undefined ? loaded?.text : extractText(outcome.output),
    notes: [...pending.context, ...feedback, ...outcome.context, ...diagnostics, ...session.pendingContext.splice(0)],
  };
}
