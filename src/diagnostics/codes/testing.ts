import { defineCode } from '../define-code.ts';

export const scenarioInvalid = defineCode('scenario-invalid', 'error', {
  summary: 'A scenario file cannot be read, or names something that the plugin does not have.',
  example: { cause: '`turns` is missing.' },
  message: ({ cause }) => `Invalid scenario: ${cause}`,
  hint: 'docs/testing-reference.md in the plugport package describes every key.',
});

export const testNotTrusted = defineCode('test-not-trusted', 'error', {
  summary: 'A test runs the code of a plugin and its scenarios, so it starts only after the user has agreed.',
  example: { names: ['reviewer'] },
  message: ({ names }) => `Nothing was run: ${names.join(', ')} ${names.length > 1 ? 'are' : 'is'} not trusted.`,
  hint: 'Review what would run. Then answer yes in a terminal, or pass --trust.',
});

export const hostUnavailable = defineCode('host-unavailable', 'error', {
  summary: 'A selected host is not installed or has no test driver, or no host is available.',
  example: { reason: 'Codex is not installed.' },
  message: ({ reason }) => reason,
  hint: 'Install the host, pass its path with --host FORMAT=PATH, or remove it from --to.',
});

export const sourceHostUnavailable = defineCode('source-host-unavailable', 'warning', {
  summary: 'The source host cannot run, so a test checks the expectations and compares nothing.',
  example: { reason: 'Claude Code is not installed.' },
  message: ({ reason }) => `${reason} Only the expectations are checked; no port is compared with its source.`,
  hint: 'Install the source host to compare, or list every required result in `expect`.',
});

export const nothingToTest = defineCode('nothing-to-test', 'error', {
  summary: 'No scenario ran on any host.',
  message: () => 'No scenario ran on any host.',
  hint: 'Write a *.plugport.yaml file in the plugin, or see why each scenario is skipped.',
});
