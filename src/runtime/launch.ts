import { resolve } from 'node:path';
import { HOSTS } from '../formats/registry.ts';
import type { Format, LspServer, McpServer, Template } from '../ir/types.ts';
import { renderTemplate, getVariableEnvironment, type PluginContext } from './context.ts';
import { getOwnOptionVariables, maskOptionVariables } from './option-variables.ts';

/** A server's process arguments, with variables and options interpolated. They may contain secrets. */
export interface Launch {
  command: string;
  args: string[];
  /** Overrides for the inherited environment. `undefined` unsets a variable. */
  env: Record<string, string | undefined>;
  cwd: string;
}

type Program = Pick<LspServer, 'command' | 'args' | 'env'> & { cwd?: Template };

export function renderTemplates(templates: Record<string, Template>, plugin: PluginContext): Record<string, string> {
  return Object.fromEntries(Object.entries(templates).map(([key, value]) => [key, renderTemplate(value, plugin)]));
}

export function createLaunch({ command, args, env, cwd = [] }: Program, plugin: PluginContext, format: Format): Launch {
  return {
    command: renderTemplate(command, plugin),
    args: args.map((arg) => renderTemplate(arg, plugin)),
    env: {
      ...maskOptionVariables(plugin.env ?? process.env),
      ...getOwnOptionVariables(plugin),
      ...HOSTS[format].protocol.env(plugin.name),
      ...getVariableEnvironment(format, plugin),
      ...renderTemplates(env, plugin),
    },
    cwd: resolve(plugin.projectDir, renderTemplate(cwd, plugin)),
  };
}

export function getProgramTemplates({ command, args, env, cwd }: Program): Template[] {
  return [command, ...args, ...Object.values(env), ...(cwd ? [cwd] : [])];
}

export function getServerTemplates({ transport }: McpServer): Template[] {
  if (transport.type === 'stdio') return getProgramTemplates(transport);
  return [transport.url, ...Object.values(transport.headers)];
}
