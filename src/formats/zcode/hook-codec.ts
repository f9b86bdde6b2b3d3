import type { Json, JsonObject, Tool } from '../../ir/types.ts';
import { CLAUDE_EVENT_FIELDS, ClaudeCodec } from '../claude/hook-codec.ts';
import type { HookRequest } from '../hook-codec.ts';

const PERMISSION_MODES = Object.entries({
  default: 'build',
  acceptEdits: 'edit',
  auto: 'guarded',
  bypassPermissions: 'yolo',
});

/** ZCode's own name of each field for which that is not the name in camel case. */
const NATIVE_KEYS: Record<string, string> = {
  agent_type: 'agentName',
  permission_mode: 'mode',
  tool_use_id: 'toolCallId',
  last_assistant_message: 'responseText',
};

function getNativeKey(name: string): string {
  return NATIVE_KEYS[name] ?? name.replace(/_(\w)/g, (_all, letter: string) => letter.toUpperCase());
}

export class ZCodeCodec extends ClaudeCodec {
  protected override readonly readsJsonOnFailure = false;
  protected override readonly permissionModes = new Map(PERMISSION_MODES);

  /** Each field is also sent under ZCode's own name. */
  override encodeRequest(request: HookRequest, formatTool: (tool: Tool) => string): JsonObject {
    const payload = super.encodeRequest(request, formatTool);
    for (const [name, value] of Object.entries(payload)) payload[getNativeKey(name)] = value;
    return payload;
  }

  override decodeRequest(payload: JsonObject, parseTool: (name: string) => Tool, defaultEvent: string): HookRequest {
    const fields = { ...payload };
    for (const name of Object.keys(payload)) if (name.includes('_')) delete fields[getNativeKey(name)];
    return super.decodeRequest(fields, parseTool, defaultEvent);
  }

  protected override getDefaultFields({ registeredEvent }: HookRequest): JsonObject {
    if (registeredEvent === 'SessionStart') return { model: '' };
    return registeredEvent === 'Stop' ? { last_assistant_message: '' } : (CLAUDE_EVENT_FIELDS[registeredEvent] ?? {});
  }

  /** Context is also accepted at the top level, under two names. */
  protected override listContext(specific: JsonObject, json: JsonObject): (Json | undefined)[] {
    return [json.additionalContext, json.additional_context, specific.additionalContext];
  }
}
