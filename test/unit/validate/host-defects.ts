import { MANIFEST_SCHEMA, MCP_SCHEMA } from '../../../src/formats/agent-plugins/dialect.ts';
import type { Files } from '../../support/files.ts';
import { createDescribedMarkdown, createHooksConfig, createMarkdown, type Defect } from './defect.ts';

const H = 'hooks/hooks.json';
const C = 'commands/go.md';
const S = 'skills/do/SKILL.md';
const A = 'agents/helper.md';

const createPluginFactory =
  (manifest: string, base: object = {}) =>
  (files: Files = {}, more: object = {}): Files => ({
    [manifest]: { ...base, name: 'p', ...more },
    ...files,
  });
const createServerFile = (s: object) => ({ '.mcp.json': { mcpServers: { s } } });
const mixed = { hooks: { Stop: [{ hooks: [{ type: 'command', command: 'true' }, { type: 'other' }] }] } };

const buddy = createPluginFactory('.codebuddy-plugin/plugin.json');
const codebuddy: Defect[] = [
  [
    'prefixed skill',
    buddy({ [S]: createDescribedMarkdown(), [C]: createDescribedMarkdown('', 'Run /p:do.') }),
    `warning reference-dead ${C} p:do`,
  ],
  [
    'prefixed agent',
    buddy({ [A]: createDescribedMarkdown(), [C]: createDescribedMarkdown('', 'subagent_type="p:helper"') }),
    `warning reference-dead ${C} p:helper`,
  ],
  [
    'shell fence',
    buddy({ [C]: createDescribedMarkdown('', '```!\nls\n```') }),
    `warning argument-misread ${C} \`\`\`!`,
  ],
  [
    'numbered argument in a skill',
    buddy({ [S]: createDescribedMarkdown('', 'Review $1.') }),
    `warning argument-misread ${S} $1`,
  ],
  [
    'Task for a subagent',
    buddy({ [H]: createHooksConfig({}, { matcher: 'Task' }) }),
    `warning matcher-dead ${H} "Task"`,
  ],
  ['colon in a skill', buddy({ [S]: createMarkdown('description: Use when: x') }), `error header-dropped ${S} Use`],
  ['colon in a command', buddy({ [C]: createMarkdown('description: Use when: x') }), `warning header-loose ${C} Use`],
  ['BOM in a command', buddy({ [C]: `\ufeff${createDescribedMarkdown()}` }), `error header-bom ${C}`],
  [
    'alias that falls back',
    buddy({ [A]: createDescribedMarkdown('model: haiku') }),
    `warning model-unknown ${A} haiku`,
  ],
  [
    'tools divided by spaces',
    buddy({ [A]: createDescribedMarkdown('tools: Read Grep') }),
    `error component-skipped ${A} Read`,
  ],
  [
    'scoped tool',
    buddy({ [A]: createDescribedMarkdown('tools: Read, Bash(git:*)') }),
    `warning tool-unknown ${A} Read`,
  ],
  [
    'price',
    buddy({ [C]: createDescribedMarkdown('', 'Take $1. It costs $1.50.') }),
    `warning argument-misread ${C} $1.50`,
  ],
  [
    'template tag',
    buddy({ [C]: createDescribedMarkdown('', 'Use ${{ secrets.A }}.') }),
    `warning template-misread ${C} {{`,
  ],
  ['text that is no template', buddy({ [C]: createDescribedMarkdown('', 'Use {{ a }}. <!-- {%no-template%} -->') })],
  ['star for all tools', buddy({ [A]: createDescribedMarkdown('tools: "*"') }), `error component-skipped ${A} "*"`],
  ['blank tools', buddy({ [A]: createDescribedMarkdown('tools: ""') }), `warning field-ignored ${A} ""`],
  [
    'oauth',
    buddy(createServerFile({ url: 'https://a.example', oauth: {} })),
    'warning field-ignored .mcp.json "oauth"',
  ],
  [
    'lower-case variable',
    buddy(createServerFile({ command: 'x', args: ['${a}'] })),
    'warning variable-literal .mcp.json [',
  ],
  [
    'indexed arguments',
    buddy({ [C]: createDescribedMarkdown('', 'Take $ARGUMENTS[1].') }),
    `warning argument-misread ${C} $ARG`,
  ],
  [
    'event that never fires',
    buddy({ [H]: createHooksConfig({}, {}, 'PostToolUseFailure') }),
    `warning field-ignored ${H} "Post`,
  ],
  ['hidden servers', buddy({ 'mcp.json': {}, '.mcp.json': {} }), 'warning component-not-loaded .mcp.json'],
  [
    'numbered argument in a skill',
    buddy({ [S]: createDescribedMarkdown('argument-hint: x', 'Fix $1') }),
    `warning argument-misread ${S} $1`,
  ],
  ['hooks of a skill', buddy({ [S]: createDescribedMarkdown('hooks: {}') }), `warning field-ignored ${S} hooks`],
  ['args', buddy({ [H]: createHooksConfig({ args: ['a'] }) }), `warning field-ignored ${H} "args"`],
  [
    'list as matcher',
    buddy({ [H]: createHooksConfig({}, { matcher: 'Read, Bash' }) }),
    `warning matcher-dead ${H} "Read,`,
  ],
  ['unknown handler', buddy({ [H]: mixed }), `error hooks-disabled ${H} "other"`],
];

const Z = '.zcode-plugin/plugin.json';
const z = createPluginFactory(Z);
const zcode: Defect[] = [
  ['skill without a name', z({ [S]: createDescribedMarkdown() }), `error component-skipped ${S}`],
  [
    'long description',
    z({ [S]: createMarkdown(`name: do\ndescription: ${'x'.repeat(1025)}`) }),
    `error component-skipped ${S} xxx`,
  ],
  ['command name', z({ 'commands/a.b.md': createDescribedMarkdown() }), 'error component-skipped commands/a.b.md'],
  ['built-in command', z({ 'commands/init.md': createDescribedMarkdown() }), 'warning name-clash commands/init.md'],
  ['block in a command', z({ [C]: createMarkdown('description: >\n  Does it') }), `warning header-misread ${C} >`],
  [
    'user-only skill',
    z({ [S]: createDescribedMarkdown('name: do\ndisable-model-invocation: true') }),
    `warning field-ignored ${S} disable`,
  ],
  [
    'scoped tool',
    z({ [A]: createDescribedMarkdown('name: helper\ntools: Bash(git *)') }),
    `warning field-ignored ${A} Bash`,
  ],
  [
    'root in a skill',
    z({ [S]: createDescribedMarkdown('name: do', 'Run ${CLAUDE_PLUGIN_ROOT}/a.sh') }),
    `warning variable-literal ${S} \${`,
  ],
  ['list as default', z({}, { userConfig: { a: { default: [] } } }), `error field-type ${Z} []`],
  ['text as a flag', z({}, { userConfig: { a: { required: 'yes' } } }), `error field-type ${Z} "yes"`],
  [
    'forked skill',
    z({ [S]: createDescribedMarkdown('name: do\ncontext: fork') }),
    `warning field-ignored ${S} context`,
  ],
  ['long command', z({ [C]: createDescribedMarkdown('', 'x'.repeat(100_000)) }), `warning component-not-loaded ${C}`],
  [
    "skill's directory in a server",
    z(createServerFile({ command: 'x', args: ['${CLAUDE_SKILL_DIR}'] })),
    'error component-skipped .mcp.json "s"',
    'warning variable-literal .mcp.json [',
  ],
  [
    'dependency that the entry lacks',
    {
      'marketplace.json': {
        name: 'm',
        pluginRoot: '.',
        plugins: [{ name: 'p' }, { name: 'q', dependencies: ['r@n'] }],
      },
      [`p/${Z}`]: { name: 'p', dependencies: ['q'] },
      [`q/${Z}`]: { name: 'q', dependencies: ['r@n'] },
    },
    'warning field-ignored marketplace.json "pluginRoot"',
    `warning field-ignored p/${Z} "q"`,
  ],
  ['language servers', z({}, { lspServers: {} }), `warning field-ignored ${Z} "lspServers"`],
  ['unknown handler', z({ [H]: mixed }), `error hooks-disabled ${H} "other"`],
  ['seconds for milliseconds', z({ [H]: createHooksConfig({ timeoutMs: 10 }) }), `warning timeout-unit ${H} 10`],
  [
    'oauth without a grant',
    z(createServerFile({ url: 'https://example.com', oauth: {} })),
    'error field-missing .mcp.json {}',
  ],
  [
    'variable in args',
    z(createServerFile({ command: 'x', args: ['${HOME}'] })),
    'warning variable-literal .mcp.json [',
  ],
  [
    'entry of another name',
    {
      'marketplace.json': { name: 'm', plugins: [{ name: 'q', source: './p' }] },
      [`p/${Z}`]: { name: 'p' },
      [`p/${C}`]: createDescribedMarkdown(),
    },
    'error entry-mismatch marketplace.json "q"',
  ],
];

const n = createPluginFactory('plugin.json', { settings: {} });
const neo: Defect[] = [
  [
    "another host's variable does not hide the format",
    {
      'plugin.json': { name: 'p', version: '1.0.0', persistentData: [] },
      ...createServerFile({ command: 'a', args: ['${CLAUDE_PLUGIN_ROOT}/a'] }),
    },
    'warning variable-literal .mcp.json [',
  ],
  ['version', n({}, { version: '1.0' }), 'error version-invalid plugin.json "1.0"'],
  ['author as text', n({}, { author: 'Me' }), 'error field-type plugin.json "Me"'],
  ['loose header', n({ [C]: createMarkdown('description: Use when: x') }), `error header-dropped ${C} Use`],
  [
    'seconds for milliseconds',
    n({ 'hooks.json': { Stop: [{ type: 'command', command: 'true', timeout: 30 }] } }),
    'warning timeout-unit hooks.json 30',
  ],
  [
    'root variable',
    n({ 'hooks.json': { Stop: [{ type: 'command', command: '${CLAUDE_PLUGIN_ROOT}/a' }] } }),
    'warning variable-literal hooks.json "$',
  ],
  [
    'path beside the default',
    n({ [C]: createDescribedMarkdown(), 'x/a.md': '' }, { commands: 'x' }),
    'warning component-not-loaded plugin.json "x"',
  ],
  [
    'second path',
    n({ 'x/a.md': createDescribedMarkdown(), 'y/b.md': '' }, { commands: ['x', 'y'] }),
    'warning component-not-loaded plugin.json "y"',
  ],
  ['tools as text', n({ [S]: createDescribedMarkdown('allowed-tools: Read') }), `warning field-ignored ${S} allowed`],
  [
    'misspelt skill in a hook',
    n({ [S]: createDescribedMarkdown('name: review'), 'hooks.json': { Stop: [{ type: 'skill', skill: 'reveiw' }] } }),
    'warning reference-dead hooks.json {\n      "type"',
  ],
  ['misspelt hooks file', n({ 'hook.json': {} }), 'warning file-misplaced hook.json'],
];

const x = createPluginFactory('.codex-plugin/plugin.json');
const codex: Defect[] = [
  ['skill without a description', x({ [S]: createMarkdown('name: do') }), `error component-skipped ${S}`],
  [
    'arguments in a skill',
    x({ [S]: createDescribedMarkdown('', 'Fix $ARGUMENTS') }),
    `warning argument-misread ${S} $ARG`,
  ],
  ['agents', x({ [A]: createDescribedMarkdown() }), 'warning component-not-loaded agents'],
  [
    '$schema in the hooks file',
    x({ [H]: { $schema: 'x', ...createHooksConfig({}) } }),
    `error field-rejected ${H} "$schema"`,
  ],
  ['name in any case', x({ [C]: createDescribedMarkdown() }, { name: 'My_P.x' })],
  ['long name', x({ [S]: createDescribedMarkdown(`name: ${'x'.repeat(65)}`) }), `error component-skipped ${S}`],
  ['inline hooks', x({}, { hooks: createHooksConfig({}) })],
  [
    'inline hooks without the wrapper',
    x({}, createHooksConfig({})),
    'error hooks-wrapper .codex-plugin/plugin.json {\n    "Pre',
  ],
  ['plain command', x({ [C]: createDescribedMarkdown() })],
  ['command with arguments', x({ [C]: createDescribedMarkdown('', 'Fix $1') }), `warning component-not-loaded ${C}`],
  [
    'user-only skill',
    x({ [S]: createDescribedMarkdown('disable-model-invocation: true') }),
    `warning field-ignored ${S} disable`,
  ],
  [
    'project without braces',
    x({ [H]: createHooksConfig({ command: 'ls $CLAUDE_PROJECT_DIR' }) }),
    `warning variable-literal ${H} "ls`,
  ],
  ['condition', x({ [H]: createHooksConfig({ if: 'Bash(git *)' }) }), `warning field-ignored ${H} "if"`],
  ['event', x({ [H]: createHooksConfig({}, {}, 'Notification') }), `warning hook-event-unknown ${H} "Notification"`],
  [
    'headers',
    x(createServerFile({ url: 'https://example.com', headers: {} })),
    'warning field-ignored .mcp.json "headers"',
  ],
  [
    'root in args',
    x(createServerFile({ command: 'node', args: ['${CLAUDE_PLUGIN_ROOT}/s.js'] })),
    'warning variable-literal .mcp.json [',
  ],
  ['package beside a working directory', x(createServerFile({ command: 'npx', args: ['-y', 'tool.js'], cwd: '.' }))],
  [
    'missing bundled server',
    x(createServerFile({ command: 'node', args: ['s.js'], cwd: '.' })),
    'error server-script-missing .mcp.json [',
  ],
];

const ap = createPluginFactory('plugin.json', { $schema: MANIFEST_SCHEMA });
const createMcpPlugin = (s: object) => ap({ 'mcp.json': { $schema: MCP_SCHEMA, mcpServers: { s } } });
const agentPlugins: Defect[] = [
  [
    'later schema',
    ap({}, { $schema: MANIFEST_SCHEMA.replace('1.0.0', '1.1.0') }),
    'error schema-unknown plugin.json "https',
  ],
  ['more about the author', ap({}, { author: { name: 'A', phone: '1' } }), 'error field-rejected plugin.json "phone"'],
  ['skill of another name', ap({ [S]: createDescribedMarkdown('name: other') }), `error component-skipped ${S} other`],
  ['skill without a description', ap({ [S]: createMarkdown('name: do') }), `error field-missing ${S}`],
  ['servers without a schema', ap({ 'mcp.json': { mcpServers: {} } }), 'error field-missing mcp.json'],
  [
    'unknown server key',
    createMcpPlugin({ type: 'stdio', command: 'x', timeout: 1 }),
    'error field-rejected mcp.json "timeout"',
  ],
  ['command of two words', createMcpPlugin({ type: 'stdio', command: 'npx x' }), 'error field-type mcp.json "npx x"'],
  ['command outside', createMcpPlugin({ type: 'stdio', command: './a/../../x' }), 'error field-type mcp.json "./a'],
  [
    'root in a url',
    createMcpPlugin({ type: 'sse', url: 'https://a.example/${PLUGIN_ROOT}' }),
    'warning variable-literal mcp.json "https://a.',
  ],
  [
    'number in metadata',
    ap({ [S]: createDescribedMarkdown('name: do\nmetadata:\n  a: 1') }),
    `error field-type ${S} a: 1`,
  ],
  [
    'url in the clear',
    createMcpPlugin({ type: 'sse', url: 'http://example.com' }),
    'error field-type mcp.json "http://ex',
  ],
  [
    'token variable',
    createMcpPlugin({ type: 'stdio', command: 'x', env: { A: '${A}' } }),
    'warning variable-literal mcp.json {\n        "A"',
  ],
];

const OA = `.opencode/${A}`;
const OC = `.opencode/${C}`;
const createAgent = (more: string) => ({ [OA]: createDescribedMarkdown(`mode: subagent\n${more}`) });
const opencode: Defect[] = [
  ['a word for a flag', { [OC]: createDescribedMarkdown('subtask: "yes"') }, `error field-type ${OC} "yes"`],
  [
    "another host's key for servers",
    { 'opencode.json': { mcpServers: {} }, [OC]: createDescribedMarkdown() },
    'warning field-unknown opencode.json "mcpServers"',
  ],
  ['tools as text', createAgent('tools: Read, Grep'), `error field-type ${OA} Read`],
  ['colour by name', createAgent('color: blue'), `error field-type ${OA} blue`],
  ['model alias', createAgent('model: sonnet'), `error field-type ${OA} sonnet`],
  ["another host's limit", createAgent('disallowedTools: Write'), `warning field-ignored ${OA} disallowed`],
  ['no mode', { [OA]: createDescribedMarkdown() }, `warning agent-mode-missing ${OA}`],
  ['two hints', { [OC]: createDescribedMarkdown('argument-hint: [a] [b]') }, `error header-dropped ${OC} [a]`],
  ['table', { [OC]: '| description |\n|---|\n| Does it |\n\nDo it.\n' }, `warning table-header ${OC}`],
  [
    'skill without a name',
    { [`.opencode/${S}`]: createDescribedMarkdown() },
    `warning component-not-loaded .opencode/${S}`,
  ],
  ['inline agent', { 'opencode.json': { agent: { build: { color: 'red' } } } }, 'error field-type opencode.json "red"'],
  [
    'env',
    { 'opencode.json': { mcp: { s: { type: 'local', command: ['x'], env: {} } } } },
    'warning field-ignored opencode.json "env"',
  ],
];

const SETTINGS = '.claude/settings.json';
const others: Defect[] = [
  [
    "a project's missing script",
    { [SETTINGS]: createHooksConfig({ command: '"$CLAUDE_PROJECT_DIR"/gone.sh' }) },
    `error hook-script-missing ${SETTINGS} "\\"$`,
  ],
  [
    "a project's relative script",
    { [SETTINGS]: createHooksConfig({ command: 'sh .claude/gone.sh' }) },
    `error hook-script-missing ${SETTINGS} "sh`,
  ],
  [
    "a home directory's hook",
    { [SETTINGS]: createHooksConfig({ command: '"$CLAUDE_PROJECT_DIR"/a.sh' }), '.claude.json': {} },
  ],
  [
    "a pattern among a Claude agent's tools",
    { '.claude-plugin/plugin.json': { name: 'p' }, [A]: createDescribedMarkdown('name: helper\ntools: Bash(git:*)') },
    `warning field-ignored ${A} Bash`,
  ],
  ['nothing', { 'README.md': '' }, 'error no-plugin .'],
  ['another layout', { '.grok-plugin/plugin.json': {} }, 'error layout-unsupported .grok-plugin/plugin.json'],
];

const copilotPlugin = createPluginFactory('.plugin/plugin.json');
const createListedHooks = (event: string, handler: object) => ({ [H]: { version: 1, hooks: { [event]: [handler] } } });
const copilot: Defect[] = [
  [
    'denied tools',
    copilotPlugin({ [A]: createDescribedMarkdown('disallowedTools: Bash') }),
    `warning field-ignored ${A} disallowedTools`,
  ],
  [
    'tool pattern',
    copilotPlugin({ [A]: createDescribedMarkdown('tools: Bash(git:*)') }),
    `warning tool-unknown ${A} Bash`,
  ],
  [
    'prefixed MCP tool',
    copilotPlugin({ [A]: createDescribedMarkdown('tools: mcp__db__query') }),
    `warning tool-unknown ${A} mcp__`,
  ],
  [
    'list as a hint',
    copilotPlugin({ [S]: createDescribedMarkdown('argument-hint: [file]') }),
    `error field-type ${S} [file]`,
  ],
  [
    'long description',
    copilotPlugin({ [S]: createMarkdown(`description: ${'x'.repeat(1025)}`) }),
    `error component-skipped ${S} xx`,
  ],
  [
    'MCP matcher',
    copilotPlugin({ [H]: createHooksConfig({}, { matcher: 'mcp__.*' }) }),
    `warning matcher-dead ${H} "mcp__`,
  ],
  [
    'PascalCase tool under a camelCase event',
    copilotPlugin(createListedHooks('preToolUse', { bash: 'true', matcher: 'Bash' })),
    `warning matcher-dead ${H} "Bash`,
  ],
  [
    'argument key of Claude Code',
    copilotPlugin({ [H]: createHooksConfig({ command: 'jq .tool_input.file_path' }) }),
    `warning hook-payload-misread ${H} "jq`,
  ],
  [
    'nested context',
    copilotPlugin(createListedHooks('sessionStart', { bash: 'jq -n .hookSpecificOutput' })),
    `warning hook-payload-misread ${H} "jq`,
  ],
  [
    'missing relative script',
    copilotPlugin(createListedHooks('agentStop', { bash: 'node check.js' })),
    `error hook-script-missing ${H} "node`,
  ],
  [
    'LSP file of Claude Code',
    copilotPlugin({ '.lsp.json': { s: { command: 's', extensionToLanguage: {} } } }),
    'error server-invalid .lsp.json "s"',
  ],
];

const cursorPlugin = createPluginFactory('.cursor-plugin/plugin.json');
const cursor: Defect[] = [
  [
    'author URL',
    cursorPlugin({}, { author: { name: 'a', url: 'https://example.com' } }),
    'warning field-rejected .cursor-plugin/plugin.json "url',
  ],
  ['agent tools', cursorPlugin({ [A]: createDescribedMarkdown('tools: Read') }), `warning field-ignored ${A} tools`],
  [
    'read-only flag alone',
    cursorPlugin({ [A]: createDescribedMarkdown('readonly: true') }),
    `warning field-ignored ${A} readonly`,
  ],
  [
    'argument placeholder',
    cursorPlugin({ [C]: createDescribedMarkdown('', 'Do $ARGUMENTS.') }),
    `warning argument-misread ${C} $ARG`,
  ],
  [
    'loop check of Claude Code',
    cursorPlugin(createListedHooks('stop', { command: 'jq .stop_hook_active' })),
    `warning hook-payload-misread ${H} "jq`,
  ],
  [
    'undeclared variable',
    cursorPlugin(createServerFile({ command: 's', args: ['${REGION}'] }), { variables: { type: 'object' } }),
    'warning option-undeclared .mcp.json "s"',
  ],
];

export const HOST_DEFECTS = {
  codebuddy,
  zcode,
  neo,
  codex,
  'agent-plugins': agentPlugins,
  copilot,
  cursor,
  opencode,
  others,
};
