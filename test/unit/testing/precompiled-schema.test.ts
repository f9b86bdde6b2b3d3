import fs from 'node:fs';
import { runInThisContext } from 'node:vm';
import { build } from 'esbuild';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { withPrecompiledSchemas } from '../../../scripts/precompile-schemas.ts';
import { scenarioSchema } from '../../../src/testing/scenarios/schema.ts';
import { REPO } from '../../support/files.ts';
import { assertProperty } from '../../support/properties.ts';

/** `value` and every map and list in it. */
const listContainers = (value) =>
  typeof value === 'object' && value ? [value, ...Object.values(value).flatMap(listContainers)] : [];

test('the precompiled scenario schema accepts exactly what zod accepts, and returns it without zod', async () => {
  const { outputFiles } = await build({
    entryPoints: [`${REPO}/src/testing/scenarios/schema.ts`],
    plugins: [withPrecompiledSchemas],
    bundle: true,
    platform: 'node',
    format: 'iife',
    mainFields: ['module', 'main'],
    globalName: 'schemas',
    packages: 'external',
    write: false,
    logLevel: 'error',
  });
  // Without `require`, the fallback to zod throws.
  const precompiled = runInThisContext(`(() => { ${outputFiles[0].text}; return schemas.scenarioSchema; })()`);
  const isAccepted = (value) => {
    try {
      return precompiled.safeParse(value).data === value;
    } catch {
      return false;
    }
  };
  const scenarios = fs
    .globSync(`${REPO}/test/conformance/*/scenarios/*.plugport.yaml`)
    .flatMap((file) => parseAllDocuments(fs.readFileSync(file, 'utf8')).map((document) => document.toJS()));
  expect(scenarios.filter((scenario) => !isAccepted(scenario))).toEqual([]);

  const replacement = fc.constantFrom(undefined, null, true, 1, Infinity, '', 'a', '../a', [], ['a'], {}, { a: [1] });
  const newKey = fc.constantFrom('prompt', 'command', 'compact', 'arguments', 'model', 'text', 'other');
  const key = fc.oneof(fc.nat(), newKey);
  await assertProperty(
    fc.property(fc.constantFrom(...scenarios), fc.nat(), key, replacement, (original, index, keyOrIndex, value) => {
      const scenario = structuredClone(original);
      const containers = listContainers(scenario);
      const container = containers[index % containers.length];
      const keys = Object.keys(container);
      container[typeof keyOrIndex === 'string' ? keyOrIndex : keys[keyOrIndex % keys.length]] = value;
      expect(isAccepted(scenario)).toBe(scenarioSchema.safeParse(scenario).success);
    }),
    1000,
  );
});
