import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { HOSTS } from '../../../src/formats/registry.ts';
import { createEmptyInstruction, createFileLocation } from '../../../src/ir/constructors.ts';
import { createLiteral, getRawText } from '../../../src/ir/segments.ts';
import type { Prompt } from '../../../src/ir/types.ts';
import type { PromptPolyfill } from '../../../src/polyfills/polyfill.ts';
import { applyFooter, NO_TEMPLATE, revertFooter, type Mark } from '../../../src/polyfills/prompt-footer.ts';
import { applySkillPrefix, revertSkillPrefix } from '../../../src/polyfills/skill-prefix.ts';
import { applySkillRelativeRoot, revertSkillRelativeRoot } from '../../../src/polyfills/skill-relative-root.ts';
import { parsePrompt } from '../../../src/syntax/parse-prompt.ts';
import { assertProperty, createTextArbitrary } from '../../support/properties.ts';

const { dialect, polyfills = [] } = HOSTS.codebuddy;
const getPolyfill = (stage: PromptPolyfill['stage']) =>
  polyfills.find((item) => item.stage === stage) as PromptPolyfill;
const name = fc.stringMatching(/^[a-z]{1,8}$/);

test('escaped text reverts to the literal text', async () => {
  const escapes = getPolyfill('text');
  const pieces = [
    '$1',
    '$10',
    '$1.50',
    '$ARGUMENTS',
    '${HOME}',
    '${K:-d}',
    '!`ls`',
    '!`true`',
    '$',
    '!',
    ' ',
    '\n',
    'a',
  ];
  const text = fc.array(fc.constantFrom(...pieces)).map((items) => items.join(''));
  const { command, skill, agent } = dialect.syntax;
  await assertProperty(
    fc.property(text, fc.constantFrom(command, skill, agent), (original, syntax) => {
      const prompt = parsePrompt(escapes.apply(original, syntax), { dialect, syntax });
      expect(escapes.revert(prompt, syntax, dialect)).toEqual(createLiteral(original));
    }),
  );
});

test('a guarded shell block reverts to the checked command', async () => {
  const guard = getPolyfill('shell-block');
  const syntax = dialect.syntax.command;
  const command = createTextArbitrary(['git status', "'", '"', ' | ', '\nelse ', '\nfi', '${CLAUDE_PLUGIN_ROOT}'])
    .filter((text) => !/[`\\]/.test(text))
    .map((text) => `echo ${text}`);
  await assertProperty(
    fc.property(command, (original) => {
      const prompt = parsePrompt(`!\`${guard.apply(original, syntax)}\``, { dialect, syntax });
      const blocks = guard.revert(prompt, syntax, dialect);
      expect(blocks.map((block) => block.type === 'shell' && [block.run, getRawText(block.command)])).toEqual([
        ['checked', original],
      ]);
    }),
  );
});

test('a footer reverts to its marks, and text before and after it is kept', async () => {
  const text = createTextArbitrary(['word', '\n', '<!-- comment -->', '-->', '<!-- plugport end -->\n']);
  const marks = fc.subarray<Mark>(['command', 'user-only', 'inline', 'alias=a:b', NO_TEMPLATE], { minLength: 1 });
  await assertProperty(
    fc.property(text, text, marks, fc.array(name), (before, after, expectedMarks, lines) => {
      const component = createEmptyInstruction('c', createFileLocation('c.md'));
      component.prompt = createLiteral(applyFooter(before, expectedMarks, lines) + after);
      expect(revertFooter(component)).toEqual(expectedMarks);
      expect(component.prompt).toEqual(createLiteral(before + after));
    }),
  );
});

test("a reference with the host's prefix reverts to a slash command", async () => {
  const { capabilities } = HOSTS.codex;
  await assertProperty(
    fc.property(name, name, (plugin, skill) => {
      const prompt = createLiteral(`Run ${applySkillPrefix(`${plugin}:${skill}`, capabilities)}.`);
      expect(getRawText(prompt)).not.toContain('/');
      revertSkillPrefix(prompt, plugin, capabilities!);
      expect(getRawText(prompt)).toBe(`Run /${plugin}:${skill}.`);
    }),
    50,
  );
});

test("a path from the skill's directory reverts to the plugin root", async () => {
  const syntax = dialect.syntax.skill;
  await assertProperty(
    fc.property(fc.array(name, { minLength: 1, maxLength: 4 }), name, (directories, file) => {
      const skillFile = `${directories.join('/')}/SKILL.md`;
      const text = `${applySkillRelativeRoot('${CLAUDE_SKILL_DIR}', skillFile)}/${file}`;
      const prompt: Prompt = revertSkillRelativeRoot(parsePrompt(text, { dialect, syntax }), skillFile);
      expect(prompt).toMatchObject([{ type: 'variable', name: 'pluginRoot' }, { text: `/${file}` }]);
    }),
    50,
  );
});
