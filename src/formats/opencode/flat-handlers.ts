// Hook handlers in the form of an ejected plugin file: each template is one string with placeholders.
import { mapValues } from '../../ir/json.ts';
import type { Handler, Template, TemplateSegment } from '../../ir/types.ts';
import { parsePlaceholders, printPlaceholders } from '../../syntax/placeholders.ts';

type GenericHandler<Text> =
  | { type: 'shell'; command: Text; shell?: string }
  | { type: 'exec'; command: Text; args: Text[] }
  | { type: 'http'; url: Text; headers: Record<string, Text>; allowedEnv: string[] }
  | Exclude<Handler, { type: 'shell' | 'exec' | 'http' }>;

export type FlatHandler = GenericHandler<string>;

function mapText<From, To>(handler: GenericHandler<From>, map: (text: From) => To): GenericHandler<To> {
  switch (handler.type) {
    case 'shell':
      return { ...handler, command: map(handler.command) };
    case 'exec':
      return { ...handler, command: map(handler.command), args: handler.args.map(map) };
    case 'http':
      return { ...handler, url: map(handler.url), headers: mapValues(handler.headers, map) };
    default:
      return handler;
  }
}

export function flattenHandler(handler: Handler): FlatHandler {
  return mapText<Template, string>(handler, (template) => printPlaceholders(template, ({ spelling }) => spelling));
}

export function restoreHandler(handler: FlatHandler): Handler {
  return mapText(handler, (text) =>
    parsePlaceholders(text).map((segment): TemplateSegment =>
      segment.type === 'text' || segment.type === 'variable' || segment.type === 'option' || segment.type === 'env'
        ? segment
        : { type: 'text', text: segment.spelling },
    ),
  );
}
