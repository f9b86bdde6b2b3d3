import type { Capabilities } from '../capabilities.ts';
import { splitWords } from '../dialect.ts';

export const claude: Capabilities = {
  required: { skill: ['description'], agent: ['name', 'description'] },
  toolLists: 'commas',
  otherTools: splitWords(`Monitor Workflow CronCreate CronDelete CronList ScheduleWakeup PushNotification RemoteTrigger
    TeamCreate TeamDelete ListAgents ReportFindings`),
  equivalentTools: { Monitor: 'shell' },
  deniesEquivalentTools: true,
  colors: splitWords('red blue green yellow purple orange pink cyan'),
  offersCommands: true,
  listsSkills: true,
  installsPackages: true,
  styles: { userSelectable: true },
  settings: ['agent', 'subagentStatusLine'],
  manifest: { optIn: true, richOptions: ['multiple', 'min', 'max'], dependencies: 'versioned' },
  mcp: { placeholders: true },
  marketplace: {
    sources: ['local', 'github', 'git', 'npm', 'archive'],
    ownerRequired: true,
    archiveHeaders: { parent: 'entry' },
    dependencyAllowlist: true,
  },
  tryPlugin: (directory) => [`claude --plugin-dir ${directory}`],
  tryMarketplace: (directory, plugin) => [
    `claude plugin marketplace add ${directory}`,
    `claude plugin install ${plugin}`,
  ],
};
