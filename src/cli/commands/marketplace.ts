import { CliCommand } from '../command.ts';

const importActions = (): Promise<typeof import('../reporters/marketplace.ts')> =>
  import('../reporters/marketplace.ts');

export function register(program: CliCommand): void {
  const marketplace = program
    .command('marketplace')
    .summary('manage the marketplaces behind name@marketplace')
    .description('Manage the marketplaces whose plugins every command can name as name@marketplace.')
    .addExamples('plugport marketplace add owner/repo', 'plugport marketplace list team');
  marketplace
    .command('add')
    .description('fetch a marketplace and remember it; nothing is installed')
    .argument('<source>', 'a directory, owner/repo[/dir][#ref], a git URL, npm:name or the URL of a marketplace.json')
    .option('--name <name>', 'overrides the name in its marketplace manifest')
    .option('--force', 'replace a marketplace of the same name')
    .addExamples('plugport marketplace add owner/repo#stable', 'plugport marketplace add ./market --name team')
    .action(async (source: string, flags: { name?: string; force?: boolean }) =>
      (await importActions()).runMarketplaceAdd(source, flags),
    );
  marketplace
    .command('list')
    .description('list the marketplaces, or the plugins of one')
    .argument('[name]')
    .option('--json', 'print them as JSON')
    .addExamples('plugport marketplace list', 'plugport marketplace list team')
    .action(async (name: string | undefined, flags: { json?: boolean }) =>
      (await importActions()).runMarketplaceList(name, flags),
    );
  marketplace
    .command('update')
    .description('fetch one marketplace again, or all; installed plugins stay as they are')
    .argument('[name]')
    .addExamples('plugport marketplace update team')
    .action(async (name?: string) => (await importActions()).runMarketplaceUpdate(name));
  marketplace
    .command('remove')
    .description('forget a marketplace; its plugins stay installed')
    .argument('<name>')
    .addExamples('plugport marketplace remove team')
    .action(async (name: string) => (await importActions()).runMarketplaceRemove(name));
}
