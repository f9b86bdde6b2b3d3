import type { Capabilities } from '../capabilities.ts';
import { splitWords } from '../dialect.ts';

export const OTHER_TOOLS = splitWords(`list_directory read_many_files get_internal_docs update_topic complete_task
  tracker_create_task tracker_update_task tracker_get_task tracker_list_tasks tracker_add_dependency tracker_visualize`);

export const AGENT_NAME = /^[a-z0-9_-]+$/;

/** The built-in commands and their aliases. The host lists a plugin's command of the same name as `plugin:name`. */
const BUILTIN_COMMANDS =
  splitWords(`about agents auth bashes bug chat clear commands compress copy corgi dir directory docs editor
  exit extensions footer help hooks ide init mcp memory model permissions plan policies privacy
  quit restore resume rewind settings setup-github shells shortcuts skills stats tasks
  terminal-setup theme tools upgrade vim voice`);

export const gemini: Capabilities = {
  names: {
    command: { pattern: /^[\w.-]{1,50}(?::[\w.-]{1,50})*$/, reserved: BUILTIN_COMMANDS },
    skill: { pattern: /^[^:\\/<>*?"|]+$/ },
    agent: { pattern: AGENT_NAME },
  },
  required: { skill: ['name', 'description'], agent: ['name', 'description'] },
  toolLists: 'array',
  otherTools: OTHER_TOOLS,
  equivalentTools: { read_many_files: 'read', list_directory: 'glob' },
  hasBareSkillNames: true,
  variableDescriptions: {
    pluginRoot: (plugin) =>
      `the path that \`gemini extensions list\` shows, usually \`~/.gemini/extensions/${plugin}\``,
  },
  extraLoadedPaths: ['policies'],
  settings: [],
  manifest: { defaultVersion: '0.0.0' },
  mcp: { inline: true },
  caveats: {
    command: { message: 'A shell block that fails does not abort its command.', affects: ['failed-block'] },
    agent: {
      message:
        'A subagent stops after 10 minutes and, unless it sets a limit, after 30 turns. It starts no other agent.',
    },
    hook: {
      message:
        'Start-up context is lost after compaction and in a resumed session. Context after a call that fails, other than a shell command, is discarded. `<` and `>` in context arrive as entities.',
      affects: ['compaction', 'resume'],
    },
    mcp: {
      message:
        'A server does not inherit variables that look like secrets, unless its `env` names them. If it writes a file under the plugin root, as Python does on an import, the host skips an installed copy of the extension from then on. A linked extension is not affected.',
      affects: ['inherited-variables'],
    },
  },
  tryPlugin: (directory) => [`gemini extensions install ${directory}`],
};
