import { HOSTS } from './registry.ts';
import { interpolateShell, quoteShellExpansion } from '../syntax/shell/scanner.ts';
import type { Format, Template, TemplateSegment } from '../ir/types.ts';
import { PATH_VARIABLES } from '../ir/vocabulary.ts';

type Placeholder = Exclude<TemplateSegment, { type: 'text' }>;

/** Finds the path variables that were written without braces, which hosts leave to the shell. */
function parseBareVariables(command: Template, sourceHost: Format): Template {
  return command.flatMap((segment): Template => {
    if (segment.type !== 'text') return [segment];
    return segment.text.split(/((?<![\\$])\$\w+)/).map((text, index) => {
      const isNamed = (name: (typeof PATH_VARIABLES)[number]): boolean =>
        HOSTS[sourceHost].dialect.variables[name]?.includes(text.slice(1)) ?? false;
      const name = index % 2 === 1 ? PATH_VARIABLES.find(isNamed) : undefined;
      return name ? { type: 'variable', name, spelling: text } : { type: 'text', text };
    });
  });
}

/**
 * Builds a hook's shell command, replacing each placeholder with the expression from `getExpression`, quoted so that
 * its value is not split.
 */
export function buildShellCommand(
  command: Template,
  sourceHost: Format,
  powerShell: boolean,
  getExpression: (placeholder: Placeholder) => string,
): string {
  if (powerShell)
    return command.map((segment) => (segment.type === 'text' ? segment.text : getExpression(segment))).join('');
  return interpolateShell(parseBareVariables(command, sourceHost), (placeholder, quoting) => {
    const isInterpolatedBySourceHost =
      placeholder.type !== 'variable' ||
      (HOSTS[sourceHost].protocol.interpolatesCommand && placeholder.spelling.startsWith('${'));
    // A variable that was single-quoted on the source host is for an inner shell, which reads it from the environment.
    if (quoting === 'inert' || (quoting === 'single' && !isInterpolatedBySourceHost)) return placeholder.spelling;
    return quoteShellExpansion(getExpression(placeholder), quoting);
  });
}
