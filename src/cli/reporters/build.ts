import type { BuildResult, TargetReport } from '../../build/build.ts';
import type { InitOptions, InitResult } from '../../build/init.ts';
import { rootNotShared } from '../../diagnostics/codes/build.ts';
import { isError } from '../../diagnostics/diagnostic.ts';
import { HOSTS } from '../../formats/registry.ts';
import { FATES } from '../../ir/plan.ts';
import { colorize, escapeControlCharacters, formatCount } from '../terminal.ts';
import { formatDiagnostics } from './diagnostics.ts';
import { formatSection, formatTable } from './table.ts';

const MAX_LISTED_ITEMS = 5;

interface ReportOptions {
  check?: boolean;
  verbose?: boolean;
  /** Prints only the status and the errors. */
  isBrief?: boolean;
}

function truncateList(items: readonly string[], verbose = false): readonly string[] {
  if (verbose || items.length <= MAX_LISTED_ITEMS) return items;
  return [...items.slice(0, MAX_LISTED_ITEMS), `and ${items.length - MAX_LISTED_ITEMS} more`];
}

function formatStatus({ written, files, from }: BuildResult, { check }: ReportOptions): string {
  const changes = Object.entries(files).flatMap(([change, paths]) =>
    paths.length > 0 ? `${formatCount(paths.length, 'file')} ${change}` : [],
  );
  if (from === undefined || (!written && !check)) return check ? 'Nothing was checked.' : 'Nothing was written.';
  if (changes.length === 0) return 'The build is up to date.';
  return check ? 'The build is out of date.' : `Built: ${changes.join(', ')}.`;
}

function formatLayout({ plugins }: TargetReport): string {
  const labels = plugins.map(({ directory, selfContained }) => {
    if (directory === undefined) return 'not written';
    return selfContained ? 'self-contained' : 'shared';
  });
  const groups = [...Map.groupBy(labels, (label) => label)];
  return groups.map(([label, { length }]) => (plugins.length > 1 ? `${length} ${label}` : label)).join(', ');
}

function listNextSteps({ targets, files, written }: BuildResult): string[] {
  const hasChanges = written && Object.values(files).some(({ length }) => length > 0);
  const hasPlaceholder = targets.some(({ installCommands }) => installCommands.join().includes('OWNER/REPO'));
  return [
    ...(hasChanges ? ['# Commit the generated files, because hosts install from git.'] : []),
    ...(hasPlaceholder
      ? ['# Replace OWNER/REPO in the install commands, or add the git remote `origin` and build again.']
      : []),
  ];
}

export function formatBuildResult(result: BuildResult, options: ReportOptions): string[] {
  const { targets, diagnostics, from, written } = result;
  const status = colorize('bold', formatStatus(result, options));
  if ((options.isBrief && !options.verbose) || (!written && !options.verbose))
    return [status, ...formatDiagnostics(diagnostics.filter(isError), options.verbose)];
  const rows = targets
    .filter(({ to, plugins }) => to !== from || plugins.some(({ selfContained }) => selfContained))
    .map((target) => {
      const fates = target.plugins.flatMap(({ components }) => components.map(({ fate }) => fate));
      const counts = FATES.map((fate) => String(fates.filter((other) => other === fate).length));
      return [target.to, ...counts, String(target.fileCount), formatLayout(target)];
    });
  const { copies = [], others = [] } = Object.groupBy(diagnostics, ({ code }) =>
    code === rootNotShared.code ? 'copies' : 'others',
  );
  return [
    status,
    ...(rows.length > 0 ? ['', ...formatTable(['Target', ...FATES, 'Files', 'Directory'], rows)] : []),
    ...formatSection('Self-contained copies', [
      ...truncateList(
        copies.map(({ message }) => message),
        options.verbose,
      ),
    ]),
    ...formatDiagnostics(others, options.verbose),
    ...targets.flatMap(({ to, installCommands }) =>
      formatSection(`Install: ${HOSTS[to].dialect.title}`, installCommands),
    ),
    ...formatSection('Next', listNextSteps(result)),
  ];
}

export function formatInitResult(
  { ok, from, plugins, targets, files, movable, diagnostics }: InitResult,
  options: InitOptions,
): string[] {
  if (!ok || from === undefined)
    return [colorize('bold', 'The repository was not prepared.'), ...formatDiagnostics(diagnostics)];
  const titles = targets.map((to) => HOSTS[to].dialect.title).join(', ');
  const steps = [
    'plugport build',
    ...(movable.length > 0
      ? [
          `# Optional: some hosts need a copy of the plugin because of ${truncateList(movable).join(', ')}. Renaming avoids that:`,
          'plugport init --move-defaults',
        ]
      : []),
    ...(options.workflow ? [] : ['# Optional: check the build in GitHub Actions:', 'plugport init --workflow']),
  ];
  const subject = plugins.length === 1 ? plugins[0] : formatCount(plugins.length, 'plugin');
  return [
    colorize('bold', escapeControlCharacters(`${subject}: ${HOSTS[from].dialect.title} → ${titles || 'no target'}`)),
    ...formatSection('Written', [...truncateList(files.written)]),
    ...formatSection('Moved', [...truncateList(files.moved.map((move) => `${move.from} → ${move.to}`))]),
    ...formatSection('Now generated, with their own fields as overrides', [...truncateList(files.adopted)]),
    ...formatDiagnostics(diagnostics),
    ...formatSection('Next', steps),
  ];
}
