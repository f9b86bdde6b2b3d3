import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { renderCompatibilityPage } from '../../../scripts/docs/compatibility.ts';
import { REPO } from '../../support/files.ts';

test('docs/compatibility.md is current; `node scripts/docs/compatibility.ts` writes it', async () => {
  expect(fs.readFileSync(path.join(REPO, 'docs/compatibility.md'), 'utf8')).toBe(await renderCompatibilityPage());
});
