import type { Files } from '../../support/files.ts';

/**
 * A source with one defect, and every expected diagnostic as `SEVERITY CODE FILE` plus the text at its location.
 * Without that text the location is the start of the file.
 */
export type Defect = [title: string, files: Files, ...findings: string[]];

export const createMarkdown = (frontmatter: string, body = 'Do it.\n') => `---\n${frontmatter}\n---\n${body}`;
export const createDescribedMarkdown = (more = '', body?: string) =>
  createMarkdown(`description: Does it${more && `\n${more}`}`, body);

export const createHooksConfig = (handler: object, group: object = {}, event = 'PreToolUse') => ({
  hooks: { [event]: [{ ...group, hooks: [{ type: 'command', command: 'true', ...handler }] }] },
});

/** Formats an expected diagnostic as the tests print an actual one. */
export function formatExpectedLine(finding: string, files: Files) {
  const [, head, file = '', text] = /^(\S+ \S+) (\S+)(?: (.+))?$/s.exec(finding) ?? [];
  const value = files[file];
  const content = typeof value === 'string' ? value : (JSON.stringify(value, null, 2) ?? '');
  const offset = text === undefined ? 0 : content.indexOf(text);
  if (offset < 0) throw new Error(`${file} does not hold ${text}`);
  const lines = content.slice(0, offset).split('\n');
  return `${head} ${file}:${lines.length}:${lines.at(-1)!.length + 1}`;
}
