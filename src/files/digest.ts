/** Loading node:crypto takes a twentieth of a short `validate`, which computes no digest. */
const loadCrypto = (): typeof import('node:crypto') => process.getBuiltinModule('node:crypto');

export function computeDigest(bytes: Uint8Array | string): string {
  return loadCrypto().hash('sha256', bytes);
}

export function computeChunksDigest(chunks: Iterable<Uint8Array>): string {
  const hash = loadCrypto().createHash('sha256');
  for (const chunk of chunks) hash.update(chunk);
  return hash.digest('hex');
}
