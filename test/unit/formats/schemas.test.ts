import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { runInThisContext } from 'node:vm';
import * as fc from 'fast-check';
import { beforeAll, describe, expect, it } from 'vitest';
import * as z from 'zod';
import { renderHooksSchema, renderManifestSchema } from '../../../scripts/docs/host-schemas.ts';
import { getKeyEffect } from '../../../src/formats/key-tables.ts';
import { formatEventName } from '../../../src/formats/event-names.ts';
import { HOSTS, LAYOUT_DIALECTS } from '../../../src/formats/registry.ts';
import { runPlugport } from '../../support/cli.ts';
import { createTemporaryDirectory, createTree, REPO } from '../../support/files.ts';
import { assertProperty } from '../../support/properties.ts';
import { validateTree } from '../../support/validate.ts';

const FORMATS = Object.keys(HOSTS);
const loadSchemas = async (format) => (await HOSTS[format].loadChecks()).schemas;

describe('the precompiled schemas of the bundles', () => {
  let bundles: { text: string }[];
  // Vitest rewrites the source text of predicates, so the plugin runs in a plain Node.js process.
  beforeAll(() => {
    const script = `import { build } from 'esbuild';
      import { withPrecompiledSchemas } from './scripts/precompile-schemas.ts';
      const entryPoints = ${JSON.stringify(FORMATS)}.map((format) => 'src/formats/' + format + '/schemas.ts');
      const options = { bundle: true, write: false, globalName: 'schemas', outdir: 'unused' };
      const { outputFiles } = await build({ ...options, entryPoints, plugins: [withPrecompiledSchemas] });
      console.log(JSON.stringify(outputFiles.map(({ text }) => ({ text }))));`;
    const options = { cwd: REPO, encoding: 'utf8', maxBuffer: 1 << 26 } as const;
    bundles = JSON.parse(execFileSync(process.execPath, ['--input-type=module', '-e', script], options));
  }, 60_000);

  it.each(FORMATS)('accept exactly the values that zod accepts for %s, without zod', async (format) => {
    const precompiled = runInThisContext(`(() => { ${bundles[FORMATS.indexOf(format)].text}; return schemas; })()`);
    const source = fs.readFileSync(path.join(REPO, 'src/formats', format, 'schemas.ts'), 'utf8');
    const word = fc.constantFrom(...new Set(source.match(/[\w$-]+(?=[:',])/g)), 'type', 'source');
    const scalar = fc.oneof(
      word,
      fc.constantFrom<unknown>(null, true, false, 1, '', './a', 'a b', 'https://a.example'),
    );
    const { object } = fc.letrec((tie) => ({
      value: fc.oneof({ maxDepth: 3 }, scalar, fc.array(tie('value'), { maxLength: 2 }), tie('object')),
      object: fc.dictionary(word, tie('value'), { maxKeys: 6, noNullPrototype: true }),
    }));
    const schemas = Object.entries<z.ZodType>(await loadSchemas(format));
    await assertProperty(
      fc.property(object, (value) => {
        for (const [name, schema] of schemas) {
          const expected = schema.safeParse(value).error?.issues;
          const actual = precompiled[name].safeParse(value);
          // zod would return a copy of the value.
          if (expected) expect(actual.error?.issues).toEqual(expected);
          else expect(actual.data).toBe(value);
        }
      }),
      200,
    );
  });

  it.each([['validate'], ['convert', '--to', 'opencode', '-o', 'output']])(
    'let %s load zod only for a value that fails',
    (command, ...options) => {
      const loadsZod = (timeout) => {
        const handler = { type: 'command', command: 'true', timeout };
        const cwd = createTemporaryDirectory({
          'probe.cjs': `process.on('exit', () => console.error('zod:' + ('__zod_globalConfig' in globalThis)));`,
          'p/.claude-plugin/plugin.json': { name: 'p', version: '1.0.0', homepage: 'https://example.com' },
          'p/commands/run.md': '---\ndescription: Runs\n---\nRun it.\n',
          'p/hooks/hooks.json': { hooks: { Stop: [{ hooks: [handler] }] } },
        });
        const env = { NODE_OPTIONS: '--require ./probe.cjs' };
        const { stdout, stderr } = runPlugport([command, 'p', ...options, '--json'], { cwd, env });
        expect(stdout.includes('`timeout` must be a number.')).toBe(typeof timeout === 'string');
        return /zod:(\w+)/.exec(stderr)?.[1];
      };
      expect([loadsZod(5), loadsZod('5')]).toEqual(['false', 'true']);
    },
  );
});

describe.each(LAYOUT_DIALECTS.filter(({ layout }) => !layout.manifestSchema))(
  'the JSON Schemas of $format',
  (dialect) => {
    const { format, layout } = dialect;

    it('reject a manifest value of the wrong type, as the validator does', async () => {
      const json = renderManifestSchema(dialect, await loadSchemas(format));
      const schema = z.fromJSONSchema(json);
      const valid = { name: 'p', version: '1.0.0' };
      expect(schema.safeParse(valid).success).toBe(true);
      const keys = Object.keys(json.properties!).filter((key) => !schema.safeParse({ ...valid, [key]: 1 }).success);
      expect(keys).toEqual(expect.arrayContaining(['name', 'version', 'author', 'mcpServers']));
      // The readers treat a `settings` that is not an object as empty.
      for (const key of keys.filter((key) => key !== 'settings')) {
        const tree = createTree({ [layout.manifest]: `{"name": "p",\n"${key}": 1}` });
        const diagnostics = await validateTree(tree, { from: format });
        expect(
          diagnostics.filter(({ line }) => line === 2),
          key,
        ).not.toEqual([]);
      }
    });

    it('reject a handler value of the wrong type, as the validator does', async () => {
      const schema = z.fromJSONSchema(renderHooksSchema(dialect, await loadSchemas(format)));
      const createHooks = (fields) => {
        const handlers = [{ type: 'command', command: 'true', ...fields }];
        return layout.hooks.shape === 'flat'
          ? { PreToolUse: handlers }
          : { hooks: { [formatEventName('PreToolUse', dialect)]: [{ hooks: handlers }] } };
      };
      expect(schema.safeParse(createHooks({})).success).toBe(true);
      const keys = layout.hooks.keys.filter((key) => !schema.safeParse(createHooks({ [key]: {} })).success);
      expect(keys).toContain('timeout');
      for (const key of keys) {
        const files = {
          [layout.manifest]: { name: 'p' },
          [layout.locations.hooks!.defaults[0]]: createHooks({ [key]: {} }),
        };
        const diagnostics = await validateTree(createTree(files), { from: format });
        expect(
          diagnostics.map(({ severity }) => severity),
          key,
        ).toContain('error');
      }
    });
  },
);

it('agrees with keys.ts and the dialect on the keys that a schema reports as ignored', async () => {
  const scopes = {
    manifest: 'manifest',
    handler: 'hook',
    server: 'mcp',
    command: 'command',
    skill: 'skill',
    agent: 'agent',
  } as const;
  const ignoredKeys = [];
  for (const format of FORMATS) {
    const schemas = await loadSchemas(format);
    for (const [name, scope] of Object.entries(scopes)) {
      for (const { shape = {} } of schemas[name]?.def.options ?? [schemas[name] ?? {}]) {
        for (const key of Object.keys(shape).filter((key) => shape[key].def.innerType?.def.params?.isIgnored)) {
          ignoredKeys.push({
            id: `${format} ${scope} ${key}`,
            effect: getKeyEffect({ format, key, value: true }, scope),
          });
        }
      }
    }
  }
  expect(ignoredKeys.length).toBeGreaterThan(30);
  expect(ignoredKeys.filter(({ effect }) => effect !== 'ignored' && effect !== 'unknown').map(({ id }) => id)).toEqual([
    // Active only with a setting of the user.
    'codebuddy skill hooks',
    // Ignored only in a `process` handler.
    'zcode hook timeout',
  ]);
});
