// The exports that generated plugin files import. Their types are in formats/opencode/emitter/bridge-files.ts.
import { watch } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { getPluginDirectoryName } from '../../files/safe-names.ts';
import { BRIDGE_DIRECTORY } from '../../formats/opencode/detect.ts';
import type { Hook } from '../../ir/types.ts';
import type { RunnableHook } from '../../runtime/hooks/types.ts';
import { createBridge, type Bridge } from '../opencode-bridge/bridge.ts';
import type { EjectedHandler } from '../opencode-bridge/catalog.ts';
import { mountStoredPlugin, readDescriptor, loadStoredPlugins } from '../opencode-bridge/stored-plugins.ts';

const DEBOUNCE_MS = 300;

function watchDirectory(directory: string, onChange: () => void): () => void {
  let timer: NodeJS.Timeout | undefined;
  try {
    const watcher = watch(directory, { persistent: false }, () => {
      clearTimeout(timer);
      timer = setTimeout(onChange, DEBOUNCE_MS).unref();
    }).on('error', () => watcher.close());
    return () => {
      clearTimeout(timer);
      watcher.close();
    };
  } catch {
    // The directory was deleted, or the watcher limit is reached. A restart loads any change.
    return () => {};
  }
}

/** Serves all plugins converted into an OpenCode directory. The id includes the directory, so each one is distinct. */
export function portedPlugins(directoryUrl: URL): Bridge {
  const directory = resolve(fileURLToPath(directoryUrl));
  // Each conversion writes its receipt to this directory last.
  const receipts = join(directory, '.plugport');
  return createBridge(
    `${BRIDGE_DIRECTORY}:${directory}`,
    (location) => loadStoredPlugins(directory, location),
    (onChange) => watchDirectory(receipts, onChange),
  );
}

/** Serves one plugin whose hooks are functions. */
export function ejectedPlugin(
  directoryUrl: URL,
  name: string,
  hooks: readonly (Omit<RunnableHook, 'handler'> & { handler: EjectedHandler })[],
): Bridge {
  const [directory, directoryName] = [resolve(fileURLToPath(directoryUrl)), getPluginDirectoryName(name)];
  return createBridge(`${BRIDGE_DIRECTORY}:${join(directory, directoryName)}`, () => {
    const mounted = mountStoredPlugin(directory, directoryName, readDescriptor(directory, directoryName));
    const { plugin } = mounted;
    // Hooks that share a function share a key, and so run once when both match.
    const getHandlerKey = (handler: EjectedHandler): string => `${hooks.findIndex((hook) => hook.handler === handler)}`;
    const { place } = plugin.manifest;
    plugin.hooks = hooks.map((hook): Hook => ({
      ...hook,
      place,
      places: {},
      extras: (hook.extras ?? []).map((extra) => ({ ...extra, place })),
      handler: { type: 'module', path: '.', key: getHandlerKey(hook.handler) },
    }));
    return {
      mounted: [{ ...mounted, handlers: new Map(hooks.map(({ handler }) => [getHandlerKey(handler), handler])) }],
    };
  });
}
