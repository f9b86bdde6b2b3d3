import { expect, test } from 'vitest';
import { runPlugport } from '../../support/cli.ts';

test("explain prints a code's summary, an example and its fix", () => {
  expect(runPlugport(['explain', 'path-undotted'])).toEqual({
    code: 0,
    stderr: '',
    stdout: `path-undotted (error)
A declared path does not start with \`./\`, as the host requires.

Example: Claude Code accepts \`commands\` only with \`./\` in front.
Fix: Write \`./commands\`.
`,
  });
});

test('explain suggests the closest code for an unknown one', () => {
  expect(runPlugport(['explain', 'path-undoted'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('Did you mean `path-undotted`?'),
  });
});
