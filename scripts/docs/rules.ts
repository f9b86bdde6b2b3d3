import { CODE_AREAS } from '../../src/diagnostics/codes/registry.ts';
import { FIXABLE_CODES } from '../../src/validate/fix.ts';

const INTRODUCTION = `# Rules

<!-- Generated from src/diagnostics/codes by scripts/docs/rules.ts. -->

Every diagnostic of every command has one of these codes. A code keeps its name from release to release.
\`plugport explain CODE\` prints an example and its fix.

- **error:** the host rejects it, or it cannot work. **warning:** the host tolerates it. **info:** a note.
- The severity shown is the default. A few codes rank differently on a host that is stricter or more lenient, and
  \`convert\` lowers a defect that the plugin also has on its source host to a warning.
- [validate.md](validate.md) says how to turn a rule off or re-rank it, and what \`--fix\` repairs.

## Fields of a diagnostic

| Field | Value |
| --- | --- |
| \`code\`, \`severity\` | As in the tables below |
| \`message\`, \`hint\` | Text for people. The wording may change in any release, so programs should read \`code\` and \`args\`. |
| \`args\` | The values in the message and the hint: strings, numbers, booleans and lists of up to 50 strings. The tables list each code's keys; a key without a value is absent. A credential that the text redacts is redacted here too. |
| \`file\`, \`line\`, \`column\` | The start. Lines and columns count from 1, and columns are UTF-16 code units. |
| \`endLine\`, \`endColumn\` | The position after the last character of a JSON key or value, a frontmatter key or value, or a placeholder. The end equals the start for anything else, for an IR file and for a project's configuration that is packaged as a plugin. |
| \`plugin\` | The plugin's name, if the diagnostic concerns one |`;

/** Renders docs/rules.md. */
export function renderRulesPage(): string {
  const sections = CODE_AREAS.map(({ title, codes }) => {
    const rows = codes.map(({ code, severity, summary, argumentNames }) => {
      const meaning = summary.replaceAll('|', '\\|') + (FIXABLE_CODES.includes(code) ? ' `--fix` can repair it.' : '');
      return `| \`${code}\` | ${severity} | ${meaning} | ${argumentNames.map((name) => `\`${name}\``).join(', ')} |`;
    });
    return [`## ${title}`, '', '| Code | Severity | Meaning | Arguments |', '| --- | --- | --- | --- |', ...rows].join(
      '\n',
    );
  });
  return `${[INTRODUCTION, ...sections].join('\n\n')}\n`;
}
