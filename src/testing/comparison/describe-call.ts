import type { CallStep } from '../scenarios/schema.ts';

const MAX_SUBJECT_LENGTH = 60;

function getSubject(step: CallStep): string | undefined {
  switch (step.tool) {
    case 'shell':
      return step.input.command;
    case 'read':
    case 'write':
    case 'edit':
      return step.input.path;
    case 'skill':
    case 'agent':
    case 'custom':
      return step.input?.name;
    case 'mcp':
      return `${step.input.server} ${step.input.tool}`;
    default:
      return undefined;
  }
}

/** Such as "`write notes.txt`". */
export function describeCall(step: CallStep): string {
  const subject = getSubject(step) ?? '';
  const shortSubject = subject.length > MAX_SUBJECT_LENGTH ? `${subject.slice(0, MAX_SUBJECT_LENGTH)}...` : subject;
  return `\`${`${step.tool} ${shortSubject}`.trim()}\``;
}
