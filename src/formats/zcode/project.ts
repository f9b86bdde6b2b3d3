import type { StandaloneLayout } from '../standalone-layout.ts';
import { zcode } from './dialect.ts';

export const zcodeProject: StandaloneLayout = {
  dialect: zcode,
  directory: '.zcode',
  sharedDirectory: '.agents',
  components: { commands: 'commands', skills: 'skills', agents: 'agents' },
  agentFields: [],
  settings: ['cli/config.json', '../zcode.json', 'config.json'],
  hooksKeyPath: ['hooks', 'events'],
  serversKeyPath: ['mcp', 'servers'],
  hooksFlag: { at: ['hooks', 'enabled'], runsIf: true },
  serverFiles: { user: [], project: [] },
  memory: ['../AGENTS.md', 'AGENTS.md'],
  homeMarkers: ['cli'],
};
