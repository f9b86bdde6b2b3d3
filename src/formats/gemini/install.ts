import os from 'node:os';
import path from 'node:path';
import { readOptionalText } from '../../files/text-files.ts';
import { asString, parseObject } from '../../ir/json.ts';
import { splitWords } from '../dialect.ts';
import type { Installer } from '../installer.ts';

/**
 * Gemini CLI loads only extensions that its own command has recorded. It skips a copy whose files have changed since
 * then, with all its guards, and makes no such check of a link.
 */
export const geminiInstaller: Installer = {
  type: 'command',
  hasProjectScope: false,
  program: 'gemini',
  configVariable: 'GEMINI_CLI_HOME',
  links: {
    readLink(name, home) {
      const file = path.join(home || os.homedir(), '.gemini/extensions', name, '.gemini-extension-install.json');
      return asString(parseObject(readOptionalText(file) ?? '')?.source);
    },
    unattended: {
      args: ['--consent'],
      // Without this, `--consent` would add the working directory to the user's trusted directories.
      env: { GEMINI_CLI_TRUST_WORKSPACE: 'true' },
      // The host would wait for the value of each setting, even without a terminal.
      files: { '.gemini/settings.json': '{ "experimental": { "extensionConfig": false } }\n' },
    },
  },
  steps: {
    install: splitWords('extensions link'),
    update: [],
    enable: splitWords('extensions enable'),
    disable: splitWords('extensions disable'),
    uninstall: splitWords('extensions uninstall'),
  },
};
