import type { Capabilities } from '../capabilities.ts';
import { claude } from '../claude/capabilities.ts';
import { splitWords } from '../dialect.ts';

export const zcode: Capabilities = {
  names: {
    command: {
      pattern: /^[a-z0-9][a-z0-9_:-]{0,63}$/,
      reserved: splitWords('help model init compact plan goal workflow skill mcp resume'),
    },
  },
  required: { skill: ['name', 'description'], agent: ['name', 'description'] },
  limits: { description: 1024, file: 100_000 },
  toolLists: 'commas',
  noopTool: 'TodoRead',
  otherTools: splitWords(`CronCreate CronDelete CronList CronUpdate CronPauseSelf OffPeakCreate OffPeakList
    SearchPlugins SuggestPluginInstall WaitForMcpServers ListModels ReadTopicResource RespondToCoordinator Workflow
    CreateWorkflow AmendWorkflow SaveWorkflow EvalWorkflowSnippet FillWorkflowHole ListSavedWorkflows ListWorkflowRuns
    GetWorkflowRun ResumeWorkflowRun ResolveWorkflowQuestion`),
  hiddenTools: ['Glob', 'Grep'],
  colors: claude.colors,
  listsSkills: true,
  variableDescriptions: { pluginRoot: (plugin) => `a directory \`~/.zcode/cli/plugins/cache/*/${plugin}/*\`` },
  settings: [],
  manifest: { dependencies: 'listed' },
  mcp: { secretsOnlyIn: ['env', 'headers'], oauthGrant: 'authorization_code', oauthSecret: 'clientSecret' },
  marketplace: {
    sources: ['local', 'github', 'git', 'archive', 'directory'],
    archiveType: 'zip',
    archiveHeaders: { parent: 'source', denied: ['authorization', 'cookie', 'proxy-authorization', 'set-cookie'] },
    dependencyAllowlist: true,
    keyedEntries: true,
    pluginRootForAllPaths: true,
    shaAlias: 'commit',
    reserved: ['zcode-plugins-official'],
  },
  caveats: {
    agent: { message: 'Agents run in the background by default, and cannot start other agents.' },
    mcp: { message: 'A server whose configuration names an unset variable or option is disabled.' },
  },
  tryPlugin: (directory) => [
    `zcode plugins validate ${directory}`,
    `# Add the full path of ${directory} to plugins.dirs in ~/.zcode/cli/config.json.`,
  ],
  tryMarketplace: (directory, plugin) => [
    `zcode plugins marketplace add ${directory} --scope user`,
    `zcode plugins install ${plugin}`,
  ],
};
