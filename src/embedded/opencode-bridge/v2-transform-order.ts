// OpenCode 2 rebuilds a list by running its transforms in registration order, and activates its own file loaders after
// all plugins. `plugin.updated` arrives too late to register behind them: a command may already have started.
import type { Registration, Registry } from './v2-api.ts';

/**
 * Registers `edit` as the last transform of `registry`, and keeps it last. Each rebuild registers it again, which makes
 * OpenCode discard that rebuild and start another before it returns the list. The result registers it again explicitly.
 */
export async function registerLastTransform<Editor>(
  registry: Registry<Editor>,
  edit: (editor: Editor) => void,
): Promise<() => void> {
  const registrations: Registration[] = [];
  let currentGeneration = 0;
  let appliedGeneration = 0;
  let isReordering = false;
  let canReorder = true;

  async function registerGeneration(): Promise<void> {
    const generation = ++currentGeneration;
    const registration = await registry.transform((editor) => {
      if (generation !== currentGeneration) return;
      appliedGeneration = generation;
      if (canReorder && !isReordering) moveToEnd();
      // Skipped if the move has already applied a later generation.
      if (appliedGeneration === generation) edit(editor);
    });
    registrations.push(registration);
  }

  /** Registering and disposing both trigger a rebuild, so they must happen while `isReordering` is set. */
  function moveToEnd(): void {
    isReordering = true;
    // These reject only while the plugin is being unloaded.
    registerGeneration().catch(() => {});
    for (const registration of registrations.splice(0)) registration.dispose().catch(() => {});
    queueMicrotask(() => {
      isReordering = false;
      // A host that rebuilt asynchronously would trigger one move after another without end.
      canReorder = appliedGeneration === currentGeneration;
    });
  }

  await registerGeneration();
  return moveToEnd;
}
