// Detects what a prompt expects of its source host's shell, and judges that for any target.
import { behaviourDiffers } from '../diagnostics/codes/adaptation.ts';
import type { Diagnostic } from '../diagnostics/diagnostic.ts';
import { HOSTS } from '../formats/registry.ts';
import { getRawText } from '../ir/segments.ts';
import type { Agent, Format, Instruction, Plugin } from '../ir/types.ts';
import { createLocationTracker } from '../syntax/location-tracker.ts';
import { hasScriptWithText, searchScripts } from './hooks/script-search.ts';

const affects = ['process-environment'] as const;

/** The prompt's footer asks the model to repeat the `cd`, but nothing enforces that. */
export function describeLostCd(component: Agent | Instruction, match: RegExpExecArray, target: Format): Diagnostic {
  const { dialect } = HOSTS[target];
  return behaviourDiffers(createLocationTracker(match.input, component.places.prompt)(match.index) ?? component.place, {
    difference: `${dialect.title} starts each shell command in the project, so \`${match[0]}\` does not apply to the next.`,
    alternative: 'Have the prompt name the directory for each later command.',
    affects,
  });
}

/** For a target without a bridge, which would export the source host's variables. */
export function checkShellVariables(component: Instruction, plugin: Plugin, target: Format): Diagnostic | undefined {
  const listNames = (format: Format): string[] => Object.keys(HOSTS[format].protocol.env(plugin.name, 'id'));
  const targetNames = listNames(target);
  const missingNames = listNames(plugin.format).filter((name) => !targetNames.includes(name));
  if (missingNames.length === 0) return undefined;
  const text = getRawText(component.prompt);
  const usedNames = missingNames.filter(
    (name) =>
      text.includes(`$${name}`) ||
      text.includes(`\${${name}`) ||
      (hasScriptWithText(plugin, name) && searchScripts(listFileNames(text), plugin).contains(name)),
  );
  if (usedNames.length === 0) return undefined;
  return behaviourDiffers(component.place, {
    difference: `The shell of ${HOSTS[target].dialect.title} does not set ${usedNames.join(' or ')}, which this prompt or a script that it names reads.`,
    alternative: 'Check that the script works when the variable is unset.',
    affects,
  });
}

/** Other words of a prompt may equal the name of a script by coincidence. */
function listFileNames(text: string): string {
  return (text.match(/(?<![\w-])[\w-]+(?=\.\w)/g) ?? []).join(' ');
}
