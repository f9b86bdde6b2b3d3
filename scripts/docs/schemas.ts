import * as z from 'zod';
import { createIrJsonSchema } from '../../src/formats/readers/ir-file.ts';
import { HOSTS, LAYOUT_DIALECTS } from '../../src/formats/registry.ts';
import { lockfileSchema } from '../../src/install/sync/lockfile.ts';
import { scenarioSchema } from '../../src/testing/scenarios/schema.ts';
import { configSchema } from '../../src/validate/config-schema.ts';
import { renderHooksSchema, renderManifestSchema, type HostSchemas } from './host-schemas.ts';

// Formats with an official schema are skipped.
const hosts = await Promise.all(
  LAYOUT_DIALECTS.filter(({ layout }) => !layout.manifestSchema).map(async (dialect) => {
    const { schemas } = await HOSTS[dialect.format].loadChecks();
    return { dialect, schemas: schemas as HostSchemas };
  }),
);

/** Renders each file under schemas/, keyed by path. */
export function renderSchemaFiles(): Record<string, string> {
  const $schema = 'http://json-schema.org/draft-07/schema#';
  const files: [string, object][] = [
    ['config', z.toJSONSchema(configSchema, { target: 'draft-7' })],
    ['ir', createIrJsonSchema()],
    ['lockfile', z.toJSONSchema(lockfileSchema, { target: 'draft-7' })],
    ['scenario', z.toJSONSchema(scenarioSchema, { target: 'draft-7' })],
    ...hosts.flatMap(({ dialect, schemas }): [string, object][] => [
      [
        `${dialect.format}-plugin`,
        { $schema, title: `${dialect.title} plugin manifest`, ...renderManifestSchema(dialect, schemas) },
      ],
      [
        `${dialect.format}-hooks`,
        { $schema, title: `${dialect.title} hooks file`, ...renderHooksSchema(dialect, schemas) },
      ],
    ]),
  ];
  return Object.fromEntries(
    files.map(([name, schema]) => [`schemas/${name}.schema.json`, `${JSON.stringify(schema, null, 2)}\n`]),
  );
}
