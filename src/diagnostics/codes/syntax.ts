// Syntax errors in JSON, TOML and frontmatter.
import { defineCode, optional } from '../define-code.ts';

export const jsonInvalid = defineCode('json-invalid', 'error', {
  summary: 'A configuration file is not valid JSON.',
  example: { cause: 'comments are not allowed' },
  message: ({ cause }) => `Invalid JSON: ${cause}.`,
  hint: 'Correct the syntax at this location.',
});

export const tomlInvalid = defineCode('toml-invalid', 'error', {
  summary: 'A command or policy file is not valid TOML.',
  example: { cause: 'unfinished string encountered' },
  message: ({ cause }) => `Invalid TOML: ${cause}.`,
  hint: 'Correct the syntax at this location.',
});

export const headerLanguage = defineCode('header-language', 'error', {
  summary: 'The frontmatter names a language after its opening dashes. Such frontmatter is never executed.',
  example: { language: 'js' },
  message: ({ language }) =>
    `The frontmatter opens with \`---${language}\`; only YAML frontmatter is read, and nothing is run.`,
  hint: 'Open it with a bare `---` and write the fields as YAML.',
});

export const headerUnclosed = defineCode('header-unclosed', 'error', {
  summary: 'The frontmatter has no closing delimiter, so its fields cannot be separated from the body.',
  message: () => 'The frontmatter is never closed.',
  hint: 'Add a line of `---` after its last field.',
});

export const headerMisplaced = defineCode('header-misplaced', 'warning', {
  summary: 'Whitespace precedes the frontmatter, so hosts treat it as body text.',
  message: () => 'Hosts ignore frontmatter that does not start the file; plugport reads its fields.',
  hint: 'Remove the whitespace before the first `---`.',
});

export const headerEscapeCode = defineCode('header-escape-code', 'warning', {
  summary: 'The frontmatter contains a terminal color code, so a key, value or delimiter is not what it appears to be.',
  message: () => 'This line has a terminal color code, which hosts read as part of the key, value or delimiter.',
  hint: 'Remove each escape sequence, such as `ESC[32m` and `ESC[0m`, from the frontmatter.',
});

export const headerLoose = defineCode('header-loose', 'warning', {
  summary: 'The frontmatter is not strict YAML. Some hosts then drop every field, including tool limits.',
  example: { field: optional('description'), spansLines: false, fix: optional<string>() },
  message: ({ field, spansLines }) =>
    `${field ? `The value of \`${field}\`` : 'The frontmatter'} is not strict YAML; it is read as plain text` +
    (spansLines ? ', but hosts drop every field of such frontmatter.' : '.'),
  hint: ({ fix = 'Put the value in double quotes, or indent it under `|`.' }) => fix,
});
