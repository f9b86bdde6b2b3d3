import { defineCode } from '../define-code.ts';

export const hookUnsupported = defineCode('hook-unsupported', 'warning', {
  summary: "The target does not support a hook's event, handler type or tools, so the hook is omitted.",
  example: { reason: 'Codex has no Notification event.' },
  message: ({ reason }) => `${reason} The hook is omitted.`,
  hint: 'Use a command hook on an event that the target supports.',
  affects: ['hook-trigger'],
});

export const hookDiffers = defineCode('hook-differs', 'warning', {
  summary: 'A hook runs on the target, with a difference that the shim cannot remove.',
  example: { difference: 'Codex does not run this hook for failed tool calls.' },
  message: ({ difference }) => difference,
  hint: 'Check that the hook still works on the target.',
});

export const hookUnverified = defineCode('hook-unverified', 'warning', {
  summary: 'The target does not document its hook protocol, so it is unverified that this hook runs or blocks there.',
  example: { host: 'Neo' },
  message: ({ host }) => `${host} does not document its hook protocol; this hook assumes Claude Code's.`,
  hint: 'Check that the hook fires there, and that a guard blocks, before you rely on it.',
});

export const hooksNeedApproval = defineCode('hooks-need-approval', 'warning', {
  summary: "The target runs a plugin's hooks only after the user approves them.",
  example: { host: 'Codex', approvalStep: 'approve them in `/hooks`' },
  message: ({ host }) => `${host} runs none of these hooks until you approve them, and gives no notice.`,
  hint: ({ approvalStep }) =>
    `After each install or update, and after any change to the installed plugin's files, even by a hook, ${approvalStep}.`,
  affects: ['plugin-root-write'],
});

export const hookShimmed = defineCode('hook-shimmed', 'info', {
  summary: 'A hook from another host runs through the shim, which translates between the two protocols.',
  example: { host: 'ZCode', reason: 'its tool names' },
  message: ({ host, reason }) => `This hook runs through the shim, because ${host} differs in ${reason}.`,
  hint: 'Keep Node.js 22 or later on the PATH of the host.',
});

export const hookNative = defineCode('hook-native', 'warning', {
  summary: 'With `--hooks native`, a hook from another host runs without the shim, under the protocol of the target.',
  example: { host: 'Codex', source: 'Claude Code' },
  message: ({ host, source }) =>
    `This hook was written for ${source}. Without the shim, ${host} gives it other input and may read its output differently.`,
  hint: 'Check that the hook still works there, or omit `--hooks native`.',
  affects: ['hook-trigger', 'hook-input'],
});

export const hookPathQuoted = defineCode('hook-path-quoted', 'info', {
  summary: 'A path variable in a hook command is quoted, so that the command works in a path that contains a space.',
  message: () => 'A path variable in this command is now quoted, so that a space in the path does not split it.',
  hint: 'Quote it in the source too.',
});

export const hookDisabled = defineCode('hook-disabled', 'info', {
  summary: 'A disabled hook is omitted because the target cannot disable a hook.',
  example: { host: 'Codex' },
  message: ({ host }) => `This hook is disabled, which ${host} cannot express, so it is not written.`,
  hint: 'To include it, enable it in the source and convert again.',
});

export const shimUnreadable = defineCode('shim-unreadable', 'error', {
  summary: 'The original of a shimmed hook cannot be recovered from the output.',
  example: { cause: 'its command was edited', descriptor: '.plugport/hooks.json' },
  message: ({ cause }) => `The original of a shimmed hook cannot be read: ${cause}.`,
  hint: ({ descriptor }) =>
    `Revert that change and edit the hook's command in ${descriptor}, or convert the source again.`,
});
