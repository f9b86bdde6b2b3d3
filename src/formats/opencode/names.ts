// Names for ported components. Each is unique, and depends only on the plugin name and component name.
import { getBaseName } from '../../files/paths.ts';
import { getPluginDirectoryName, hashName, sanitizeSegment } from '../../files/safe-names.ts';
import type { Plugin } from '../../ir/types.ts';
import type { CodeFile } from '../code/ported-code.ts';
import type { MarkdownKind } from '../dialect.ts';

const DOTTED_WORD = /^\w(?:[\w.-]{0,78}[\w-])?$/;
const TOOL_WORD = /^[A-Za-z0-9-]+$/;

/**
 * Command and agent names are paths. A skill name is one directory name, so a dot replaces the slash. An output style
 * is listed among the agents, where the dot prevents a collision.
 */
export function getQualifiedName(kind: MarkdownKind, plugin: string, name: string): string {
  const directory = getPluginDirectoryName(plugin);
  if (kind === 'skill' || kind === 'output-style') return `${directory}.${sanitizeSegment(name, DOTTED_WORD)}`;
  return [directory, ...name.split(':').map((part) => sanitizeSegment(part, DOTTED_WORD))].join('/');
}

/** Returns the server key that prefixes its tool names. Providers accept only letters, digits, `_` and `-`. */
export function formatServerName(server: string, plugin?: string): string {
  if (plugin === undefined) return server.replace(/[^\w-]/g, '_');
  if (TOOL_WORD.test(plugin) && TOOL_WORD.test(server)) return `${plugin}_${server}`;
  const sanitizeName = (name: string): string => name.replace(/[^A-Za-z0-9]+/g, '-');
  return `${sanitizeName(plugin)}_${sanitizeName(server)}-${hashName(`${plugin}\0${server}`)}`;
}

/** Standalone OpenCode configuration has no name prefix in the source, and gets none in the port. */
export function keepsNames({ format, layout }: Pick<Plugin, 'format' | 'layout'>): boolean {
  return format === 'opencode' && layout === 'standalone';
}

export function getComponentName(plugin: Plugin, kind: MarkdownKind, name: string): string {
  return keepsNames(plugin) ? name.replaceAll(':', '/') : getQualifiedName(kind, plugin.name, name);
}

/** Returns the plugin name used in a server's tool names. Standalone configuration has none. */
export function getServerOwner({ name, layout }: Plugin): string | undefined {
  return layout === 'plugin' ? name : undefined;
}

export function getServerKey(plugin: Plugin, server: string): string {
  return formatServerName(server, getServerOwner(plugin));
}

/** Returns the file through which OpenCode discovers a tool or module. It derives a tool's name from the file name. */
export function getLoaderPath(plugin: string, { kind, path, name }: CodeFile): string {
  return kind === 'tool' ? `tools/${getBaseName(path)}` : `plugins/${getQualifiedName('skill', plugin, name)}.ts`;
}
