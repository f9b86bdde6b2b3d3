import type { Capabilities } from '../capabilities.ts';

export const EMAIL = /^[^\s@]+@[^\s@]+\.\w+$/;

export const neo: Capabilities = {
  required: { skill: ['name'] },
  toolLists: 'array',
  noopTool: 'TodoWrite',
  styles: { userSelectable: true },
  manifest: { version: /^\d+\.\d+\.\d+(?:-[\w.-]+)?$/, email: EMAIL, dependencies: 'advisory' },
  mcp: { inline: true },
  caveats: {
    skill: { message: "A plugin's skill replaces the user's own of that name, and the names of tools are assumed." },
  },
  tryPlugin: (directory, plugin) => [
    `mkdir -p "\${NEO_HOME:-$HOME/.neo}/plugins/${plugin}"`,
    `cp -R ${directory}/. "\${NEO_HOME:-$HOME/.neo}/plugins/${plugin}"`,
    `# In Neo, run /plugins enable ${plugin} and restart.`,
  ],
};
