// A script that is part of a prompt. It needs no state in the model, so it works for any number of concurrent sessions.
import type { ModelMessage, ModelStep } from '../../formats/driver-environment.ts';

const EMBEDDED_SCRIPT = /PLAN([\da-f]+)END/g;

/** Text for any position in a prompt. The model responds with `steps` in order, and then with "done". */
export function embedScript(...steps: ModelStep[]): string {
  return `PLAN${Buffer.from(JSON.stringify(steps)).toString('hex')}END`;
}

/** The next step of the last script in the user messages, if there is one. */
export function findEmbeddedStep(messages: readonly ModelMessage[]): ModelStep | undefined {
  const scripts = messages.map(({ role, text }) =>
    role === 'user' ? [...text.matchAll(EMBEDDED_SCRIPT)].at(-1)?.[1] : undefined,
  );
  const scriptIndex = scripts.findLastIndex((script) => script !== undefined);
  const script = scripts[scriptIndex];
  if (script === undefined) return undefined;
  const roles = messages.slice(scriptIndex).map(({ role }) => role);
  const responseCount = roles.filter((role, index) => role === 'assistant' && roles[index - 1] !== 'assistant').length;
  return (JSON.parse(Buffer.from(script, 'hex').toString()) as ModelStep[])[responseCount];
}
