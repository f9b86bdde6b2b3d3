// Generates docs/compatibility.md from the host tables and the emitter output for one sample per row.
import { writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { createEmitOptions } from '../../src/convert/emit-options.ts';
import { planPlugin } from '../../src/emitters/plan-plugin.ts';
import { createMemoryTree } from '../../src/files/tree.ts';
import type { Dialect } from '../../src/formats/dialect.ts';
import { unsafePort } from '../../src/diagnostics/codes/porting.ts';
import { ALL_DIALECTS, HOSTS } from '../../src/formats/registry.ts';
import { createTextFile } from '../../src/ir/plan.ts';
import { TOOL_IDS, VARIABLES } from '../../src/ir/vocabulary.ts';
import { readTree } from '../../src/sources/read-tree.ts';
import type { Syntax } from '../../src/syntax/placeholder-syntax.ts';

const MANIFEST = '.claude-plugin/plugin.json';
const json = JSON.stringify;
const createMarkdown = (frontmatter: string, body = 'Go.'): string =>
  `---\ndescription: d\n${frontmatter}\n---\n${body}`;
const createHooksFile = (event: string): string =>
  json({
    hooks: {
      [event]: [{ matcher: event.endsWith('Use') ? 'Bash' : '', hooks: [{ type: 'command', command: 'true' }] }],
    },
  });

/** Each row's title, and the Claude Code plugin file that uses the feature. */
const SAMPLES: [row: string, file: string, text: string][] = [
  ['Command with arguments', 'commands/x.md', createMarkdown('', 'Take $0 of $ARGUMENTS.')],
  ['Command with an approved shell block', 'commands/x.md', createMarkdown('allowed-tools: Bash(date)', '!`date`')],
  ['User-only command', 'commands/x.md', createMarkdown('disable-model-invocation: true')],
  ['Skill', 'skills/x/SKILL.md', createMarkdown('')],
  ['Skill that names the plugin root', 'skills/x/SKILL.md', createMarkdown('', '${CLAUDE_PLUGIN_ROOT}/x')],
  ['User-only skill', 'skills/x/SKILL.md', createMarkdown('disable-model-invocation: true')],
  ['Skill that runs in a subagent', 'skills/x/SKILL.md', createMarkdown('context: fork')],
  ['Agent', 'agents/x.md', createMarkdown('')],
  ['Agent with a tool limit', 'agents/x.md', createMarkdown('tools: Read')],
  ['Guard (PreToolUse hook)', 'hooks/hooks.json', createHooksFile('PreToolUse')],
  ['SessionStart hook', 'hooks/hooks.json', createHooksFile('SessionStart')],
  ['Bundled MCP server', '.mcp.json', json({ x: { command: 'node', args: ['${CLAUDE_PLUGIN_ROOT}/x.js'] } })],
  [
    'Remote MCP server with a token',
    '.mcp.json',
    json({ x: { type: 'http', url: 'https://x.example', headers: { Authorization: 'Bearer ${T}' } } }),
  ],
  ['LSP server', '.lsp.json', json({ x: { command: 'x', extensionToLanguage: { '.x': 'x' } } })],
  ['Output style', 'output-styles/x.md', createMarkdown('')],
  ['Program in `bin/`', 'bin/x', '#!/bin/sh'],
  ['User option', MANIFEST, json({ name: 'p', userConfig: { x: { type: 'string', title: 'x', description: 'x' } } })],
  ['Dependency', MANIFEST, json({ name: 'p', dependencies: ['x'] })],
];

const formatCode = (text: string | undefined): string => (text ? `\`${text}\`` : '–');
const formatLine = (cells: string[]): string => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
const createRow = (title: string, cell: (host: Dialect) => string): string[] => [title, ...ALL_DIALECTS.map(cell)];

function formatTable(corner: string, rows: string[][]): string {
  const heading = createRow(corner, ({ title }) => title);
  return [heading, heading.map(() => '---'), ...rows].map(formatLine).join('\n');
}

async function createFateRow([title, file, text]: (typeof SAMPLES)[number]): Promise<string[]> {
  const tree = createMemoryTree('p', [createTextFile(MANIFEST, json({ name: 'p' })), createTextFile(file, text)]);
  const plugins = (await readTree(tree)).plugins.map(({ plugin }) => plugin);
  const options = { ...createEmitOptions(plugins), embedded: () => ({ bytes: Buffer.of(), mode: 0o644 }) };
  const plans = plugins.flatMap((plugin) => ALL_DIALECTS.map(({ format }) => planPlugin(plugin, format, options)));
  const fates = (await Promise.all(plans)).map(({ components: [first] }) =>
    first?.codes?.includes(unsafePort.code) ? '**refused**' : String(first?.fate),
  );
  return [title, ...fates];
}

function listInterpolations({
  variables = [],
  options,
  env,
  allArguments,
  positional,
  shell,
  fileIncludes,
}: Syntax): string {
  const parts = [
    allArguments && '`$ARGUMENTS`',
    positional && `\`$${positional.base}\`…`,
    shell && `blocks (${shell.run})`,
    fileIncludes && '`@file`',
    ...variables,
    options && 'options',
    env && 'environment',
  ];
  return parts.filter(Boolean).join(', ') || '–';
}

export async function renderCompatibilityPage(): Promise<string> {
  const unverified = ALL_DIALECTS.filter(({ verified }) => !verified).map(({ title }) => title);
  const kinds = ['command', 'skill', 'agent'] as const;
  const located = ['commands', 'skills', 'agents', 'outputStyles', 'hooks', 'mcpServers', 'lspServers'] as const;
  const caveats = ALL_DIALECTS.flatMap(({ format, title }) =>
    Object.entries(HOSTS[format].capabilities?.caveats ?? {}).map(([kind, { message }]) =>
      formatLine([title, kind, message]),
    ),
  );
  return `# Compatibility

<!-- Generated by scripts/docs/compatibility.ts. Edit the tables in src/formats, then run it again. -->

Output for ${unverified.join(' and ')} follows their published rules and has not been run on those programs. Output for the
other formats is tested on the real hosts, and Agent Plugins output on Codex.

## What becomes of a component

Each row is a small Claude Code plugin, converted to each format. \`exact\` is native, \`adapted\` behaves the same by
[another construct](polyfills.md), \`partial\` differs as the report says, and \`dropped\` cannot work. A **refused** port would
permit what the original forbids, and needs \`--allow-unsafe\`. For a plugin of your own, run \`plugport inspect\`.

${formatTable('Component', await Promise.all(SAMPLES.map(createFateRow)))}

## Differences that no port can remove

| Host | Kind | Difference |
| --- | --- | --- |
${caveats.join('\n')}

## Names

The name under which a host lists the component \`x\` of the plugin \`my-p\`, and the tool \`t\` of its server \`s\`.

${formatTable('Kind', [
  ...kinds.map((kind) => createRow(kind, (host) => formatCode(host.getQualifiedName(kind, 'my-p', 'x')))),
  createRow('MCP tool', ({ mcpTools }) => formatCode(`${mcpTools.prefix('s', 'my-p')}${mcpTools.separator}t`)),
])}

## Files

OpenCode output is part of a project, under \`.opencode/\`.

${formatTable('Holds', [
  createRow('manifest', ({ layout }) => formatCode(layout?.manifest)),
  createRow('marketplace', ({ layout }) => formatCode(layout?.marketplaceFiles[0])),
  ...located.map((key) => createRow(key, ({ layout }) => formatCode(layout?.locations[key]?.defaults[0]))),
])}

## What each host fills in itself

${formatTable(
  'In',
  [...kinds, 'mcp' as const, 'hook' as const].map((kind) =>
    createRow(kind, ({ syntax }) => listInterpolations(syntax[kind])),
  ),
)}

${formatTable(
  'Variable',
  VARIABLES.map((name) => createRow(name, ({ variables }) => formatCode(variables[name]?.[0]))),
)}

## Marketplace sources

${formatTable(
  'Source',
  (['local', 'github', 'git', 'npm', 'archive'] as const).map((type) =>
    createRow(type, ({ format }) => {
      const sources = HOSTS[format].capabilities?.marketplace?.sources ?? [];
      return sources.includes(type) ? 'yes' : type === 'github' && sources.includes('git') ? 'as git' : '–';
    }),
  ),
)}

## Tools

${formatTable(
  'Tool',
  TOOL_IDS.map((id) => createRow(id, ({ tools }) => formatCode(tools[id]))),
)}

## Hook events that each host fires itself

The bridge supplies OpenCode's; see [hooks](hooks.md).

${formatTable(
  'Event',
  [...new Set(ALL_DIALECTS.flatMap(({ events }) => events))].map((event) =>
    createRow(event, ({ events }) => (events.includes(event) ? 'yes' : '–')),
  ),
)}
`;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  writeFileSync(new URL('../../docs/compatibility.md', import.meta.url), await renderCompatibilityPage());
}
