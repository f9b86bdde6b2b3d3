import { homedir } from 'node:os';

/** Returns plugport's directory in the user's cache. Its content may be deleted between runs. */
export function getUserCacheDirectory(): string {
  return `${process.env.XDG_CACHE_HOME || `${homedir()}/.cache`}/plugport`;
}
