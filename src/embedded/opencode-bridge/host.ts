import type { OpenCodeVersion } from '../../formats/opencode/tool-calls.ts';

export interface PermissionRule {
  permission: string;
  pattern: string;
  action: string;
}

export interface ChildRun {
  parent: string;
  agent: string;
  prompt: string;
  model?: string;
  /** Receives the child session's id before its prompt is sent. */
  onCreated?: (session: string) => void;
  /** The session is removed afterwards. */
  temporary?: boolean;
  withoutTools?: boolean;
}

/** The operations that the bridge needs from OpenCode, independent of its version. */
export interface Host {
  version: OpenCodeVersion;
  /** The directory in which OpenCode was started. */
  directory: string;
  /** The repository root, to which the paths in the user's rules are relative. */
  worktree: string;
  getParentId(session: string): Promise<string | undefined>;
  hasHistory(session: string): Promise<boolean>;
  /** Returns the user's rules for `agent`, with OpenCode 1's names. The last matching rule wins. */
  getPermissionRules(agent: string | undefined): Promise<PermissionRule[]>;
  hasSkill(name: string): Promise<boolean>;
  /** Shows text to the user and not to the model. */
  notifyUser(session: string, text: string): void;
  /** Sends `text` to the model as new input, in the current turn or a new one. */
  sendPrompt(session: string, text: string): Promise<unknown>;
  interrupt(session: string): Promise<unknown>;
  /** Runs a subagent to completion, and returns its last message. */
  runChild(run: ChildRun): Promise<string>;
}

/** Splits `provider/model`. The model id may contain slashes. */
export function parseModelId(model: string): { providerID: string; modelID: string } {
  const [providerID = '', ...rest] = model.split('/');
  return { providerID, modelID: rest.join('/') };
}
