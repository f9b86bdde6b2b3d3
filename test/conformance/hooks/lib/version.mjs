import fs from 'node:fs';

const manifestPath = `${process.env.CLAUDE_PLUGIN_ROOT}/.claude-plugin/plugin.json`;
export const { version } = JSON.parse(fs.readFileSync(manifestPath, 'utf8'));
