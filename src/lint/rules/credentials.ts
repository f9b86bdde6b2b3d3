import { reportLiteralSecrets } from '../../transforms/credentials/scan-config.ts';
import { urlInsecure } from '../../diagnostics/codes/validation.ts';
import type { Diagnostic } from '../../diagnostics/diagnostic.ts';
import { getRawText } from '../../ir/segments.ts';
import { getFieldLocation, type LintContext } from '../lint-context.ts';

/** Matches a URL without TLS whose host is literal and not local. */
const CLEAR_TEXT_URL =
  /^(?:http|ws):\/\/(?!(?:(?:[\w-]+\.)?localhost|host\.docker\.internal|127(?:\.\d+){3}|\[::1\]|0\.0\.0\.0)(?:[:/?]|$)|\$)/i;

export function* checkCredentials(context: LintContext): Generator<Diagnostic> {
  yield* reportLiteralSecrets(context);
  for (const server of context.plugin.mcpServers) {
    const { transport } = server;
    if ('url' in transport && CLEAR_TEXT_URL.test(getRawText(transport.url)))
      yield urlInsecure(getFieldLocation(server, 'url'));
  }
}
