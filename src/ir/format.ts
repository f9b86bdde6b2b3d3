export const FORMATS = [
  'claude',
  'codebuddy',
  'zcode',
  'neo',
  'opencode',
  'codex',
  'agent-plugins',
  'copilot',
  'cursor',
  'gemini',
  'qwen',
] as const;
export type Format = (typeof FORMATS)[number];

/** Incremented for every change that makes an earlier release's IR file invalid. */
export const IR_VERSION = 1;

/** What callers may give as targets. */
export type Targets = Format | readonly Format[] | 'all';

export function resolveTargets(targets: Targets): readonly Format[] {
  return targets === 'all' ? FORMATS : [...new Set([targets].flat())];
}

export function isFormat(name: string): name is Format {
  return FORMATS.some((format) => format === name);
}

/** The host whose names of tools, agents and events the neutral form uses. */
export const NEUTRAL_FORMAT = 'claude';
