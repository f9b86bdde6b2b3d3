// The entry point of a link file. It is bundled with the readers and depends only on the prepended settings.
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import type { OpenCodeVersion } from '../../formats/opencode/tool-calls.ts';
import type { Diagnostic } from '../../diagnostics/diagnostic.ts';
import type { LinkSettings } from '../../link/link-file.ts';
import { resolveLinks } from '../../link/resolve.ts';
import { createBridge, type Bridge } from '../opencode-bridge/bridge.ts';

declare const PLUGPORT_LINK: LinkSettings;

const program = fileURLToPath(import.meta.url);
const link = { directory: path.resolve(program, '../..'), settings: PLUGPORT_LINK };

function formatWarning({ file, line, message, hint }: Diagnostic): string {
  return `${path.isAbsolute(file) ? `${file}:${line}: ` : ''}${message} ${hint}`;
}

function createLinkBridge(version: OpenCodeVersion): Bridge {
  // A project link and a user link may both be loaded, so their ids must differ.
  return createBridge(`plugport-link:${link.directory}`, async ({ directory }) => {
    const { plugins, diagnostics } = await resolveLinks(link, directory, { program, version });
    return {
      mounted: plugins.filter((plugin) => plugin.state === 'active' && plugin.link === link),
      warnings: diagnostics.filter(({ severity }) => severity !== 'info').map(formatWarning),
    };
  });
}

export default { ...createLinkBridge(1), setup: (context) => createLinkBridge(2).setup(context) } satisfies Bridge;
