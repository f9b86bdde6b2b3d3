import { HOSTS, listHostStates } from '../../formats/registry.ts';
import {
  linkOpenCode,
  unlinkOpenCode,
  type LinkOptions,
  type LinkResult,
  type UnlinkOptions,
} from '../../link/link.ts';
import { formatDiagnostics } from './diagnostics.ts';
import { formatCount, escapeControlCharacters, colorize, printLines, printJson } from '../terminal.ts';

const STATE_LABELS: Record<LinkResult['plugins'][number]['state'], string> = {
  active: 'on',
  disabled: 'off',
  shadowed: 'hidden',
  blocked: 'blocked',
  converted: 'converted',
};

function formatLinkedPlugins({ plugins }: LinkResult): string[] {
  if (plugins.length === 0) {
    const hosts = listHostStates().map(({ dialect }) => dialect.title);
    return [`No plugin is installed and enabled for this directory in any of ${hosts.join(', ')}.`];
  }
  const width = plugins.reduce((maxWidth, { id }) => Math.max(maxWidth, id.length), 0);
  const activeCount = plugins.filter(({ state }) => state === 'active').length;
  return [
    `In this directory OpenCode loads ${formatCount(activeCount, 'plugin')} in place:`,
    ...plugins.map(({ id, host, root, state }) => {
      const label = colorize(state === 'active' ? 'green' : 'dim', STATE_LABELS[state].padEnd(9));
      return `  ${label} ${escapeControlCharacters(id.padEnd(width))}  ${colorize('dim', host ? HOSTS[host].dialect.title : escapeControlCharacters(root))}`;
    }),
  ];
}

export async function runLink(flags: LinkOptions & { json?: boolean; verbose?: boolean }): Promise<void> {
  const result = await linkOpenCode(flags);
  process.exitCode = result.linked ? 0 : 1;
  if (flags.json) return printJson(result);
  const findings = formatDiagnostics(result.diagnostics, flags.verbose);
  if (!result.linked) return printLines([colorize('bold', 'The link was not written.'), ...findings]);
  printLines([
    colorize('bold', `${flags.dryRun ? 'Would write' : 'Wrote'} ${escapeControlCharacters(result.file)}`),
    ...result.replaced.map((directory) => `No longer linked: ${escapeControlCharacters(directory)}`),
    ...formatLinkedPlugins(result),
    ...findings,
    ...(flags.dryRun ? [] : ['', colorize('bold', 'Next'), '  Restart OpenCode.']),
  ]);
}

export async function runUnlink(flags: UnlinkOptions): Promise<void> {
  const { file, remaining, diagnostics } = await unlinkOpenCode(flags);
  const isStillLinked = file !== undefined && remaining.includes(file);
  process.exitCode = isStillLinked ? 1 : 0;
  if (isStillLinked) {
    const reasonLines =
      diagnostics.length > 0 ? formatDiagnostics(diagnostics) : ['It has no receipt; delete it yourself.'];
    return printLines([colorize('bold', `${escapeControlCharacters(file)} was not removed.`), ...reasonLines]);
  }
  printLines([
    file ? `Removed ${escapeControlCharacters(file)}. Restart OpenCode.` : 'There is no link to remove.',
    ...remaining.map((other) => `Still in effect: ${escapeControlCharacters(other)}`),
  ]);
}
