// Round-trips every corpus plugin through every format, in memory.
import fs from 'node:fs';
import path from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import * as z from 'zod';
import { convert } from '../../src/convert/convert.ts';
import { createEmitOptions } from '../../src/convert/emit-options.ts';
import { loadValidPlugins, readSource } from '../../src/convert/read-source.ts';
import { hasErrors } from '../../src/diagnostics/diagnostic.ts';
import { planPlugin } from '../../src/emitters/plan-plugin.ts';
import { HOSTS } from '../../src/formats/registry.ts';
import { FORMATS, isFormat } from '../../src/ir/format.ts';
import { FATES, hasBehaviorDifference, type ComponentReport } from '../../src/ir/plan.ts';
import type { Format, Plugin } from '../../src/ir/types.ts';
import { getCorpus, listRepositories } from '../support/corpus.ts';
import { REPO, createTemporaryDirectory, getCaseInput } from '../support/files.ts';
import { addPlanReaders } from '../support/port.ts';
import { runRoundTrip, type Trip } from '../support/round-trip.ts';

const AGENT_PLUGINS_SCHEMAS = path.join(REPO, '../shared/hosts/agent-plugins-schemas/1.0.0');
/** Returns the published JSON Schema for each file of a format's output. */
const OFFICIAL_SCHEMAS: Partial<Record<Format, () => Record<string, string>>> = {
  'agent-plugins': () => ({
    'plugin.json': path.join(AGENT_PLUGINS_SCHEMAS, 'plugin.schema.json'),
    'mcp.json': path.join(AGENT_PLUGINS_SCHEMAS, 'mcp.schema.json'),
  }),
  cursor: () => ({ '.cursor-plugin/plugin.json': getCursorSchemaPath('plugin') }),
};
const getCursorSchemaPath = (name: string) =>
  path.join(getCorpus(), `cursor/cursor--plugins/schemas/${name}.schema.json`);
const loadSchema = (file: string) =>
  z.fromJSONSchema(
    JSON.parse(fs.readFileSync(file, 'utf8'), (key, value) => (key === 'propertyNames' ? undefined : value)),
  );
/** Sources that are not at the root of their repository. */
const INSIDE: Record<string, string | string[]> = {
  'agent-plugins/upstash--context7': 'plugins/agent-plugins/context7',
  'copilot/AgentBuildersApp--eight-eyes': 'adapters/copilot_cli',
  'cursor/cursor--plugins': ['continual-learning', 'cursor-team-kit', 'ralph-loop', 'third_party/github'],
  'opencode/v1truv1us--ai-eng-system-2026': 'packages/core/opencode',
  'qwen/QwenLM--qwen-code': ['agent', 'commands', 'context', 'skills'].map(
    (name) => `packages/cli/src/commands/extensions/examples/${name}`,
  ),
};
/** Text that is right in the port, and that has two meanings when the port is read. */
const AMBIGUOUS_TEXT: Partial<Record<Format, RegExp>> = {
  // A Claude Code prompt names Cursor's built-in agent.
  cursor: /prompt .*`generalPurpose`/,
  // `mcp_a_b_c` does not show where the name of a server that the plugin does not define ends.
  gemini: /tools .*"server\\":\\"[\w-]+_[\w-]+\\"/,
};
const sources: Plugin[][] = [];
const fates = new Map<string, ComponentReport[]>();

beforeAll(async () => {
  for (const repository of listRepositories(...FORMATS.filter((format) => format !== 'neo'), 'standalone')) {
    const [directory = ''] = repository.split('/');
    for (const inside of [INSIDE[repository] ?? ''].flat()) {
      const readResult = await readSource(
        path.join(getCorpus(), repository, inside),
        isFormat(directory) ? { from: directory } : {},
      );
      expect(readResult.plugins, repository).not.toEqual([]);
      sources.push(loadValidPlugins(readResult).map(({ plugin }) => plugin));
    }
  }
}, 120_000);

const hasRoot = (component: object) => JSON.stringify(component).includes('"name":"pluginRoot"');
const listComponents = (plugin: Plugin) => [
  ...plugin.commands,
  ...plugin.skills,
  ...plugin.agents,
  ...plugin.mcpServers,
  ...plugin.lspServers,
];
/** Finds root variables in literal text, which the host does not interpolate. */
const findUnresolvedRoots = (plugin: Plugin) =>
  JSON.stringify(listComponents(plugin), (key, value) =>
    ['spelling', 'extras', 'description'].includes(key) ? undefined : value,
  ).match(/\$\{\w*PLUGIN_ROOT\}/g)?.length ?? 0;

describe.each(FORMATS)('to %s', (to) => {
  const trips: (Trip & { plugin: Plugin })[] = [];
  const collectFailures = (find: (trip: (typeof trips)[number]) => string[]) =>
    trips.flatMap((trip) => find(trip).map((fault) => `${trip.plugin.format} ${trip.plugin.name}: ${fault}`));

  beforeAll(async () => {
    for (const plugins of sources) {
      const options = createEmitOptions(plugins, { allowUnsafe: true });
      for (const plugin of plugins) {
        const trip = await runRoundTrip(plugin, to, options);
        const pair = `${plugin.format}${plugin.layout === 'standalone' ? ' project' : ''} to ${to}`;
        fates.set(pair, [...(fates.get(pair) ?? []), ...trip.there.components]);
        trips.push({ ...trip, plugin });
      }
    }
    return () => void trips.splice(0);
  }, 240_000);

  test('every plugin converts without an error', () => {
    expect(trips.length).toBeGreaterThan(370);
    expect(
      collectFailures(({ there }) =>
        there.diagnostics.filter(({ severity }) => severity === 'error').map(({ message }) => message),
      ),
    ).toEqual([]);
  });

  test('the round trip is lossless, except for reported differences', () => {
    expect(collectFailures(({ unnamed }) => unnamed).filter((line) => !AMBIGUOUS_TEXT[to]?.test(line))).toEqual([]);
  });

  test('no variable for the plugin root is left unresolved', () => {
    expect(trips.filter(({ plugin }) => listComponents(plugin).some(hasRoot)).length).toBeGreaterThan(10);
    expect(
      collectFailures(({ plugin, abroad }) =>
        findUnresolvedRoots(abroad) > findUnresolvedRoots(plugin) ? ['a root became text'] : [],
      ),
    ).toEqual([]);
  });

  if (HOSTS[to].dialect.layout)
    test('every other file is byte-identical, unless it is reported', () => {
      const lost = collectFailures(({ plugin, there }) => {
        const contents = new Map(there.files.map((file) => [file.path, file.content]));
        const isReported = (file: string) =>
          there.diagnostics.some((diagnostic) => diagnostic.code === 'file-left-out' && diagnostic.file.endsWith(file));
        const isKept = ({ path: file, content }: Plugin['files'][number]) =>
          Buffer.compare(contents.get(file)?.bytes ?? Buffer.of(0), content.bytes) === 0;
        return plugin.files
          .filter((file) => file.role === 'asset' && !isKept(file) && !isReported(file.path))
          .map((file) => file.path);
      });
      expect(lost).toEqual([]);
    });

  if (OFFICIAL_SCHEMAS[to])
    test('the output passes the official schemas', () => {
      const schemas = Object.entries(OFFICIAL_SCHEMAS[to]!()).map(([file, schemaPath]) => ({
        file,
        schema: loadSchema(schemaPath),
      }));
      expect(schemas[0]!.schema.safeParse({ name: 'No' }).success).toBe(false);
      const invalid = collectFailures(({ there }) =>
        schemas.flatMap(({ file, schema }) => {
          const value = addPlanReaders(there).json(file);
          return value ? (schema.safeParse(value).error?.message ?? []) : [];
        }),
      );
      expect(invalid).toEqual([]);
    });
});

test("a marketplace for Cursor passes Cursor's schema", async () => {
  const out = createTemporaryDirectory();
  await convert(getCaseInput('two-plugins-same-names'), { to: 'cursor', out, allowUnsafe: true });
  const manifest = JSON.parse(fs.readFileSync(path.join(out, '.cursor-plugin/marketplace.json'), 'utf8'));
  expect(loadSchema(getCursorSchemaPath('marketplace')).safeParse(manifest).error).toBeUndefined();
});

test('the percentage of each fate, per source and target', () => {
  const getPercentage = (all: ComponentReport[], is: (component: ComponentReport) => boolean) =>
    (100 * all.filter(is).length) / all.length;
  const isKept = ({ fate, codes = [] }: ComponentReport) =>
    fate !== 'dropped' && (fate !== 'partial' || codes.every((code) => code === 'model-unmapped'));
  const rows = [...fates]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([pair, all]) => {
      const shares = [
        ...FATES.map((one) => getPercentage(all, ({ fate }) => fate === one)),
        getPercentage(all, isKept),
      ];
      return (
        pair.padEnd(36) +
        [all.length, ...shares.map((value) => `${value.toFixed(1)}%`)].map((cell) => String(cell).padStart(9)).join('')
      );
    });
  const heading = ''.padEnd(36) + ['count', ...FATES, 'kept*'].map((cell) => cell.padStart(9)).join('');
  console.log([heading, ...rows, '* exact or adapted, model aliases aside'].join('\n'));
  const getKeptPercentage = (to: Format) => getPercentage(fates.get(`claude to ${to}`) ?? [], isKept);
  expect(getKeptPercentage('claude')).toBeGreaterThan(99);
  expect(getKeptPercentage('codebuddy')).toBeGreaterThanOrEqual(95.5);
  expect(getKeptPercentage('opencode')).toBeGreaterThanOrEqual(95.5);
});

test('the percentage of plugins that port without a difference, and of those that are refused', async () => {
  const aliases = Object.fromEntries(
    ['sonnet', 'opus', 'haiku', 'fable', 'fast', 'default'].map((name) => [name, `provider/${name}`]),
  );
  async function measurePorts(to: Format, models = {}) {
    const outcomes: { isWritten: boolean; isSame: boolean }[] = [];
    for (const plugins of sources) {
      const options = createEmitOptions(plugins, { models });
      for (const plugin of plugins) {
        const plan = await planPlugin(plugin, to, options);
        const hasLostAll =
          plan.diagnostics.some(({ code }) => code === 'unsafe-dropped') &&
          plan.components.every(({ fate }) => fate === 'dropped');
        const isWritten = !hasErrors(plan.diagnostics) && !hasLostAll;
        outcomes.push({ isWritten, isSame: isWritten && !plan.components.some(hasBehaviorDifference) });
      }
    }
    const getPercentage = (count: number) => Number(((100 * count) / outcomes.length).toFixed(1));
    return {
      plugins: outcomes.length,
      same: getPercentage(outcomes.filter(({ isSame }) => isSame).length),
      refused: getPercentage(outcomes.filter(({ isWritten }) => !isWritten).length),
    };
  }
  const shares = {
    opencode: await measurePorts('opencode'),
    codebuddy: await measurePorts('codebuddy'),
    codex: await measurePorts('codex'),
    'opencode, aliases mapped': await measurePorts('opencode', aliases),
    'codebuddy, aliases mapped': await measurePorts('codebuddy', aliases),
  };
  console.table(shares);
  expect(shares['opencode, aliases mapped'].same).toBeGreaterThanOrEqual(92);
  expect(shares['codebuddy, aliases mapped'].same).toBeGreaterThanOrEqual(92);
  expect(shares.codex.refused).toBeLessThanOrEqual(3);
}, 240_000);
