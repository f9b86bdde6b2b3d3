const WORD = /^[A-Za-z\d][\w-]{0,79}$/;

const DEVICE = /^(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)/i;

/** FNV-1a. It only has to distinguish names that are equal after sanitising. */
export function hashName(text: string): string {
  let hash = 0x811c9dc5;
  for (let index = 0; index < text.length; index++) hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  return (hash >>> 0).toString(36);
}

/** Returns a valid file or directory name. Only a name that had to be changed contains `~`. */
export function sanitizeSegment(name: string, pattern: RegExp): string {
  // Letters of every script are valid, but Unicode classes take milliseconds to compile, so ASCII is tried first.
  const isValid = pattern.test(name) || pattern.test(name.replace(/[\p{L}\p{N}]/gu, 'a'));
  if (isValid && !DEVICE.test(name)) return name;
  return `${name.replace(/[^\p{L}\p{N}_-]+/gu, '-').slice(0, 40)}~${hashName(name)}`;
}

/** The result has no dot, so it never collides with one of the bridge's files. */
export function getPluginDirectoryName(plugin: string): string {
  return sanitizeSegment(plugin, WORD);
}
