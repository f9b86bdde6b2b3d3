import type { LayoutDialect, MarkdownKind } from './dialect.ts';

/** The key of each kind in a manifest and in a layout's `locations`. */
export const LOCATION_KEYS = {
  command: 'commands',
  agent: 'agents',
  'output-style': 'outputStyles',
  skill: 'skills',
} as const;

/** Returns undefined if the host has no components of `kind`. */
export function getDefaultDirectory(kind: MarkdownKind, { layout }: LayoutDialect): string | undefined {
  const location = layout.locations[LOCATION_KEYS[kind]];
  return location?.convertedToSkills ? undefined : location?.defaults[0];
}
