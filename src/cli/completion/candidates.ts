import type { Argument, Command, Option } from 'commander';
import { FORMATS } from '../../ir/format.ts';

/**
 * Returns the completions of `current`, given the `words` between the program's name and it. They are derived from the
 * definitions in `program`. An empty result makes the shell complete file names.
 */
export async function listCandidates(program: Command, words: readonly string[], current: string): Promise<string[]> {
  let command = program;
  let argumentIndex = 0;
  let pendingOption: Option | undefined;
  const findOption = (flag: string): Option | undefined =>
    command.options.find(({ long, short, required }) => required && (flag === long || flag === short));
  // Bash splits `--to=codex` into three words.
  for (const word of words.filter((text) => text !== '=' && text !== 'help')) {
    const subcommand = argumentIndex === 0 && command.commands.find((candidate) => candidate.name() === word);
    if (pendingOption) pendingOption = undefined;
    else if (word.startsWith('-')) pendingOption = findOption(word);
    else if (subcommand) command = subcommand;
    else argumentIndex++;
  }

  const [, inlinePrefix = '', flag = ''] = /^((--[\w-]+)=)/.exec(current) ?? [];
  const option = pendingOption ?? findOption(flag);
  const partial = pendingOption && current === '=' ? '' : current;
  const help = command.createHelp();
  const listAll = async (): Promise<readonly string[]> => {
    if (option)
      return listOptionValues(option, partial.slice(inlinePrefix.length)).map((value) => inlinePrefix + value);
    if (partial.startsWith('-')) return help.visibleOptions(command).flatMap(({ long }) => long ?? []);
    if (command.commands.length > 0) return help.visibleCommands(command).map((subcommand) => subcommand.name());
    return listArgumentValues(command.registeredArguments[argumentIndex]);
  };
  return (await listAll()).filter((candidate) => candidate.startsWith(partial));
}

function listOptionValues({ argChoices, flags }: Option, partial: string): readonly string[] {
  const [, noun, plural] = /<(format|host)(s?)>/.exec(flags) ?? [];
  if (argChoices || !plural) return argChoices ?? (noun ? FORMATS : []);
  const typedFormats = partial.split(',').slice(0, -1);
  const remaining = FORMATS.filter((format) => !typedFormats.includes(format));
  if (typedFormats.length > 0) return remaining.map((format) => [...typedFormats, format].join(','));
  return noun === 'format' ? [...remaining, 'all'] : remaining;
}

async function listArgumentValues(argument: Argument | undefined): Promise<readonly string[]> {
  if (argument?.name() !== 'code') return argument?.argChoices ?? [];
  return [...(await import('../../diagnostics/codes/registry.ts')).DIAGNOSTIC_REGISTRY.keys()];
}
