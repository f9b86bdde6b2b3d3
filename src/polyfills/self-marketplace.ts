import type { Dialect } from '../formats/dialect.ts';
import { createJsonFile, decodeContent, type PlannedFile } from '../ir/plan.ts';
import type { FilePolyfill } from './polyfill.ts';

function createMarketplaceFile(name: string, { layout }: Dialect): PlannedFile {
  return createJsonFile(layout?.marketplaceFiles[0] ?? '', { name, plugins: [{ name, source: './' }] });
}

/** Adds a marketplace manifest that lists only the plugin, for a host that installs only from a marketplace. */
export const selfMarketplace: FilePolyfill = {
  stage: 'files',
  apply(files, { name, dialect, isSourceHost, files: sourceFiles }) {
    const file = createMarketplaceFile(name, dialect);
    return isSourceHost && sourceFiles.has(file.path) ? files : [file, ...files];
  },
  revert(plugin, dialect) {
    const generated = createMarketplaceFile(plugin.name, dialect);
    plugin.files = plugin.files.filter(
      ({ path, content }) => path !== generated.path || decodeContent(content) !== decodeContent(generated.content),
    );
  },
};
