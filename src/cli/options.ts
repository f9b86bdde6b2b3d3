import { InvalidArgumentError, Option, type Command } from 'commander';
import { FORMATS, isFormat } from '../ir/format.ts';
import { findClosestName } from '../diagnostics/suggest.ts';
import type { Format } from '../ir/types.ts';

export function parseFormat(text: string): Format {
  const name = text.trim().toLowerCase();
  if (isFormat(name)) return name;
  const suggestion = findClosestName(name, FORMATS) ?? FORMATS.find((format) => name.startsWith(format));
  throw new InvalidArgumentError(
    `${suggestion ? `Did you mean ${suggestion}? ` : ''}The formats are ${FORMATS.join(', ')}.`,
  );
}

/** Parses a comma-separated list or `all`. The flag may be repeated. */
export function parseFormats(text: string, previous: Format[] = []): Format[] {
  return [...new Set([...previous, ...(text === 'all' ? FORMATS : text.split(',').map(parseFormat))])];
}

/** Creates an option that accepts only `choices`, and suggests the closest one for a typo. */
export function createChoiceOption(flags: string, description: string, choices: readonly string[]): Option {
  return new Option(flags, description).choices(choices).argParser((text) => {
    if (choices.includes(text)) return text;
    const suggestion = findClosestName(text, choices);
    throw new InvalidArgumentError(
      `${suggestion ? `Did you mean ${suggestion}? ` : ''}The choices are ${choices.join(', ')}.`,
    );
  });
}

/** Replaces Commander's check, which reports a missing option before a mistyped one that it has a suggestion for. */
export function requireOption(command: Command, name: string): void {
  const { flags } = command.options.find((option) => option.name() === name) ?? {};
  if (command.getOptionValue(name) === undefined) command.error(`error: required option '${flags}' not specified`);
}

export function appendValue(value: string, previous: string[] = []): string[] {
  return [...previous, value];
}

export function createFromOption(): Option {
  return new Option('--from <format>', "the source's format, instead of detecting it").argParser(parseFormat);
}

export function createPluginOption(): Option {
  return new Option('--plugin <name>', 'only this plugin of a marketplace (repeatable)').argParser(appendValue);
}

export function createFetchOption(): Option {
  return new Option('--fetch', "fetch all of a marketplace's remote entries");
}

export function createKeepCredentialOption(): Option {
  const description = 'copy the public key that this variable would replace (repeatable), or `all`';
  return new Option('--keep-credential <variable>', description).argParser(appendValue);
}

export function createIncludeOption(): Option {
  const description = "copy this git-ignored file or directory too, by its path from the source's root (repeatable)";
  return new Option('--include <path>', description).argParser(appendValue);
}

function parseModel(text: string, previous: Record<string, string> = {}): Record<string, string> {
  const [, alias, id] = /^([^=]+)=(.+)$/.exec(text) ?? [];
  if (!alias || !id) throw new InvalidArgumentError('Write it as ALIAS=ID, such as haiku=anthropic/claude-haiku-4-5.');
  return { ...previous, [alias]: id };
}

export function createModelOption(): Option {
  return new Option('--model <alias=id>', 'the model to write for an alias (repeatable)').argParser(parseModel);
}

/** The flags that several commands share. A repeatable flag has a singular name, unlike its library option. */
export interface CommonFlags {
  plugin?: string[];
  model?: Record<string, string>;
  keepCredential?: string[];
  json?: boolean;
  verbose?: boolean;
}

export function toLibraryOptions<Flags extends CommonFlags>(
  flags: Flags,
): Flags & { plugins?: string[]; models?: Record<string, string>; keepCredentials?: string[] } {
  return { ...flags, plugins: flags.plugin, models: flags.model, keepCredentials: flags.keepCredential };
}
