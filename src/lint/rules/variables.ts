import { getServerSyntax, type Dialect, type ServerField } from '../../formats/dialect.ts';
import { optionUndeclared, variableLiteral } from '../../diagnostics/codes/validation.ts';
import type { Diagnostic } from '../../diagnostics/diagnostic.ts';
import { ALL_DIALECTS } from '../../formats/registry.ts';
import { listHandlerTemplates } from '../../ir/programs.ts';
import { flattenSegments } from '../../ir/segments.ts';
import { findClosestName } from '../../diagnostics/suggest.ts';
import type { SourceLocation, Segment, Template, Variable } from '../../ir/types.ts';
import { VARIABLES } from '../../ir/vocabulary.ts';
import type { Syntax } from '../../syntax/placeholder-syntax.ts';
import { getFieldLocation, type LintContext } from '../lint-context.ts';

/** Maps every host's variable names to the neutral variables. */
const HOST_VARIABLES = new Map(
  ALL_DIALECTS.flatMap(({ variables }) =>
    VARIABLES.flatMap((variable) => (variables[variable] ?? []).map((name): [string, Variable] => [name, variable])),
  ),
);

/** Matches only a whole word, since a password may contain a dollar sign. */
const BRACELESS = /(?<=^|[\s=])\$([A-Z][A-Z\d]*_\w+|HOME)(?=$|[\s/])/;

/** Recognises variable names that no host defines but that authors commonly guess. */
function inferVariable(name: string): Variable | undefined {
  if (/^(?:CLAUDE|CODEBUDDY|ZCODE)_PLUGIN_(?:DIR|PATH|HOME)$/.test(name)) return 'pluginRoot';
  return /^(?:CLAUDE|CODEBUDDY|ZCODE)_PROJECT_(?:ROOT|PATH)$/.test(name) ? 'projectDir' : undefined;
}

/** Returns the diagnostic for an unexpanded `${name}`, if `name` is a variable of any host. */
export function checkUnexpandedVariable(
  name: string,
  place: SourceLocation,
  syntax: Syntax,
  dialect: Dialect,
  rawText = `\${${name}}`,
): Diagnostic | undefined {
  const variable = HOST_VARIABLES.get(name) ?? inferVariable(name);
  if (!variable) return undefined;
  const hostName = syntax.variables?.includes(variable) && dialect.variables[variable]?.[0];
  return variableLiteral(place, {
    rawText,
    host: dialect.title,
    suggestion: hostName ? `\${${hostName}}` : undefined,
  });
}

/** Reports undeclared options, and variables that the host does not expand in hooks and servers. */
export function* checkVariables(context: LintContext): Generator<Diagnostic> {
  const { plugin, dialect, host } = context;
  const options = new Set(plugin.options.map(({ key }) => key));
  const checkUndeclaredOptions = (segments: readonly Segment[], place: SourceLocation): Diagnostic[] =>
    segments
      .filter((segment) => segment.type === 'option')
      .filter(({ key }) => !options.has(key))
      .map(({ key, place: optionLocation }) =>
        optionUndeclared(optionLocation ?? place, { key, suggestion: findClosestName(key, options) }),
      );

  for (const { part } of context.prompts) yield* checkUndeclaredOptions(flattenSegments(part.prompt), part.place);

  for (const hook of context.hooks) {
    const place = getFieldLocation(hook, 'command');
    const { handler } = hook;
    const segments = listHandlerTemplates(handler).flat();
    yield* checkUndeclaredOptions(segments, place);
    if (hook.protocol !== dialect.format || handler.type === 'http') continue;
    const text = getLiteralText(segments);
    for (const rawText of new Set(text.match(/\$\{(?:user_config\.[\w.-]+|\w+)\}|\$\w+/g))) {
      const name = rawText.replace(/[${}]/g, '');
      const unexpanded =
        handler.type === 'shell' || rawText.includes('{')
          ? checkUnexpandedVariable(name, place, dialect.syntax.hook, dialect)
          : undefined;
      if (unexpanded && !text.includes(`${name}=`)) yield unexpanded;
      else if (name.includes('.')) yield variableLiteral(place, { rawText, host });
    }
  }

  for (const server of [...plugin.mcpServers, ...plugin.lspServers]) {
    const settings = 'transport' in server ? server.transport : server;
    const fields: Record<string, Template[]> =
      'url' in settings
        ? { url: [settings.url], headers: Object.values(settings.headers) }
        : { command: [settings.command], args: settings.args, env: Object.values(settings.env) };
    // A shell that the server starts expands variables in its own script.
    const startsShell = 'args' in settings && settings.args.some((arg) => /^-\w*c$/.test(getLiteralText(arg)));
    for (const [field, templates] of Object.entries(fields)) {
      const place = getFieldLocation(server, field);
      yield* checkUndeclaredOptions(templates.flat(), place);
      for (const segment of startsShell && field === 'args' ? [] : templates.flat()) {
        // With a default, a variable of the plugin is read from the environment, which does not have it.
        const isUnexpanded =
          segment.type === 'env' &&
          plugin.layout === 'plugin' &&
          (segment.fallback === undefined || segment.name.includes('_PLUGIN_'));
        if (isUnexpanded) {
          const rawText = `\${${segment.name}${segment.fallback === undefined ? '' : ':-…'}}`;
          yield* [checkUnexpandedVariable(segment.name, place, dialect.syntax.mcp, dialect, rawText) ?? []].flat();
        }
        for (const [rawText, name = ''] of getLiteralText([segment]).matchAll(/\$\{([\w.]+)(?::-[^{}]*|:\w+)?\}/g)) {
          const known = checkUnexpandedVariable(name, place, getServerSyntax(field as ServerField, dialect), dialect);
          yield known ?? variableLiteral(place, { rawText: rawText.replace(/:-.+/s, ':-…}'), host });
        }
        const [bare, name] = BRACELESS.exec(getLiteralText([segment])) ?? [];
        if (bare && dialect.layout) {
          const { env, variables } = getServerSyntax(field as ServerField, dialect);
          const isKnown = env ?? variables?.some((known) => dialect.variables[known]?.includes(name ?? ''));
          yield variableLiteral(place, { rawText: bare, host, suggestion: isKnown ? `\${${name}}` : undefined });
        }
      }
    }
  }
}

function getLiteralText(template: Template): string {
  return template.map((segment) => (segment.type === 'text' ? segment.text : ' ')).join('');
}
