import { createLoader, type SourceOptions } from './loader.ts';
import { createLibrary } from '../runtime/library/library.ts';
import type { LibraryOptions, Runtime } from '../runtime/library/types.ts';

export interface RuntimeOptions extends SourceOptions, LibraryOptions {}

/**
 * Loads plugins of any format. An invalid plugin produces a diagnostic rather than a rejection, and the others load.
 */
export function createRuntime(options: RuntimeOptions = {}): Promise<Runtime> {
  return createLibrary(createLoader(options), options);
}
