import { InvalidArgumentError } from 'commander';
import { HOSTS } from '../../formats/registry.ts';
import type { SyncHost } from '../../install/sync/summary.ts';
import type { SyncOptions } from '../../install/sync/sync.ts';
import { CliCommand } from '../command.ts';
import {
  createKeepCredentialOption,
  createModelOption,
  parseFormat,
  toLibraryOptions,
  type CommonFlags,
} from '../options.ts';
import { flushAndExit, printJson, printLines, printProgress } from '../terminal.ts';
import { isInstallHost } from '../../store/installers.ts';

type SyncFlags = Pick<SyncOptions, 'frozen' | 'force' | 'allowUnsafe' | 'to'> & CommonFlags & { trust?: boolean };

function parseHosts(text: string, previous: SyncHost[] = []): SyncHost[] {
  const parseHost = (name: string): SyncHost => {
    const host = name === 'store' ? name : parseFormat(name);
    if (host === 'store' || isInstallHost(host)) return host;
    throw new InvalidArgumentError(`${HOSTS[host].dialect.title} is a format, not a host.`);
  };
  return [...previous, ...text.split(',').map(parseHost)];
}

export function register(program: CliCommand): void {
  program
    .command('sync')
    .summary("install the plugins that the project's lockfile pins")
    .description(
      "Make this machine match plugport.lock.json, for each listed host that is installed. Plugins that plugport.config.json or the project's host settings have newly declared are locked first. It shows what would run, and asks once.",
    )
    .option('--frozen', 'fail if the lockfile does not agree with the declared plugins, and never write it')
    .option('--trust', 'agree to what the plugins run without being asked')
    .option('--to <hosts>', "only these hosts, listed or not; `store` is plugport's own store", parseHosts)
    .option('--force', 'replace edited files, and your own install of a locked plugin')
    .option('--allow-unsafe', 'accept an install that permits what the original forbids')
    .addOption(createModelOption())
    .addOption(createKeepCredentialOption())
    .option('--json', 'print the result as JSON')
    .option('--verbose', 'list every diagnostic')
    .addExamples('plugport sync', 'plugport sync --frozen --trust', 'plugport sync --to opencode')
    .action(async (flags: SyncFlags) => {
      const { sync } = await import('../../install/sync/sync.ts');
      const result = await sync({
        ...toLibraryOptions(flags),
        trust: async (reviews) =>
          (await import('../reporters/install-review.ts')).confirmInstallTrust(reviews, flags.trust),
        onProgress: printProgress,
      });
      if (flags.json) printJson(result);
      else printLines((await import('../reporters/install.ts')).formatInstallResult(result, flags.verbose));
      await flushAndExit(result.ok ? 0 : 1);
    });
}
