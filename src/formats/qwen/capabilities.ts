import type { Capabilities } from '../capabilities.ts';
import { splitWords } from '../dialect.ts';

/** Qwen Code skips an agent with any other name, or with a shorter prompt. */
export const getAgentNamePattern = (): RegExp =>
  /^(?!(?:self|system|user|model|tool|config|default|main)$)[\p{L}\p{N}][\p{L}\p{N}_-]{0,48}[\p{L}\p{N}]$/iu;
export const MIN_AGENT_PROMPT_LENGTH = 10;

/** The built-in commands. The host lists a plugin's command of the same name as `plugin.name`. */
const BUILTIN_COMMANDS =
  splitWords(`advisor agents approval-mode arena auth autofix-pr branch btw bug cd clear commit compress
  compress-fast config context coordinate copy curator delete diff directory docs doctor dream
  editor effort export extensions forget fork goal goal-draft help history hooks ide
  import-config init insight language learn log logout loop lsp mcp memory model output-style peers
  permissions plan pr qc-helper quit recap reload-plugins remember rename restore resume review
  rewind settings setup-github simplify skills stats status statusline summary tasks
  terminal-setup theme tools trust upgrade vim voice workflows`);

export const qwen: Capabilities = {
  names: {
    command: { pattern: /^\S+$/, reserved: BUILTIN_COMMANDS },
    skill: { pattern: /^[\p{L}\p{N}_.-]+$/u },
    // Creating this pattern takes over a millisecond, which every run would pay.
    agent: {
      get pattern() {
        return getAgentNamePattern();
      },
    },
  },
  required: { skill: ['name', 'description'], agent: ['name', 'description'] },
  minAgentPromptLength: MIN_AGENT_PROMPT_LENGTH,
  toolLists: 'array',
  noopTool: 'todo_write',
  otherTools: splitWords(
    'monitor list_directory zoom_image tool_call save_memory workflow cron_create cron_list cron_delete',
  ),
  equivalentTools: { monitor: 'shell', list_directory: 'glob', zoom_image: 'read' },
  colors: splitWords('red blue green yellow purple orange pink cyan'),
  offersCommands: true,
  prefersStandard: true,
  variableDescriptions: { pluginRoot: (plugin) => `\`~/.qwen/extensions/${plugin}\`` },
  settings: [],
  manifest: {},
  mcp: { inline: true },
  caveats: {
    command: { message: 'A shell block that fails does not abort its command.', affects: ['failed-block'] },
    hook: {
      message:
        'A resumed session has only the start-up context of hooks that also fire on `resume`. `<` and `>` in context arrive as entities.',
      affects: ['resume'],
    },
  },
  tryPlugin: (directory) => [`qwen extensions install ${directory}`],
};
