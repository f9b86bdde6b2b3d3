// The `tool_response` of Gemini CLI and of the hosts derived from it, which has the model's text in `llmContent`.
import { isObject } from '../../ir/json.ts';
import type { Json, JsonObject } from '../../ir/types.ts';
import { extractText } from '../tool-results.ts';

/** `llmContent` is text, a part or a list of parts. */
export function extractModelText(response: Json | undefined): string {
  return extractText(isObject(response) && 'llmContent' in response ? response.llmContent : response);
}

export function createToolResponse(llmContent: string, returnDisplay = llmContent): JsonObject {
  return { llmContent, returnDisplay };
}

/** Removes the element in which Gemini CLI wraps the output of commands and servers. */
export function unwrapUntrusted(text: string): string {
  return text.replace(/<untrusted_context[^>\n]*>\n|\n<\/untrusted_context>/g, '');
}

/** Splits Gemini CLI's description of a finished command. */
export function parseShellResult(text: string): { output: string; exitCode: number } {
  const result = text
    .replace(/^Output: /, '')
    .replace(/(?:\n(?:Signal|Background PIDs|Process Group PGID): .*){1,3}$/, '');
  const exit = /\nExit Code: (\d+)$/.exec(result);
  return { output: result.slice(0, exit?.index).replace(/^\(empty\)$/, ''), exitCode: Number(exit?.[1] ?? 0) };
}
