import { HOSTS } from '../formats/registry.ts';
import type { Format } from '../ir/types.ts';
import type { Emitter } from './emitter.ts';

/** Imports the emitter of `format` on demand. */
export async function loadEmitter(format: Format): Promise<Emitter> {
  return HOSTS[format].loadEmitter?.() ?? (await import('./plugin/emitter.ts')).createPluginEmitter(format);
}
