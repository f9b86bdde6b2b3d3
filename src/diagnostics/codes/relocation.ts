// Scripts and paths whose meaning changes when a project's files move into a plugin.
import { defineCode } from '../define-code.ts';

export const environmentLeftOut = defineCode('environment-left-out', 'warning', {
  summary: 'A virtual environment or a directory of package launchers works only where it was installed.',
  message: () => 'This directory works only where it was installed, and is omitted.',
  hint: 'Install the dependencies again in the plugin, or have the script do so on first use.',
});

export const scriptOutside = defineCode('script-outside', 'warning', {
  summary: 'A hook, a server or a prompt runs a script that is outside the migrated directory.',
  example: { path: 'scripts/lint.sh', includable: true },
  message: ({ path }) => `\`${path}\` is outside the migrated directory, so the plugin needs it wherever it is used.`,
  hint: ({ path, includable }) =>
    includable
      ? `If it belongs to the plugin and not to the project, copy it with \`migrate --include ${path}\`.`
      : "If it belongs to the plugin, copy it into the host's directory and run it from there.",
});

export const scriptStays = defineCode('script-stays', 'warning', {
  summary: "A hook, a server or a prompt runs a script that is among the host's state or personal files.",
  example: { path: '.claude/check.local.sh' },
  message: ({ path }) =>
    `\`${path}\` is among the host's state or personal files, so the plugin needs it wherever it is used.`,
  hint: "If it belongs to the plugin, move it to a directory such as `hooks` in the host's directory, without `.local` in its name.",
});

export const scriptAbsent = defineCode('script-absent', 'warning', {
  summary: 'The configuration names a script that does not exist, so there is nothing to move.',
  example: { path: '.claude/hooks/check.sh' },
  message: ({ path }) => `\`${path}\` does not exist, so its path is not changed.`,
  hint: 'Restore the script, or remove what runs it.',
});

export const scriptClimbs = defineCode('script-climbs', 'warning', {
  summary: 'A moved script refers to the project by a path relative to its own location.',
  example: { path: '../..' },
  message: ({ path }) => `\`${path}\` resolved from this script to the project, and no longer does in the plugin.`,
  hint: 'Start the path from the project variable or the working directory instead.',
});

export const scriptLocationChanged = defineCode('script-location-changed', 'warning', {
  summary: 'A moved script computes a path from its own location that may point outside the plugin.',
  example: { isCertain: true },
  message: ({ isCertain }) =>
    `This script ${isCertain ? 'computes' : 'may compute'} a path in the project from its own location, which changes in a plugin.`,
  hint: 'Start the path from the project variable, such as `CLAUDE_PROJECT_DIR`, or from the working directory.',
});

export const scriptFileOmitted = defineCode('script-file-omitted', 'warning', {
  summary: 'A moved script names a file or a package that is not copied into the plugin.',
  example: { path: 'lib/util.js' },
  message: ({ path }) => `This script uses \`${path}\`, which is not copied into the plugin.`,
  hint: 'Load it from the project variable, such as `CLAUDE_PROJECT_DIR`, or add it to the plugin.',
});

export const guardCannotMove = defineCode('guard-cannot-move', 'error', {
  summary: 'A guard depends on a location or a name that changes in a plugin, so it would stop blocking.',
  example: {
    cause: 'This script uses `lib/util.js`, which is not copied into the plugin.',
    fix: 'Add it to the plugin.',
  },
  message: ({ cause }) => `A guard would stop blocking in the plugin. ${cause}`,
  hint: ({ fix }) => `${fix} To write the plugin as it is, pass --allow-unsafe.`,
});

export const pathStays = defineCode('path-stays', 'warning', {
  summary: "A hook, a server or a prompt refers to a path in the host's directory that may be project data.",
  example: { path: '.claude/data' },
  message: ({ path }) => `This still refers to \`${path}\` in the current project.`,
  hint: 'If it belongs to the plugin, copy it with `migrate --include`, or use an absolute path.',
});

export const pathNotRerooted = defineCode('path-not-rerooted', 'warning', {
  summary: 'A copied file refers to a moved file in a form that cannot be rewritten safely.',
  example: { path: '.claude/hooks/lib.sh' },
  message: ({ path }) => `This refers to \`${path}\`, which has moved into the plugin.`,
  hint: "In the plugin's copy, use a path relative to this file.",
});

export const includeInvalid = defineCode('include-invalid', 'error', {
  summary: 'A path passed to --include cannot be copied.',
  example: { path: '../lib', reason: 'is outside the project' },
  message: ({ path, reason }) => `--include: \`${path}\` ${reason}.`,
  hint: "Pass the path of a script or a directory of scripts, relative to the project's root.",
});
