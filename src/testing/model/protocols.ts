// The wire formats that several hosts share. A host with another format supplies it in its driver.
import type { ModelMessage, ModelProtocol, ModelResponse } from '../../formats/driver-environment.ts';

type Content = string | ContentBlock[] | null | undefined;

interface ContentBlock {
  type: string;
  text?: string;
  content?: Content;
  tool_use_id?: string;
  is_error?: boolean;
}

interface ToolDefinition {
  type: string;
  name?: string;
  function?: { name: string };
  tools?: ToolDefinition[];
}

interface Item {
  type?: string;
  role?: ModelMessage['role'] | 'developer';
  content?: Content;
  output?: Content;
  call_id?: string;
  tool_call_id?: string;
  tools?: ToolDefinition[];
}

/** The members that any of the three formats reads. */
interface RequestBody {
  model?: string;
  stream?: boolean;
  tools?: ToolDefinition[];
  system?: Content;
  instructions?: string;
  messages?: Item[];
  input?: Item[];
}

function getText(content: Content): string {
  if (!Array.isArray(content)) return content ?? '';
  return content.map((block) => block.text ?? (getText(block.content) || `<${block.type}>`)).join('\n');
}

function getRole({ role = 'user' }: Item): ModelMessage['role'] {
  return role === 'developer' ? 'system' : role;
}

/** One message for each content block, since hosts add context as a block of its own. */
function splitBlocks(item: Item): ModelMessage[] {
  const role = getRole(item);
  if (!Array.isArray(item.content)) return [{ role, text: getText(item.content) }];
  return item.content.map((block) =>
    block.type === 'tool_result'
      ? { role: 'tool', text: getText(block.content), callId: block.tool_use_id, isError: block.is_error }
      : { role, text: getText([block]) },
  );
}

function listToolNames(tools: ToolDefinition[] = []): string[] {
  return tools.flatMap((tool) =>
    tool.type === 'namespace'
      ? listToolNames(tool.tools).map((name) => `${tool.name}__${name}`)
      : [tool.function?.name ?? tool.name ?? tool.type],
  );
}

function createRequestParser(listMessages: (body: RequestBody) => ModelMessage[]): ModelProtocol['parseRequest'] {
  return (value) => {
    const body = value as RequestBody;
    const addedTools = (body.input ?? []).flatMap((item) => item.tools ?? []);
    return {
      model: body.model ?? '',
      stream: body.stream ?? false,
      tools: listToolNames([...(body.tools ?? []), ...addedTools]),
      messages: listMessages(body),
    };
  };
}

const formatDataEvent = (event: object): string => `data: ${JSON.stringify(event)}\n\n`;

const formatNamedEvents = (events: ({ type: string } & Record<string, unknown>)[]): string =>
  events.map((event) => `event: ${event.type}\n${formatDataEvent(event)}`).join('');

function createMessage({ id, model, text, calls }: ModelResponse): {
  content: { type: string; text?: string; input?: unknown }[];
  stop_reason: string;
} & Record<string, unknown> {
  const toolUses = calls.map((call) => ({ type: 'tool_use', id: call.id, name: call.tool, input: call.input }));
  return {
    id,
    type: 'message',
    role: 'assistant',
    model,
    content: calls.length > 0 ? toolUses : [{ type: 'text', text }],
    stop_reason: calls.length > 0 ? 'tool_use' : 'end_turn',
    usage: { input_tokens: 1, output_tokens: 1 },
  };
}

const messagesProtocol: ModelProtocol = {
  route: /\/messages(?:\?|$)/,
  parseRequest: createRequestParser(({ system, messages = [] }) => [
    { role: 'system', text: getText(system) },
    ...messages.flatMap(splitBlocks),
  ]),
  formatResponse: createMessage,
  formatEventStream(response) {
    const message = createMessage(response);
    const blockEvents = message.content.flatMap((block, index) => {
      const [start, delta] =
        block.type === 'text'
          ? [{ text: '' }, { type: 'text_delta', text: block.text }]
          : [{ input: {} }, { type: 'input_json_delta', partial_json: JSON.stringify(block.input) }];
      return [
        { type: 'content_block_start', index, content_block: { ...block, ...start } },
        { type: 'content_block_delta', index, delta },
        { type: 'content_block_stop', index },
      ];
    });
    return formatNamedEvents([
      { type: 'message_start', message: { ...message, content: [], stop_reason: null } },
      ...blockEvents,
      { type: 'message_delta', delta: { stop_reason: message.stop_reason }, usage: message.usage },
      { type: 'message_stop' },
    ]);
  },
};

function createChatChoice({ text, calls }: ModelResponse): { message: object; finish_reason: string } {
  const toolCalls = calls.map(({ id, tool, input }, index) => ({
    index,
    id,
    type: 'function',
    function: { name: tool, arguments: JSON.stringify(input) },
  }));
  return {
    message: { role: 'assistant', content: text, ...(calls.length > 0 && { tool_calls: toolCalls }) },
    finish_reason: calls.length > 0 ? 'tool_calls' : 'stop',
  };
}

const CHAT_USAGE = { prompt_tokens: 10, completion_tokens: 1, total_tokens: 11 };

const chatCompletionsProtocol: ModelProtocol = {
  route: /\/chat\/completions/,
  parseRequest: createRequestParser(({ messages = [] }) =>
    messages.flatMap((item) =>
      item.role === 'tool'
        ? { role: 'tool', text: getText(item.content), callId: item.tool_call_id }
        : splitBlocks(item),
    ),
  ),
  formatResponse: (response) => ({
    id: response.id,
    object: 'chat.completion',
    model: response.model,
    choices: [{ index: 0, ...createChatChoice(response) }],
    usage: CHAT_USAGE,
  }),
  formatEventStream(response) {
    const { message, finish_reason } = createChatChoice(response);
    const chunk = { id: response.id, object: 'chat.completion.chunk', created: 0, model: response.model };
    return [
      formatDataEvent({ ...chunk, choices: [{ index: 0, delta: message, finish_reason: null }] }),
      formatDataEvent({ ...chunk, choices: [{ index: 0, delta: {}, finish_reason }], usage: CHAT_USAGE }),
      'data: [DONE]\n\n',
    ].join('');
  },
};

function createResponsesResult({ id, text, calls }: ModelResponse): { id: string; output: object[]; usage: object } {
  const items = calls.map(({ id: call_id, tool: name, namespace, input }) =>
    typeof input === 'string'
      ? { type: 'custom_tool_call', call_id, name, input }
      : { type: 'function_call', call_id, name, namespace, arguments: JSON.stringify(input) },
  );
  const message = { type: 'message', id, role: 'assistant', content: [{ type: 'output_text', text }] };
  return {
    id,
    output: calls.length > 0 ? items : [message],
    usage: { input_tokens: 1, output_tokens: 1, total_tokens: 2 },
  };
}

const responsesProtocol: ModelProtocol = {
  route: /\/responses/,
  parseRequest: createRequestParser(({ instructions = '', input = [] }) => [
    { role: 'system', text: instructions },
    ...input.flatMap((item): ModelMessage[] => {
      if (item.role) return splitBlocks(item);
      if (!item.type?.endsWith('_output')) return [{ role: 'assistant', text: '' }];
      return [{ role: 'tool', text: getText(item.output), callId: item.call_id }];
    }),
  ]),
  formatResponse: createResponsesResult,
  formatEventStream(response) {
    const result = createResponsesResult(response);
    return formatNamedEvents([
      { type: 'response.created', response: { id: response.id } },
      ...result.output.map((item) => ({ type: 'response.output_item.done', item })),
      { type: 'response.completed', response: result },
    ]);
  },
};

export const COMMON_PROTOCOLS: readonly ModelProtocol[] = [
  messagesProtocol,
  chatCompletionsProtocol,
  responsesProtocol,
];
