import type { ModelRequest, ModelStep } from '../../formats/driver-environment.ts';
import { FINAL_RESPONSE } from '../model/server.ts';

interface PendingRequest {
  request: ModelRequest;
  callId: string;
  respond: (step: ModelStep) => void;
}

/** The host sent no further request in this conversation. */
export class ConversationEnded extends Error {}

/** The model's side of one agent's turn, so that a script can be written as sequential code. */
export class Conversation {
  readonly requests: ModelRequest[] = [];
  /** The number of requests that got text, which asks the host to end the turn. */
  textResponseCount = 0;
  private readonly queue: PendingRequest[] = [];
  private update = Promise.withResolvers<void>();
  private hasEnded = false;

  /** Resolves with the script's response to `request`. */
  receiveRequest(request: ModelRequest, callId: string): Promise<ModelStep> {
    if (this.hasEnded) return Promise.resolve(FINAL_RESPONSE);
    this.requests.push(request);
    return new Promise((respond) => {
      this.queue.push({ request, callId, respond });
      this.update.resolve();
    });
  }

  /** The oldest request without a response. Rejects with `ConversationEnded` if none arrives before `end`. */
  async waitForRequest(): Promise<PendingRequest> {
    for (;;) {
      const [pending] = this.queue;
      if (pending) return pending;
      if (this.hasEnded) throw new ConversationEnded();
      await this.update.promise;
      this.update = Promise.withResolvers();
    }
  }

  /** Responds to the next request, and returns the id of the call in `step`. */
  async sendResponse(step: ModelStep): Promise<string> {
    const { callId, respond } = await this.waitForRequest();
    this.queue.shift();
    if ('text' in step) this.textResponseCount++;
    respond(step);
    return callId;
  }

  end(): void {
    this.hasEnded = true;
    for (const { respond } of this.queue.splice(0)) respond(FINAL_RESPONSE);
    this.update.resolve();
  }
}
