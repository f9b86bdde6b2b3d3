import { Option } from 'commander';
import { deduplicateDiagnostics } from '../../diagnostics/diagnostic.ts';
import type { Host } from '../../store/sources.ts';
import { listHostStates } from '../../formats/registry.ts';
import type { InstallChange, InstallOptions, UpdateResult } from '../../install/index.ts';
import { CliCommand } from '../command.ts';
import {
  createChoiceOption,
  createKeepCredentialOption,
  createIncludeOption,
  createFetchOption,
  createFromOption,
  createModelOption,
  parseFormat,
  createPluginOption,
  toLibraryOptions,
  type CommonFlags,
} from '../options.ts';
import type { Format } from '../../ir/types.ts';
import { printLines, printJson, printProgress } from '../terminal.ts';

type Flags = Omit<InstallOptions, 'trust' | 'to'> &
  CommonFlags & { to?: Format[]; trust?: boolean; installedIn?: Host };
type Store = typeof import('../../install/index.ts');

const NAME_DESCRIPTION = "the plugin's name, or its id as `plugport list` shows it";

const parseHosts = (text: string, previous: Format[] = []): Format[] => [
  ...new Set([...previous, ...text.split(',').map(parseFormat)]),
];

export function register(program: CliCommand): void {
  const addCommand = (name: string, description: string, ...lines: string[]): CliCommand =>
    program
      .command(name)
      .summary(description.replace(/^./, (first) => first.toLowerCase()).replace(/\..*/, ''))
      .description(description)
      .option('--to <hosts>', "a,b: any formats except agent-plugins (default: plugport's own store)", parseHosts)
      .addOption(
        createChoiceOption('--scope <scope>', 'for the project in this directory, or for you everywhere', [
          'project',
          'user',
        ]),
      )
      .option('--force', 'replace or remove edited files, and replace a plugin of the same name from another source')
      .option('--json', 'print the result as JSON')
      .addExamples(...lines);
  const addReadOptions = (base: CliCommand): CliCommand =>
    base
      .option('--trust', 'agree to what the plugin runs without being asked')
      .option('--allow-unsafe', 'accept an install that permits what the original forbids')
      .addOption(createModelOption())
      .addOption(createKeepCredentialOption())
      .option('--verbose', 'list every finding');

  addReadOptions(
    addCommand(
      'install',
      "Install a plugin for a host, or into plugport's own store. It shows what would run, and asks first. The default scope is user, but project for OpenCode.",
      'plugport install ./my-plugin --to opencode',
      'plugport install owner/repo/plugins/reviewer#v2 --to codex',
      'plugport install reviewer@team --trust',
      'plugport install team/plugins/guard#main --save --to opencode',
      'plugport install --installed-in claude --to codex',
    ),
  )
    .argument('[source]', 'a directory, owner/repo[/dir][#ref], a git URL, npm:name or name@marketplace')
    .addOption(createFromOption())
    .addOption(createPluginOption())
    .addOption(createFetchOption())
    .addOption(createIncludeOption())
    .addOption(new Option('--save', 'add it to plugport.config.json and the lockfile, and sync').conflicts('include'))
    .addOption(
      createChoiceOption(
        '--installed-in <host>',
        'in place of a source: the plugins that are enabled in this host',
        listHostStates().map(({ dialect }) => dialect.format),
      ).conflicts(['from', 'fetch', 'include', 'save']),
    )
    .hook('preAction', (command) => {
      if (command.args.length > 0 !== (command.getOptionValue('installedIn') === undefined)) {
        command.error("error: give either the argument 'source' or --installed-in");
      }
    })
    .action(
      createAction((store, { installedIn }) =>
        installedIn ? (_, options) => store.installFromHost(installedIn, options) : store.install,
      ),
    );

  addReadOptions(
    addCommand(
      'update',
      'Install plugins again from their recorded sources. The lockfile gets their new revisions. It asks again before it installs a plugin that has changed.',
      'plugport update reviewer',
      'plugport update --to opencode',
      'plugport update reviewer --dry-run',
    ),
  )
    .argument('[name]', `${NAME_DESCRIPTION} (default: all)`)
    .option('--dry-run', 'show the revisions, components, permissions and diff, and change nothing')
    .action(createAction((store) => store.update));

  const descriptions = {
    enable: 'Enable an installed plugin.',
    disable: 'Disable an installed plugin. It keeps its data and your trust.',
    uninstall: 'Remove an installed plugin. Its persistent data is kept.',
  };
  for (const name of ['enable', 'disable', 'uninstall'] as const) {
    const command = addCommand(
      name,
      descriptions[name],
      `plugport ${name} reviewer`,
      `plugport ${name} reviewer --to claude --scope project`,
    )
      .argument('<name>', NAME_DESCRIPTION)
      .action(createAction((store) => store[name]));
    if (name !== 'uninstall') continue;
    command
      .option('--save', 'remove it from plugport.config.json and the lockfile, and sync')
      .option('--trust', 'with --save, agree to what the other locked plugins run without being asked');
  }
}

/** A run with `--save` reports every host of the project, so an install that `first` has is omitted from `second`. */
function mergeResults(first: UpdateResult, second: UpdateResult): UpdateResult {
  const isNew = ({ id, host }: InstallChange): boolean =>
    !first.plugins.some((item) => item.id === id && item.host === host);
  return {
    ok: first.ok && second.ok,
    plugins: [...first.plugins, ...second.plugins.filter(isNew)],
    diagnostics: deduplicateDiagnostics([...first.diagnostics, ...second.diagnostics]),
    nextSteps: [...new Set([...first.nextSteps, ...second.nextSteps])],
    ...(first.updates && { updates: [...first.updates, ...(second.updates ?? [])] }),
  };
}

function createAction(
  selectOperation: (store: Store, flags: Flags) => (argument: string, options: InstallOptions) => Promise<UpdateResult>,
): (argument: string, flags: Flags) => Promise<void> {
  return async (argument, flags) => {
    const store = await import('../../install/index.ts');
    const { confirmInstallTrust } = await import('../reporters/install-review.ts');
    const { formatInstallResult } = await import('../reporters/install.ts');
    const { formatUpdatePreview } = await import('../reporters/updates.ts');
    const results: UpdateResult[] = [];
    for (const to of flags.to ?? [undefined]) {
      if (results.at(-1)?.ok === false) break;
      results.push(
        await selectOperation(store, flags)(argument, {
          ...toLibraryOptions(flags),
          to,
          trust: (reviews) => confirmInstallTrust(reviews, flags.trust),
          onProgress: printProgress,
        }),
      );
    }
    const result = results.reduce(mergeResults);
    if (flags.json) printJson(result);
    else printLines((result.updates ? formatUpdatePreview : formatInstallResult)(result, flags.verbose));
    process.exitCode = result.ok ? 0 : 1;
  };
}
