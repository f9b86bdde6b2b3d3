// OpenCode 2 plugins can notify the user only through conversation messages, which are also model input.
import { getContentText, type Context, type ModelRequest } from './v2-api.ts';

const NOTICE_PREFIX = '[plugport] ';

export interface Notices {
  show(session: string, text: string): void;
  /** Queues notices during a turn, which a message would prolong. Resolves when in-flight notices are sent. */
  hold(session: string): Promise<unknown>;
  release(session: string): void;
}

export function createNotices({ session: api }: Context): Notices {
  const queues = new Map<string, string[]>();
  let lastSend: Promise<unknown> = Promise.resolve();
  const show = (sessionID: string, text: string): void => {
    const queue = queues.get(sessionID);
    const message = { sessionID, text: NOTICE_PREFIX + text, description: text, resume: false };
    if (queue) queue.push(text);
    else lastSend = lastSend.then(() => api.synthetic(message)).catch(() => console.error(message.text));
  };
  return {
    show,
    hold(session) {
      queues.set(session, queues.get(session) ?? []);
      return lastSend;
    },
    release(session) {
      const queue = queues.get(session) ?? [];
      queues.delete(session);
      for (const text of queue) show(session, text);
    },
  };
}

export function dropNotices(request: ModelRequest): void {
  const remaining = request.messages.filter(
    ({ role, content }) => role !== 'user' || !getContentText(content).startsWith(NOTICE_PREFIX),
  );
  // Providers reject a request that ends with an assistant message.
  if (remaining.at(-1)?.role !== 'assistant') request.messages = remaining;
}
