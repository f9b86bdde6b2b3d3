import { expect, test } from 'vitest';
import { listCandidates } from '../../../src/cli/completion/candidates.ts';
import { createProgram } from '../../../src/cli/program.ts';
import { FORMATS } from '../../../src/ir/format.ts';

test.each([
  ['marketplace re', ['remove']],
  ['help conv', ['convert']],
  ['_', []],
  ['convert --to ', [...FORMATS, 'all']],
  ['convert --to = ', [...FORMATS, 'all']],
  ['convert --to =', [...FORMATS, 'all']],
  ['test --to codex,open', ['codex,opencode']],
  ['install --to codex,open', ['codex,opencode']],
  ['convert --to=zc', ['--to=zcode']],
  ['convert --to codebuddy,code', ['codebuddy,codex']],
  ['inspect --from a', ['agent-plugins']],
  ['validate --format s', ['sarif']],
  ['try hook . --too', ['--tool']],
  ['explain model-unm', ['model-unmapped']],
  ['convert -o ', []],
  ['link opencode ', []],
])('%j completes to %j', async (line, expected) => {
  const words = line.split(' ');
  expect(await listCandidates(createProgram(), words.slice(0, -1), words.at(-1)!)).toEqual(expected);
});
