// Node's compile cache is written before a module runs, so it omits every lazily compiled function, which costs a
// third of a short run. This cache is written after a run and includes them.
//
// A cache file has one line with the source's id and the variants that have run, and then two copies of V8's data. V8
// crashes on corrupt data, and comparing two copies is several times as fast as loading a module for a checksum.
import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { Script, type ScriptOptions } from 'node:vm';

interface CodeCache {
  variants: string[];
  data: Buffer;
}

interface CacheOptions extends ScriptOptions {
  /** Differs for each source text, and has no whitespace. */
  sourceId: string;
  /** The cache file, without the version of Node.js. If undefined, there is no cache. */
  cachePath: string | undefined;
}

export interface CachedScript {
  script: Script;
  /** V8 compiles a function at its first call, so this adds the functions of each `variant` that is new to the cache. */
  updateCodeCache: (variant: string) => void;
}

function readCache(file: string, sourceId: string): CodeCache | undefined {
  try {
    const bytes = readFileSync(file);
    const start = bytes.indexOf('\n') + 1;
    const middle = Math.floor((start + bytes.length) / 2);
    const [id, ...variants] = bytes.toString('utf8', 0, start - 1).split(' ');
    const data = bytes.subarray(start, middle);
    return id === sourceId && data.equals(bytes.subarray(middle)) ? { variants, data } : undefined;
  } catch {
    return undefined;
  }
}

function writeCache(file: string, header: string[], script: Script): void {
  try {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    const data = script.createCachedData();
    writeFileSync(`${file}.${process.pid}`, Buffer.concat([Buffer.from(`${header.join(' ')}\n`), data, data]));
    renameSync(`${file}.${process.pid}`, file);
  } catch {
    // Without a cache, the program only starts more slowly.
  }
}

export function compileWithCache(source: string, { sourceId, cachePath, ...options }: CacheOptions): CachedScript {
  const { env, version, arch } = process;
  const file = cachePath && !env.NODE_DISABLE_COMPILE_CACHE ? `${cachePath}-${version}-${arch}.v2` : undefined;
  const cache = file ? readCache(file, sourceId) : undefined;
  const script = new Script(source, { ...options, cachedData: cache?.data });
  const variants = cache && !script.cachedDataRejected ? cache.variants : [];
  return {
    script,
    updateCodeCache(variant) {
      if (file && !variants.includes(variant)) writeCache(file, [sourceId, ...variants, variant], script);
    },
  };
}
