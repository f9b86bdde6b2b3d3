// Literal credentials that are replaced when a project is packaged.
import { defineCode, optional } from '../define-code.ts';

/** The configuration file whose `keepCredentials` applies, for a command that has no `--keep-credential`. */
const configFile = optional<string>();

function describeKeeping(variable: string, file: string | undefined): string {
  return file ? `add \`${variable}\` to \`keepCredentials\` in ${file}` : `pass \`--keep-credential ${variable}\``;
}

export const credentialReplaced = defineCode('credential-replaced', 'warning', {
  summary: 'A literal credential is replaced with an environment variable.',
  example: { variable: 'GITHUB_TOKEN', configFile },
  message: ({ variable }) => `A literal credential is replaced with the variable \`${variable}\`.`,
  hint: (args) =>
    `Set that variable before starting the host. If the value is public, ${describeKeeping('VARIABLE', args.configFile)}.`,
});

export const credentialDefaultRemoved = defineCode('credential-default-removed', 'warning', {
  summary: 'The default of a user option is a literal credential, so the option becomes required and sensitive.',
  example: { key: 'token', variable: 'REVIEWER_TOKEN', configFile },
  message: ({ key, variable }) =>
    `The default of the option \`${key}\` is a credential and is removed. Set the option, or \`${variable}\` on a host without options.`,
  hint: (args) => `If the value is public, ${describeKeeping(args.variable, args.configFile)}.`,
});

export const credentialNotReplaceable = defineCode('credential-not-replaceable', 'error', {
  summary: 'A file that the plugin uses contains a literal credential at a position where no variable can be read.',
  example: { variable: 'GITHUB_TOKEN', configFile },
  message: () => 'The plugin uses this file, and the credential in it cannot be replaced with a variable.',
  hint: (args) =>
    `Read the value from the environment, or ${describeKeeping(args.variable, args.configFile)} to copy it into the output.`,
});

export const guardRequiresCredential = defineCode('guard-requires-credential', 'warning', {
  summary: 'A guard would fail open without its replaced credential, so an added hook blocks until that is set.',
  example: { variable: 'GITHUB_TOKEN' },
  message: ({ variable }) => `An added hook blocks the calls that this guard matches while \`${variable}\` is not set.`,
  hint: 'Provide the credential before starting the host.',
});

export const credentialInText = defineCode('credential-in-text', 'warning', {
  summary: 'A literal credential in a prompt, a comment or an unused file is replaced with the name of a variable.',
  example: { variable: 'GITHUB_TOKEN', configFile },
  message: ({ variable }) => `A literal credential is replaced with the text \`$${variable}\`.`,
  hint: (args) =>
    `Set that variable if the model needs the value. If the value is public, ${describeKeeping('VARIABLE', args.configFile)}.`,
});

export const credentialInScript = defineCode('credential-in-script', 'warning', {
  summary: 'A literal credential in a shell, Python, JavaScript or TypeScript file is replaced with a variable.',
  example: { variable: 'GITHUB_TOKEN', configFile },
  message: ({ variable }) => `This script now reads its credential from the variable \`${variable}\`.`,
  hint: (args) =>
    `Set that variable before starting the host. If the value is public, ${describeKeeping('VARIABLE', args.configFile)}.`,
});

export const hookNeedsShell = defineCode('hook-needs-shell', 'warning', {
  summary: 'A hook with a credential in its arguments or its URL becomes a shell command, which can read a variable.',
  example: { isHttp: true },
  message: ({ isHttp }) =>
    `To read its credential from the environment, this hook now ${isHttp ? 'posts with `curl`' : 'runs in a shell'}.`,
  hint: 'Check that it works on each system that your team uses.',
});

export const credentialFieldLeftOut = defineCode('credential-field-left-out', 'warning', {
  summary:
    'A field of an agent or a command contains a literal credential, and frontmatter cannot refer to a variable.',
  example: { field: 'apiKey' },
  message: ({ field }) => `\`${field}\` contains a credential and is omitted.`,
  hint: "Set it in your own configuration of the host, where the plugin's users will not see it.",
});
