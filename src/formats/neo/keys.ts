import type { HostKeys } from '../keys.ts';

/** Taken from Neo's plugin reference, which states for these two scopes that other keys are dropped. */
export const neoKeys: HostKeys = {
  version: 'by its plugin reference',
  scopes: {
    skill: { isComplete: true },
    manifest: { active: ['workflows'], isComplete: true },
  },
};
