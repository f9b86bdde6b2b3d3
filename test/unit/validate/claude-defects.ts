import type { Files } from '../../support/files.ts';
import { createDescribedMarkdown, createHooksConfig, createMarkdown, type Defect } from './defect.ts';

const M = '.claude-plugin/plugin.json';
const K = '.claude-plugin/marketplace.json';
const H = 'hooks/hooks.json';
const C = 'commands/go.md';
const S = 'skills/do/SKILL.md';
const A = 'agents/helper.md';
const ROOT = '${CLAUDE_PLUGIN_ROOT}';

const createManifest = (more: object = {}) => ({
  name: 'p',
  version: '1.0.0',
  description: 'P.',
  author: { name: 'A' },
  ...more,
});
export const createPlugin = (files: Files = {}, more: object = {}): Files => ({ [M]: createManifest(more), ...files });
const createHookPlugin = (handler: object, group?: object, event?: string, files: Files = {}) =>
  createPlugin({ [H]: createHooksConfig(handler, group, event), ...files });
const createServerPlugin = (s: object, files: Files = {}) =>
  createPlugin({ '.mcp.json': { mcpServers: { s } }, ...files });
const createMarketplace = (plugins: object[], files: Files = {}, more: object = {}): Files => ({
  [K]: { name: 'market', description: 'M.', owner: { name: 'A' }, plugins, ...more },
  [`p/${M}`]: createManifest(),
  [`p/${C}`]: createDescribedMarkdown(),
  ...files,
});
const P = { name: 'p', source: './p' };
const Q = { name: 'q', source: './q' };
const option = { type: 'string', title: 'Key', description: 'The key.' };
export const TOKEN = ['ghp', '4kQ9zT1mX7vB2nL8cR5wY3hJ6dF0sA'].join('_');

const manifests: Defect[] = [
  ['unparsable manifest', { [M]: '{"name": "p",}' }, `error json-invalid ${M} }`],
  ['no manifest', { [C]: createDescribedMarkdown() }, 'warning manifest-absent .'],
  [
    'manifest at the root',
    { 'plugin.json': createManifest(), [H]: createHooksConfig({}) },
    'warning manifest-misplaced plugin.json',
  ],
  ['no component', createPlugin({ [`.claude/${C}`]: createDescribedMarkdown() }), `warning no-components ${M}`],
  [
    'other version in a second manifest',
    createPlugin({ [C]: createDescribedMarkdown(), '.codex-plugin/plugin.json': { name: 'p', version: '2.0.0' } }),
    `info format-chosen ${M}`,
    'warning manifest-mismatch .codex-plugin/plugin.json "2.0.0"',
  ],
  ['no name', createPlugin({}, { name: undefined }), `error field-missing ${M}`],
  ['name with a space', createPlugin({}, { name: 'my p' }), `error name-invalid ${M} "my p"`],
  ['name in capitals', createPlugin({}, { name: 'My_P' }), `warning name-discouraged ${M} "My_P"`],
  ['reserved name', createPlugin({}, { name: 'claude-tools' }), `warning name-discouraged ${M} "claude-tools"`],
  ['wrong type', createPlugin({}, { version: 7 }), `error field-type ${M} 7`],
  ['keywords as text', createPlugin({}, { keywords: 'a' }), `warning field-type ${M} "a"`],
  ["npm's repository", createPlugin({}, { repository: { url: 'x' } }), `warning field-type ${M} {\n    "url"`],
  ['wrapper in the manifest', createPlugin({}, { mcpServers: { mcpServers: {} } }), `error field-type ${M} {}`],
  ['author as text', createPlugin({}, { author: 'Me' }), `warning field-type ${M} "Me"`],
  ['homepage that is no URL', createPlugin({}, { homepage: 'here' }), `warning field-type ${M} "here"`],
  ['unknown key', createPlugin({}, { comands: './x' }), `warning field-unknown ${M} "comands"`],
  ['version', createPlugin({}, { version: 'one' }), `warning version-invalid ${M} "one"`],
  ['missing path', createPlugin({}, { commands: './gone' }), `error path-missing ${M} "./gone"`],
  ['path outside', createPlugin({}, { commands: './../x' }), `error path-outside ${M} "./../x"`],
  [
    'path without a dot',
    createPlugin({ [C]: createDescribedMarkdown() }, { commands: 'commands' }),
    `error path-undotted ${M} "commands"\n`,
  ],
  [
    'agents as a directory',
    createPlugin({ [A]: createDescribedMarkdown() }, { agents: './agents' }),
    `error path-kind ${M} "./agents"`,
  ],
  [
    'option without a title',
    createPlugin({}, { userConfig: { key: { ...option, title: undefined } } }),
    `error field-missing ${M} {\n      "type"`,
  ],
  [
    'option with an unknown key',
    createPlugin({}, { userConfig: { key: { ...option, secret: true } } }),
    `error field-rejected ${M} "secret"`,
  ],
  [
    'hooks file named twice',
    createPlugin({ [H]: createHooksConfig({}) }, { hooks: `./${H}` }),
    `warning path-redundant ${M} "./hooks`,
  ],
  [
    'default directory replaced',
    createPlugin({ [C]: createDescribedMarkdown(), 'more/b.md': createDescribedMarkdown() }, { commands: './more' }),
    'warning component-not-loaded commands',
  ],
  [
    'components beside the manifest',
    createPlugin({ '.claude-plugin/commands/go.md': createDescribedMarkdown() }),
    'warning file-misplaced .claude-plugin/commands',
  ],
  [
    'directory in the singular',
    createPlugin({ 'agent/a.md': createDescribedMarkdown() }),
    'warning file-misplaced agent',
  ],
  [
    'misspelt hooks file',
    createPlugin({ 'hooks/hook.json': createHooksConfig({}) }),
    'warning file-misplaced hooks/hook.json',
  ],
  ['dotless MCP file', createPlugin({ 'mcp.json': { mcpServers: {} } }), 'warning file-misplaced mcp.json'],
  [
    'hooks in the settings',
    createPlugin({ 'settings.json': createHooksConfig({}) }),
    'warning field-ignored settings.json "hooks"',
  ],
  ['memory file', createPlugin({ 'CLAUDE.md': 'Remember.' }), 'warning component-not-loaded CLAUDE.md'],
];

const prompts: Defect[] = [
  [
    "macOS's twin of a file",
    createPlugin({ 'commands/._go.md': '\0\u0005' }),
    'warning entry-skipped commands/._go.md',
  ],
  [
    "a command's key in an agent",
    createPlugin({ [A]: createDescribedMarkdown('allowed-tools: Read') }),
    `warning field-unknown ${A} allowed`,
  ],
  ['forked', createPlugin({ [S]: createDescribedMarkdown('context: forked') }), `warning field-ignored ${S} context`],
  [
    'a singular directory beside the right one',
    createPlugin({ [A]: createDescribedMarkdown(), 'agent/b.md': createDescribedMarkdown() }),
    'warning file-misplaced agent',
  ],
  [
    'a root without braces',
    createPlugin({ [C]: createDescribedMarkdown('', 'Run $CLAUDE_PLUGIN_ROOT/x.sh.'), 'x.sh': '' }),
    `warning variable-literal ${C} $CLAUDE`,
  ],
  [
    'a key that is indented by mistake',
    createPlugin({ [A]: createDescribedMarkdown(' tools: Read') }),
    `error header-dropped ${A}  tools`,
  ],
  [
    'header that fails',
    createPlugin({ [A]: createMarkdown('description: Use when: x\n<example>\nmore\n</example>') }),
    `error header-dropped ${A} Use`,
  ],
  [
    'header that is repaired',
    createPlugin({ [C]: createMarkdown('description: Use when: x') }),
    `warning header-loose ${C} Use`,
  ],
  ['header in a language', createPlugin({ [C]: '---js\n{}\n---\n' }), `error header-language ${C}`],
  ['header not closed', createPlugin({ [C]: '---\ndescription: x\n' }), `error header-unclosed ${C}`],
  [
    'color codes in the header',
    createPlugin({ [C]: createMarkdown('description: \x1b[32mReview\x1b[0m') }),
    `warning header-escape-code ${C} \x1b[32m`,
  ],
  [
    'blank line before the header',
    createPlugin({ [C]: `\n${createDescribedMarkdown()}` }),
    `warning header-misplaced ${C} ---`,
  ],
  [
    'description cut by a comment',
    createPlugin({ [C]: createMarkdown('description: Review PR #12 now') }),
    `warning header-misread ${C} #12`,
  ],
  ['description as a list', createPlugin({ [C]: createMarkdown('description: [a, b]') }), `error field-type ${C} [a`],
  ['number as a name', createPlugin({ [S]: createDescribedMarkdown('name: 404') }), `warning field-type ${S} 404`],
  [
    'shell block that cannot run',
    createPlugin({ [C]: createDescribedMarkdown('', `!\`${ROOT}/a.sh\``), 'a.sh': 'true\n' }),
    'error script-not-executable a.sh',
  ],
  ['no description', createPlugin({ [S]: createMarkdown('name: do') }), `warning description-missing ${S}`],
  [
    'field in another case',
    createPlugin({ [C]: createDescribedMarkdown('allowedTools: Read') }),
    `warning field-misspelt ${C} allowedTools`,
  ],
  [
    'mistyped field',
    createPlugin({ [C]: createDescribedMarkdown('argument-hnt: x') }),
    `warning field-unknown ${C} argument-hnt`,
  ],
  [
    'tools as a map',
    createPlugin({ [A]: createDescribedMarkdown('tools: {read: true}') }),
    `warning tools-shape ${A} {read`,
  ],
  [
    'unknown tool',
    createPlugin({ [A]: createDescribedMarkdown('tools: Read, Grap') }),
    `warning tool-unknown ${A} Read`,
  ],
  [
    'no known tool',
    createPlugin({ [A]: createDescribedMarkdown('tools: read') }),
    `warning tool-unknown ${A} read`,
    `error component-skipped ${A} read`,
  ],
  [
    'own server by its outside name',
    createServerPlugin({ command: 'x' }, { [C]: createDescribedMarkdown('allowed-tools: mcp__s__get') }),
    `warning tool-unknown ${C} mcp__`,
  ],
  ['unknown model', createPlugin({ [A]: createDescribedMarkdown('model: sonet') }), `warning model-unknown ${A} sonet`],
  [
    'field for projects only',
    createPlugin({ [A]: createDescribedMarkdown('permissionMode: plan') }),
    `warning field-ignored ${A} permissionMode`,
  ],
  [
    'skill directory without its file',
    createPlugin({ 'skills/do/notes.md': 'x' }),
    'warning component-not-loaded skills/do',
  ],
  [
    'skill without a directory',
    createPlugin({ 'skills/do.md': createDescribedMarkdown() }),
    'warning component-not-loaded skills/do.md',
  ],
  [
    'skill file in lower case',
    createPlugin({ 'skills/do/skill.md': createDescribedMarkdown() }),
    'warning component-not-loaded skills/do/skill.md',
  ],
  [
    'two agents of one name',
    createPlugin({ [A]: createDescribedMarkdown(), 'agents/z.md': createDescribedMarkdown('name: helper') }),
    'warning component-duplicate agents/z.md',
  ],
  [
    'command and skill of one name',
    createPlugin({ 'commands/do.md': createDescribedMarkdown(), [S]: createDescribedMarkdown() }),
    `warning name-clash ${S}`,
  ],
  [
    'dead link',
    createPlugin({ [S]: createDescribedMarkdown('', 'One.\nSee [it](ref/gone.md#top).') }),
    `warning link-dead ${S} ref/gone`,
  ],
  [
    'dead path',
    createPlugin({ [C]: createDescribedMarkdown('', `Read ${ROOT}/gone.txt.`) }),
    `warning link-dead ${C} ${ROOT}`,
  ],
  [
    'dead reference',
    createPlugin({ [C]: createDescribedMarkdown('', 'Then run /p:og-on.') }),
    `warning reference-dead ${C} p:og`,
  ],
  [
    'unknown agent',
    createPlugin({ [A]: createDescribedMarkdown(), [S]: createDescribedMarkdown('agent: helpr') }),
    `warning reference-dead ${S} helpr`,
  ],
  [
    'undeclared option',
    createPlugin({ [C]: createDescribedMarkdown('', 'Use ${user_config.key}.') }),
    `warning option-undeclared ${C} \${`,
  ],
  [
    "another host's variable",
    createPlugin({ [C]: createDescribedMarkdown('', 'Read ${CODEBUDDY_PLUGIN_ROOT}/a.') }),
    `warning variable-literal ${C} \${`,
  ],
  [
    'arguments from one',
    createPlugin({ [C]: createDescribedMarkdown('argument-hint: x', 'Fix $1') }),
    `warning argument-misread ${C} $1`,
  ],
];

const hooks: Defect[] = [
  [
    'guard beside the wrapper',
    createPlugin({ [H]: { hooks: {}, ...createHooksConfig({}).hooks } }),
    `error component-skipped ${H} "Pre`,
  ],
  [
    'event beside the wrapper',
    createPlugin({ [H]: { hooks: {}, ...createHooksConfig({}, {}, 'Stop').hooks } }),
    `error hook-invalid ${H} "Stop`,
  ],
  ['unknown handler of a guard', createHookPlugin({ type: 'script' }), `error component-skipped ${H} "script"`],
  [
    'condition without a tool call',
    createHookPlugin({ if: 'Bash(git *)' }, {}, 'Stop'),
    `error component-skipped ${H} "Bash`,
  ],
  [
    'two rules in a condition',
    createHookPlugin({ if: 'Edit(*.ts)|Write(*.ts)' }),
    `error component-skipped ${H} "Edit`,
  ],
  ['two tools in a condition', createHookPlugin({ if: 'Edit|Write' }), `error component-skipped ${H} "Edit`],
  ['condition on the group', createHookPlugin({}, { if: 'Bash(git *)' }), `warning field-ignored ${H} "if"`],
  [
    'note among the events',
    createPlugin({ [H]: { hooks: { _comment: 'Guards' } } }),
    `warning hook-invalid ${H} "_comment"`,
  ],
  ['handler that is switched off', createHookPlugin({ enabled: false }), `warning field-ignored ${H} "enabled"`],
  [
    'prompt at the start',
    createHookPlugin({ type: 'prompt', prompt: 'Hi', command: undefined }, {}, 'SessionStart'),
    `warning component-skipped ${H} "prompt"`,
  ],
  [
    'own agent without its prefix',
    createHookPlugin({}, { matcher: 'helper' }, 'SubagentStop', { [A]: createDescribedMarkdown() }),
    `warning matcher-dead ${H} "helper"`,
  ],
  [
    'call in a variable',
    createHookPlugin({ command: 'prettier -w "$CLAUDE_FILE_PATHS"' }),
    `warning variable-literal ${H} "prettier`,
  ],
  ['open quote', createHookPlugin({ command: "echo 'Don't'" }), `error component-skipped ${H} "echo`],
  [
    'words in a command with args',
    createHookPlugin({ command: 'npx prettier', args: ['-w'] }),
    `error component-skipped ${H} "npx`,
  ],
  ['file name as matcher', createHookPlugin({}, { matcher: '.*\\.(ts|js)$' }), `warning matcher-dead ${H} ".*`],
  ['expression as matcher', createHookPlugin({}, { matcher: 'tool == "Bash"' }), `warning matcher-dead ${H} "tool`],
  ['short rule as matcher', createHookPlugin({}, { matcher: 'Bash(rm)' }), `warning matcher-dead ${H} "Bash(`],
  ['group in lower case', createHookPlugin({}, { matcher: '(Edit|write)' }), `warning matcher-dead ${H} "(Edit`],
  [
    "script in the author's home",
    createHookPlugin({ command: 'sh /Users/me/p/a.sh' }),
    `warning script-not-shipped ${H} "sh`,
  ],
  [
    'missing script with a time limit',
    createHookPlugin({ command: `timeout 5 "${ROOT}/a.sh"` }),
    `error hook-script-missing ${H} "timeout`,
  ],
  [
    'script whose failure is hidden',
    createHookPlugin({ command: `"${ROOT}/a.sh" || true` }, {}, 'Stop', { 'a.sh': 'true\n' }),
    'warning script-not-executable a.sh',
  ],
  [
    'script without an interpreter',
    createHookPlugin({ command: `"${ROOT}/a.py"` }, {}, 'Stop', { 'a.py': 'import sys\n' }),
    'error script-not-executable a.py',
    'error component-skipped a.py',
  ],
  ['an event twice', createPlugin({ [H]: '{"hooks": {"Stop": [],\n"Stop": []}}' }), `warning key-repeated ${H} "Stop"`],
  ['misspelt matcher key', createHookPlugin({}, { matchers: 'Bash' }), `warning field-unknown ${H} "matchers"`],
  ['unknown tool in a condition', createHookPlugin({ if: 'Bassh(git *)' }), `warning tool-unknown ${H} "Bassh`],
  [
    'guessed variable',
    createHookPlugin({ command: 'sh "${CLAUDE_PLUGIN_DIR}/a.sh"' }),
    `warning variable-literal ${H} "sh`,
  ],
  [
    'root in single quotes',
    createHookPlugin({ command: `sh '${ROOT}/a.sh'` }, {}, 'Stop', { 'a.sh': '' }),
    `warning variable-literal ${H} "sh`,
  ],
  [
    'script outside the plugin',
    createHookPlugin({ command: `sh "${ROOT}/../a.sh"` }),
    `warning script-not-shipped ${H} "sh`,
  ],
  [
    'missing script after cd',
    createHookPlugin({ command: `cd "${ROOT}" && node a.js` }),
    `error hook-script-missing ${H} "cd`,
  ],
  ['missing file to print', createHookPlugin({ command: `cat "${ROOT}/a.md"` }), `warning link-dead ${H} "cat`],
  [
    'CRLF for a shell',
    createHookPlugin({ command: `bash "${ROOT}/a.sh"` }, {}, 'Stop', { 'a.sh': 'true\r\n' }),
    'warning script-crlf a.sh',
  ],
  [
    "curl's password",
    createHookPlugin({ command: 'curl -u me:Xk29fLq8zR4w https://a.example' }),
    `warning secret-literal ${H} Xk29`,
  ],
  [
    "mysql's password",
    createHookPlugin({ command: 'mysql -uroot -pXk29fLq8zR4w' }),
    `warning secret-literal ${H} Xk29`,
  ],
  ['unparsable hooks', createPlugin({ [H]: '{"hooks": nope}' }), `error json-invalid ${H} nope`],
  ['no wrapper', createPlugin({ [H]: createHooksConfig({}).hooks }), `error hooks-wrapper ${H}`],
  [
    'declared hooks file that is missing',
    createPlugin({}, { hooks: './guards.json' }),
    `error hooks-unreadable ${M} "./guards`,
  ],
  ['empty hooks file', createPlugin({ [H]: {} }), `error field-missing ${H}`],
  [
    'handler without a command',
    createHookPlugin({ command: undefined }),
    `error hook-invalid ${H} {\n            "type"`,
  ],
  ['unknown handler', createHookPlugin({ type: 'script' }, {}, 'Stop'), `warning hook-type-unknown ${H} "script"`],
  ['unknown event', createHookPlugin({}, {}, 'PostTooluse'), `warning hook-event-unknown ${H} "PostTooluse"`],
  ['time-out as text', createHookPlugin({ timeout: '5' }), `error field-type ${H} "5"`],
  ['time-out in milliseconds', createHookPlugin({ timeout: 30000 }), `warning timeout-unit ${H} 30000`],
  ['invalid matcher', createHookPlugin({}, { matcher: 'Edit(' }), `error matcher-invalid ${H} "Edit("`],
  ['matcher in lower case', createHookPlugin({}, { matcher: 'Write|edit' }), `warning matcher-dead ${H} "Write|edit"`],
  ['permission rule as matcher', createHookPlugin({}, { matcher: 'Bash(git:*)' }), `warning matcher-dead ${H} "Bash(`],
  ['server as matcher', createHookPlugin({}, { matcher: 'mcp__github' }), `warning matcher-dead ${H} "mcp__`],
  ['unknown source', createHookPlugin({}, { matcher: 'start' }, 'SessionStart'), `warning matcher-dead ${H} "start"`],
  ['matcher on Stop', createHookPlugin({}, { matcher: 'Bash' }, 'Stop'), `warning field-ignored ${H} "Bash"`],
  ['matcher on the handler', createHookPlugin({ matcher: 'Bash' }), `warning field-ignored ${H} "matcher"`],
  [
    'missing script',
    createHookPlugin({ command: `A=1 python3 -u "${ROOT}/gone.py" x` }),
    `error hook-script-missing ${H} "A=1`,
  ],
  [
    'missing script in args',
    createHookPlugin({ command: 'node', args: [`${ROOT}/gone.mjs`] }),
    `error hook-script-missing ${H} "node"`,
  ],
  [
    'script that cannot run',
    createHookPlugin({ command: `"${ROOT}/a.sh"` }, {}, 'Stop', { 'a.sh': 'true\n' }),
    'error script-not-executable a.sh',
  ],
  [
    'CRLF script',
    createHookPlugin({ command: `"${ROOT}"/a.sh` }, {}, 'Stop', { 'a.sh': '#!/bin/sh\r\ntrue\r\n' }),
    'error script-crlf a.sh',
  ],
  [
    'relative script',
    createHookPlugin({ command: 'sh ./a.sh' }, {}, 'Stop', { 'a.sh': '' }),
    `warning script-relative ${H} "sh ./`,
  ],
  [
    'unquoted root',
    createHookPlugin({ command: `sh ${ROOT}/a.sh` }, {}, 'Stop', { 'a.sh': '' }),
    `warning variable-unquoted ${H} "sh `,
  ],
  [
    'option in a shell command',
    {
      ...createHookPlugin({ command: 'echo "${user_config.key}"' }),
      [M]: createManifest({ userConfig: { key: option } }),
    },
    `error component-skipped ${H} "echo`,
  ],
  [
    'secret in a hook',
    createHookPlugin({ command: `curl -H 'Authorization: Bearer ${TOKEN}' x` }),
    `warning secret-literal ${H} ${TOKEN}`,
  ],
];

const servers: Defect[] = [
  ['arguments in the command', createServerPlugin({ command: 'npx -y a' }), 'error component-skipped .mcp.json "npx'],
  [
    'quotes in an argument',
    createServerPlugin({ command: 'node', args: [`"${ROOT}/a.js"`] }, { 'a.js': '' }),
    'error component-skipped .mcp.json "node',
  ],
  [
    'server that is switched off',
    createServerPlugin({ command: 'a', disabled: true }),
    'warning field-ignored .mcp.json "disabled"',
  ],
  [
    "another host's key",
    createServerPlugin({ command: 'a', environment: {} }),
    'warning field-unknown .mcp.json "environment"',
  ],
  ['no braces', createServerPlugin({ command: 'a', args: ['$MY_FOLDER/a'] }), 'warning variable-literal .mcp.json ['],
  [
    "an editor's variable",
    createServerPlugin({ command: 'a', args: ['${input:a}'] }),
    'warning variable-literal .mcp.json [',
  ],
  ['unparsable servers', createPlugin({ '.mcp.json': "{'s': 1}" }), "error json-invalid .mcp.json 's'"],
  ['server without a command', createServerPlugin({ args: [] }), 'error server-invalid .mcp.json "s"'],
  ['url without a type', createServerPlugin({ url: 'https://example.com' }), 'error server-invalid .mcp.json "s"'],
  ['empty url', createServerPlugin({ type: 'http', url: '' }), 'warning server-placeholder .mcp.json "s"'],
  ['url that is none', createServerPlugin({ type: 'http', url: 'example' }), 'error field-type .mcp.json "example"'],
  [
    'url in the clear',
    createServerPlugin({ type: 'http', url: 'http://example.com' }),
    'warning url-insecure .mcp.json "http:',
  ],
  ['number in env', createServerPlugin({ command: 'x', env: { PORT: 80 } }), 'error field-type .mcp.json 80'],
  ['cwd', createServerPlugin({ command: 'x', cwd: '.' }), 'warning field-ignored .mcp.json "cwd"'],
  [
    'missing server script',
    createServerPlugin({ command: 'node', args: [`${ROOT}/gone.js`] }),
    'error server-script-missing .mcp.json [',
  ],
  [
    'secret in a header',
    createServerPlugin({ type: 'http', url: 'https://example.com', headers: { 'X-Api-Key': 'k3yk3yk3y' } }),
    'warning secret-literal .mcp.json k3y',
  ],
  [
    'incomplete language server',
    createPlugin({ '.lsp.json': { go: { command: 'gopls' } } }),
    'error server-invalid .lsp.json "go"',
  ],
];

const marketplaces: Defect[] = [
  [
    'an entry that stands in for a manifest that exists',
    createMarketplace([{ ...P, strict: false, commands: [`./${C}`] }], { [`p/${C}`]: createDescribedMarkdown() }),
    `error component-skipped ${K} false`,
  ],
  ['no owner', createMarketplace([P], {}, { owner: undefined }), `error field-missing ${K}`],
  [
    'entry twice',
    createMarketplace([
      { ...P, category: 'a' },
      { category: 'b', ...P },
    ]),
    `error entry-duplicate ${K} {\n      "category"`,
  ],
  ['missing source', createMarketplace([P, Q]), `error path-missing ${K} "./q"`],
  ['source without a plugin', createMarketplace([P, Q], { 'q/README.md': 'Q' }), `warning no-plugin ${K} "./q"`],
  ['bare source', createMarketplace([{ name: 'p', source: 'p' }]), `error field-type ${K} "p"\n`],
  [
    'unknown kind of source',
    createMarketplace([P, { name: 'q', source: { source: 'svn' } }]),
    `error field-type ${K} "svn"`,
  ],
  [
    'broken plugin',
    createMarketplace([P], { [`p/${M}`]: createManifest({ version: 1 }) }),
    `error field-type p/${M} 1,`,
  ],
  [
    'unlisted plugin at the root',
    createMarketplace([P], { [M]: createManifest({ name: 'top', version: 'x' }) }),
    `warning version-invalid ${M} "x"`,
  ],
  ['other version', createMarketplace([{ ...P, version: '2.0.0' }]), `warning entry-mismatch ${K} "2.0.0"`],
  ['mistyped entry key', createMarketplace([{ ...P, catgory: 'a' }]), `warning field-unknown ${K} "catgory"`],
  [
    'unlisted plugin',
    createMarketplace([P], { [`q/${M}`]: createManifest({ name: 'q' }) }),
    `warning plugin-unlisted q/${M}`,
  ],
  [
    'missing dependency',
    createMarketplace([P], { [`p/${M}`]: createManifest({ dependencies: ['gone', 'far@other'] }) }),
    `error dependency-missing p/${M} "gone"`,
  ],
  [
    'dependency outside its range',
    createMarketplace([P, Q], {
      [`p/${M}`]: createManifest({ dependencies: [{ name: 'q', version: '^2.0.0' }] }),
      [`q/${M}`]: createManifest({ name: 'q', version: '1.0.0' }),
      [`q/${C}`]: createDescribedMarkdown(),
    }),
    `warning dependency-version p/${M} {\n      "name": "q"`,
  ],
  [
    'invalid range',
    createPlugin({ [M]: createManifest({ dependencies: [{ name: 'q', version: 'two' }] }) }),
    `error field-type ${M} {\n      "name": "q"`,
  ],
  [
    'circle of dependencies',
    createMarketplace([P, Q], {
      [`p/${M}`]: createManifest({ dependencies: ['q'] }),
      [`q/${M}`]: createManifest({ name: 'q', dependencies: ['p'] }),
    }),
    `error dependency-cycle q/${M} "p"`,
  ],
];

const SETTINGS = '.claude/settings.json';
const createProject = (command: string, files: Files = {}): Files => ({
  [SETTINGS]: createHooksConfig({ command }),
  ...files,
});

const projects: Defect[] = [
  [
    "a plugin's hooks file in a project",
    createProject('true', { [`.claude/${H}`]: createHooksConfig({}) }),
    `warning component-not-loaded .claude/${H}`,
  ],
  [
    "a project's skill without a directory",
    createProject('true', { '.claude/skills/do.md': createDescribedMarkdown() }),
    'warning component-not-loaded .claude/skills/do.md',
  ],
  ["a plugin's root in a project", createProject(`sh "${ROOT}/a.sh"`), `warning variable-literal ${SETTINGS} "sh`],
  [
    'a program that the project installs',
    createProject('"$CLAUDE_PROJECT_DIR"/vendor/bin/pint'),
    `warning hook-script-missing ${SETTINGS} "\\"$`,
  ],
];

/** Valid inputs that look like defects. */
const sound: Defect[] = [
  [
    'a script that is built first',
    createHookPlugin({ command: `cd "${ROOT}" && npm run build && node "${ROOT}/dist/a.js"` }),
  ],
  [
    'a script that a setup script makes',
    createHookPlugin({ command: `sh "${ROOT}/setup.sh" && node "${ROOT}/dist/a.js"` }, {}, 'Stop', { 'setup.sh': '' }),
  ],
  [
    'a run bit that another hook sets',
    createPlugin({
      'a.sh': 'true\n',
      [H]: {
        hooks: {
          ...createHooksConfig({ command: `chmod +x "${ROOT}"/*.sh` }, {}, 'SessionStart').hooks,
          ...createHooksConfig({ command: `"${ROOT}/a.sh"` }).hooks,
        },
      },
    }),
  ],
  ['TypeScript without its extension', createHookPlugin({ command: `bun "${ROOT}/a"` }, {}, 'Stop', { 'a.ts': '' })],
  ...['Bash(.*)', 'mcp__git__(add.*|push.*)', 'Task(Get|List)', 'Bash|.*\\.py'].map((matcher): Defect => [
    `the matcher ${matcher}`,
    createHookPlugin({}, { matcher }),
  ]),
  ['brackets in a condition', createHookPlugin({ if: 'Bash(echo $(a) | B(c))' })],
  [
    'a variable that the command sets',
    createHookPlugin({ command: 'TOOL_NAME=$(jq -r .tool_name); echo "it\'s $TOOL_NAME" # it\'s' }),
  ],
  ['this machine by another name', createServerPlugin({ type: 'http', url: 'http://app.localhost:3000' })],
  ['single quotes for an inner shell', createHookPlugin({ command: `sh -c 'echo ${ROOT}'` })],
  ['a script that tsx finds as TypeScript', { ...createHookPlugin({ command: `npx tsx "${ROOT}/a.js"` }), 'a.ts': '' }],
  ['a user and a group', createHookPlugin({ command: 'docker run -u 100000:100000 a' })],
  [
    'a file that the prompt makes',
    createPlugin({ [S]: createDescribedMarkdown('', `Write the report to \`${ROOT}/out/a.md\`.`) }),
  ],
  ['script that is tested first', createHookPlugin({ command: `[ -f "${ROOT}/a.sh" ] && sh "${ROOT}/a.sh"` })],
  ['script that may fail', createHookPlugin({ command: `"${ROOT}/a.sh" || true` })],
  [
    'file that a script writes',
    createHookPlugin({ command: `sh "${ROOT}/a.sh" "${ROOT}/out" > "${ROOT}/log"` }, {}, 'Stop', { 'a.sh': '' }),
  ],
  ['script without its extension', createHookPlugin({ command: `node "${ROOT}/a"` }, {}, 'Stop', { 'a.js': '' })],
  [
    'script after a change of directory',
    createHookPlugin({ command: `cd "${ROOT}" && sh ./a.sh` }, {}, 'Stop', { 'a.sh': '' }),
  ],
  ['program that is installed later', createServerPlugin({ command: `${ROOT}/node_modules/.bin/s` })],
  ["the project's script", createHookPlugin({ command: '"$CLAUDE_PROJECT_DIR"/gone.sh' })],
  ['older name beside a live one', createHookPlugin({}, { matcher: 'Edit|Write|MultiEdit|Task' })],
  ['half an hour', createHookPlugin({ timeout: 1800 })],
  [
    'token from the environment',
    createServerPlugin({ command: 'x', env: { API_TOKEN: '${API_TOKEN}', KEY: '<your key>' } }),
  ],
  [
    'link in an example',
    createPlugin({
      [S]: createDescribedMarkdown('', '```\n[a](gone.md)\n```\n`[b](gone.md)` [c](https://example.com/a.md)'),
    }),
  ],
  ['BOM and CRLF', createPlugin({ [A]: `\ufeff${createDescribedMarkdown('tools: Read').replaceAll('\n', '\r\n')}` })],
  [
    'file for another host',
    createPlugin({ [C]: createDescribedMarkdown(), 'mcp.json': {}, '.codebuddy-plugin/plugin.json': { name: 'p' } }),
    `info format-chosen ${M}`,
  ],
];

export const CLAUDE_DEFECTS = [...manifests, ...prompts, ...hooks, ...servers, ...marketplaces, ...projects, ...sound];
