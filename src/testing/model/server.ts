import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text as readText } from 'node:stream/consumers';
import type {
  ModelMessage,
  ModelProtocol,
  ModelRequest,
  ModelResponse,
  ModelStep,
  ScriptedModel,
} from '../../formats/driver-environment.ts';
import { findEmbeddedStep } from './embedded-script.ts';
import { COMMON_PROTOCOLS } from './protocols.ts';

/** What the model says when its script has no further step. */
export const FINAL_RESPONSE = { text: 'done' };

function createRequest(fields: Pick<ModelRequest, 'model' | 'tools' | 'messages' | 'headers' | 'body'>): ModelRequest {
  const listTexts = (role: ModelMessage['role']): string[] =>
    fields.messages.filter((message) => message.role === role).map(({ text }) => text);
  return {
    ...fields,
    system: listTexts('system').join('\n'),
    user: listTexts('user'),
    results: listTexts('tool'),
    text: fields.messages.map(({ text }) => text).join('\n'),
  };
}

function createResponse(step: ModelStep, model: string, callId: string): ModelResponse {
  const response = { id: `response_${callId}`, model, text: '', calls: [] };
  if ('text' in step) return { ...response, text: step.text };
  const calls = [step].flat().map((call, index) => ({ input: {}, ...call, id: index ? `${callId}_${index}` : callId }));
  return { ...response, calls };
}

/** Starts a model on a loopback port. It speaks `protocol` in addition to the common protocols. */
export async function startScriptedModel(protocol?: ModelProtocol): Promise<ScriptedModel> {
  const protocols = protocol ? [protocol, ...COMMON_PROTOCOLS] : COMMON_PROTOCOLS;
  const listeners: (() => void)[] = [];

  async function handleRequest(incoming: IncomingMessage): Promise<object | string> {
    const { url: path = '', headers } = incoming;
    const body: unknown = JSON.parse((await readText(incoming)) || '{}');
    if (path.includes('count_tokens')) return { input_tokens: 1 };
    const wireFormat = protocols.find(({ route }) => route.test(path));
    if (!wireFormat) {
      model.posts.push({ path, body });
      return {};
    }
    const { stream, ...fields } = wireFormat.parseRequest(body, path);
    const request = createRequest({ ...fields, headers, body });
    const callId = `call_${model.requests.push(request)}`;
    for (const listener of listeners) listener();
    // A request without tools is auxiliary, such as one for a title, even if it quotes a script.
    const embeddedStep = request.tools.length > 0 ? findEmbeddedStep(request.messages) : undefined;
    const step = (await model.respond?.(request, callId)) ?? embeddedStep ?? FINAL_RESPONSE;
    const response = createResponse(step, request.model, callId);
    return stream ? wireFormat.formatEventStream(response) : wireFormat.formatResponse(response);
  }

  const server = createServer((incoming, outgoing) => {
    handleRequest(incoming).then(
      (result) =>
        typeof result === 'string'
          ? outgoing.writeHead(200, { 'content-type': 'text/event-stream' }).end(result)
          : outgoing.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(result)),
      (error: unknown) => outgoing.writeHead(400).end(String(error)),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const model: ScriptedModel = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests: [],
    posts: [],
    onRequest: (listener) => void listeners.push(listener),
    getTraffic(startIndex) {
      const requests = model.requests.slice(startIndex);
      const lastRequest =
        requests.findLast(({ tools }) => tools.length > 0) ??
        requests.at(-1) ??
        createRequest({ model: '', tools: [], messages: [], headers: {}, body: {} });
      return { ...lastRequest, requests };
    },
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
  return model;
}
