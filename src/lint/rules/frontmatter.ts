import { readMarkdown } from '../../syntax/frontmatter/markdown.ts';
import { headerLoose } from '../../diagnostics/codes/syntax.ts';
import { headerDropped, headerMisread, descriptionMissing } from '../../diagnostics/codes/validation-prompts.ts';
import type { Diagnostic } from '../../diagnostics/diagnostic.ts';
import { isMarkdown, splitLines, type PromptKind, type PromptComponent, type LintContext } from '../lint-context.ts';

export function* checkFrontmatter(context: LintContext): Generator<Diagnostic> {
  const { dialect } = context;
  const invalidYamlFiles = new Set(
    context.diagnostics.filter(({ code }) => code === headerLoose.code).map(({ file }) => file),
  );
  for (const { kind, part } of context.prompts) {
    // A definition in a configuration file may only override fields of one that is defined elsewhere.
    if (!part.description?.trim() && part.path !== undefined) yield descriptionMissing(part.place, { kind });
    // A host that parses frontmatter line by line is unaffected by YAML syntax errors.
    if (!isMarkdown(part.place.file) || dialect.layout?.fileCodecs?.skill === 'markdown-lines') continue;
    if (invalidYamlFiles.has(part.place.file)) yield* checkLenientFrontmatter(kind, part, context);
    else yield* checkComment(part, context);
  }
}

/** Repairs the frontmatter as the host would, and reports what is still invalid YAML. */
function checkLenientFrontmatter(
  kind: PromptKind,
  { place, places }: PromptComponent,
  context: LintContext,
): Diagnostic[] {
  const repair = context.checks.frontmatterRepair[kind];
  const lines = splitLines(context.tree.readText(place.file)).slice(0, (places.prompt?.line ?? Infinity) - 1);
  const repaired = lines.map((line) => {
    const [, key, value] = repair?.exec(line) ?? [];
    if (key && value) return `${key}: ${/^(["']).*\1$/.test(value) ? value : JSON.stringify(value)}`;
    return repair ? line.replace(/^\t+/, (tabs) => '  '.repeat(tabs.length)) : line;
  });
  const remaining: Diagnostic[] = [];
  readMarkdown(`${repaired.join('\n')}\n`, place.file, remaining);
  return remaining
    .filter(({ code }) => code === headerLoose.code)
    .map((diagnostic) => headerDropped(diagnostic, { host: context.host, fix: diagnostic.hint }));
}

function checkComment({ place: { file } }: PromptComponent, { rawFiles }: LintContext): Diagnostic[] {
  const { isTruncatedByComment, place, rawText: text = '' } = rawFiles.getFile(file)?.members?.get('description') ?? {};
  if (!isTruncatedByComment || !place) return [];
  const [problem, fix] = ['YAML parses the rest of the line as a comment', 'Put the value in double quotes.'];
  return [headerMisread({ ...place, column: place.column + text.length + 1 }, { field: 'description', problem, fix })];
}
