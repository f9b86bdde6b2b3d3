// One IR file with every kind of component, written in each format.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { convert } from '../../src/index.ts';
import { FORMATS } from '../../src/ir/format.ts';
import { REPO, createTemporaryDirectory, readFiles } from '../support/files.ts';
import { formatGoldenJson } from './golden-text.ts';

const RICH_IR = path.join(REPO, 'fixtures/ir/rich.ir.json');
const EMBEDDED_PROGRAMS = new Map(
  Object.entries(readFiles(path.join(REPO, 'dist/embedded'))).map(([name, text]) => [text, name]),
);

/** Embedded programs and the hashes in receipts change with every build, so they are replaced by their names. */
function formatFile(directory, file, text) {
  const mode = fs.statSync(path.join(directory, file)).mode & 0o100 ? ' (executable)' : '';
  const program = EMBEDDED_PROGRAMS.get(text);
  return `==> ${file}${mode} <==\n${program ? `[${program}]\n` : text.replace(/\b[0-9a-f]{64}\b/g, '[sha256]')}`;
}

test.each(FORMATS)('%s', async (to) => {
  const out = createTemporaryDirectory();
  const { plugins, diagnostics } = await convert(RICH_IR, { to, out, allowUnsafe: true });
  expect(plugins).toMatchObject([{ written: true }]);
  const files = Object.entries(readFiles(out)).map(([file, text]) => formatFile(out, file, text));
  await expect(files.join('\n')).toMatchFileSnapshot(`expected/emitters/${to}.txt`);
  const report = formatGoldenJson({ components: plugins[0].components, diagnostics }, out);
  await expect(report).toMatchFileSnapshot(`expected/emitters/${to}.report.json`);
});
