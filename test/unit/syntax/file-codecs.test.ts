import { expect, onTestFinished, test } from 'vitest';
import { claude } from '../../../src/formats/claude/dialect.ts';
import { createFileLocation } from '../../../src/ir/constructors.ts';
import { getRawText } from '../../../src/ir/segments.ts';
import { createDataNode } from '../../../src/syntax/data-node.ts';
import { FILE_CODECS } from '../../../src/syntax/file-codecs.ts';
import { createPlugin, planPort, readPlan } from '../../support/port.ts';

/** A file format that no host has: the prompt is one more field, as in a TOML command. */
const jsonCodec = {
  extension: '.json',
  encode: (fields: object, prompt: string) => JSON.stringify({ ...fields, prompt }),
  decode(source: string, file: string) {
    const { prompt, ...fields } = JSON.parse(source);
    const location = createFileLocation(file);
    return {
      frontmatter: createDataNode(fields, location),
      hasFrontmatter: true,
      body: prompt,
      bodyLocation: location,
    };
  },
};

test("the emitter and the reader use the codec that the host's layout names for commands", async () => {
  Object.assign(FILE_CODECS, { json: jsonCodec });
  Object.assign(claude.layout, { fileCodecs: { command: 'json' } });
  onTestFinished(() => void (claude.layout.fileCodecs = undefined));
  const source = await createPlugin('zcode', {
    'commands/review.md': '---\ndescription: Reviews a file\n---\nReview $ARGUMENTS.',
    'agents/critic.md': '---\nname: critic\ndescription: Finds faults\n---\nFind faults.',
  });

  const plan = await planPort(source, 'claude');
  expect(plan.text('agents/critic.md')).toMatch(/^---\nname: critic\n/);
  expect(plan.json('commands/review.json')).toEqual({ description: 'Reviews a file', prompt: 'Review $ARGUMENTS.' });

  const { commands, agents } = (await readPlan(plan, 'claude', 'p')).plugin;
  expect(commands).toMatchObject([{ name: 'review', description: 'Reviews a file' }]);
  expect(getRawText(commands[0].prompt)).toBe('Review $ARGUMENTS.');
  expect(agents).toMatchObject([{ name: 'critic' }]);
});
