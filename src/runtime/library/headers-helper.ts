// Runs `headersHelper`, a command that prints a remote server's headers, such as a short-lived token.
import { HOSTS } from '../../formats/registry.ts';
import { parseObject } from '../../ir/json.ts';
import { parseShellTemplate } from '../../syntax/parse-prompt.ts';
import { getErrorMessage } from '../../diagnostics/errors.ts';
import type { McpServer, Plugin } from '../../ir/types.ts';
import { getPlaceholderValue, getVariableEnvironment, type PluginContext } from '../context.ts';
import { buildScript } from '../hooks/command.ts';
import { getPluginEnvironment } from '../option-variables.ts';
import { runProcess, getShellArgv } from '../process.ts';
import { runWithTimeout } from '../signals.ts';

const KEY = 'headersHelper';
const TIMEOUT_MS = 10_000;

export interface HelperCall {
  server: McpServer;
  url: string;
  layout: Plugin['layout'];
  context: PluginContext;
  signal: AbortSignal;
  onStderr: (text: string) => void;
}

/** Runs the server's helper as Claude Code does. Returns no headers if the source host ignores the helper. */
export async function runHeadersHelper(call: HelperCall): Promise<Record<string, string>> {
  const { server, url, layout, context, signal, onStderr } = call;
  const helper = server.extras.find(
    ({ key, format }) => key === KEY && HOSTS[format].dialect.layout?.mcp.keys.includes(KEY),
  );
  if (typeof helper?.value !== 'string') return {};
  const { format, value } = helper;
  const env = {
    ...getPluginEnvironment(context),
    ...getVariableEnvironment(format, context),
    CLAUDE_CODE_MCP_SERVER_NAME: layout === 'plugin' ? `plugin:${context.name}:${server.name}` : server.name,
    CLAUDE_CODE_MCP_SERVER_URL: url,
  };
  const command = parseShellTemplate(value, HOSTS[format].dialect, context.name);
  const argv = getShellArgv(
    buildScript({ command }, format, env, (placeholder) => getPlaceholderValue(placeholder, context)),
  );
  const cwd = layout === 'plugin' ? context.root : context.projectDir;
  const { code, stdout, stderr } = await runWithTimeout(TIMEOUT_MS, signal, (timeoutSignal) =>
    runProcess({ argv, cwd, env, signal: timeoutSignal }),
  ).catch((error: unknown) => {
    throw new Error(`its \`${KEY}\` could not run: ${getErrorMessage(error)}.`);
  });
  onStderr(stderr);
  if (code !== 0) throw new Error(`its \`${KEY}\` failed (exit ${code ?? 'by signal'}).`);
  // The output may contain a token, so the error message omits it.
  const headers = parseObject(stdout);
  if (headers && Object.values(headers).every((item) => typeof item === 'string'))
    return headers as Record<string, string>;
  throw new Error(`its \`${KEY}\` printed no JSON object of strings.`);
}
