import { codexProtocol as codex } from '../codex/protocol.ts';
import type { Protocol } from '../protocol.ts';

/** The standard has no hooks. The one vendor extension that adds them is Codex's. */
export const agentPluginsProtocol: Protocol = {
  ...codex,
  quirks: { ...codex.quirks, extension: { namespace: 'com.openai', host: 'codex' } },
};
