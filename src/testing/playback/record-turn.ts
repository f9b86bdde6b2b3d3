// Turns what happened in a turn into a record that is equal on two hosts if the plugin behaved the same.
import { getParentPath } from '../../files/paths.ts';
import type { HostEnvironment, ModelMessage, ModelRequest } from '../../formats/driver-environment.ts';
import type { LoadedComponents, PluginText } from '../../formats/driver.ts';
import { HOSTS } from '../../formats/registry.ts';
import { listRunnableComponents } from '../../ir/inventory.ts';
import { TRACE_FILE } from '../hook-trace.ts';
import { getListedName } from '../host-plugin.ts';
import { findCalledComponent, findTypedComponent, listCalls } from '../scenarios/scenario.ts';
import type { CallStep, Expectation, Turn } from '../scenarios/schema.ts';
import { createPathNormalizer, normalizeWhitespace, resolvePromptFooter } from './normalize.ts';
import type { PlaybackContext, PlayedTurn } from './play-turn.ts';
import { getDirectoryStamp, readProjectFiles } from './project-files.ts';

/** Hosts that load a skill add this line. It says nothing about the plugin. */
const SKILL_DIRECTORY_LINE = /^Base directory for this skill: .*/gm;

export interface RecordedText extends PluginText {
  /** The call in whose result the text was. */
  step?: CallStep;
}

/** All texts have normalized paths. */
export interface TurnRecord extends Pick<PlayedTurn, 'calls' | 'textResponseCount'> {
  /** What the driver attributes to the plugin. */
  pluginTexts: RecordedText[];
  /** The system prompt and the messages that the turn added. */
  newText: string;
  /** The last request of the main conversation, with its history. */
  lastRequestText: string;
  /** The files of the project that the turn changed. `undefined` is a deleted file. */
  changedFiles: Map<string, string | undefined>;
  /** The trace ids of the hooks that ran. */
  hookRuns: string[];
  /** Whether a file under the plugin root has changed since the host started. Checked only if the report warns of that. */
  hasPluginChanged?: boolean;
}

/** What an expectation needs beyond the records of the turns. */
export interface StateRecord {
  files: Map<string, string | undefined>;
  components?: LoadedComponents;
}

export interface Recorder {
  /** The next record has the changes from `projectFiles`, which are the result of `readProjectFiles`. */
  setBaseline(projectFiles: Map<string, string>): void;
  /** With `defersEffects`, the file changes and hook runs of `turn` go into the next record. */
  recordTurn(turn: Turn, played: PlayedTurn, defersEffects: boolean): TurnRecord;
  recordState(expectation: Expectation | undefined): Promise<StateRecord>;
}

const getMessageKey = ({ role, callId, text }: ModelMessage): string => `${role} ${callId} ${text}`;

function listInputMessages(request: ModelRequest | undefined): ModelMessage[] {
  return request?.messages.filter(({ role }) => role !== 'assistant') ?? [];
}

/** The messages of `requests` that occur more often than in `history`, each as often as it was added. */
function listNewMessages(requests: readonly ModelRequest[], history: readonly ModelMessage[]): ModelMessage[] {
  const groupMessages = (messages: readonly ModelMessage[]): Map<string, ModelMessage[]> =>
    Map.groupBy(messages, getMessageKey);
  const counts = new Map([...groupMessages(history)].map(([key, messages]) => [key, messages.length]));
  return requests.flatMap((request) =>
    [...groupMessages(listInputMessages(request))].flatMap(([key, messages]) => {
      const count = counts.get(key) ?? 0;
      counts.set(key, Math.max(count, messages.length));
      return messages.slice(count);
    }),
  );
}

/** The messages after the last response. One of them may equal a message that a restart removed from the history. */
function listTrailingMessages({ messages }: ModelRequest): ModelMessage[] {
  const responseIndex = messages.findLastIndex(({ role }) => role === 'assistant');
  return responseIndex < 0 ? [] : messages.slice(responseIndex + 1);
}

export function createRecorder(
  environment: HostEnvironment,
  { session, plugin, directories }: PlaybackContext,
): Recorder {
  const normalizePaths = createPathNormalizer(directories);
  const normalizeText = (text: string): string => normalizeWhitespace(normalizePaths(text));
  const joinMessages = (messages: readonly ModelMessage[]): string =>
    normalizeText(messages.map(({ text }) => text).join('\n'));
  // Hosts differ in the label of arguments that no placeholder took.
  const labels = [plugin.format, plugin.source.format].map((format) =>
    RegExp.escape(HOSTS[format].protocol.arguments.label),
  );
  const argumentLabel = new RegExp(`^(?:${labels.filter(Boolean).join('|')})`, 'gm');
  const watchesPlugin = plugin.diagnostics.some(({ affects }) => affects?.includes('plugin-root-write'));
  const pluginStamp = watchesPlugin ? getDirectoryStamp(session.pluginRoot) : undefined;
  let history: ModelMessage[] = [];
  let files = new Map<string, string>();
  let hookRunCount = 0;

  function listPluginTexts(turn: Turn, { calls }: PlayedTurn, messages: ModelMessage[]): RecordedText[] {
    const outputs = listCalls(turn.model).map(({ step }): RecordedText => ({
      step,
      text: calls.get(step)?.output ?? '',
    }));
    const texts: RecordedText[] = [
      ...(turn.compact || turn.resume ? [] : session.extractPluginText(messages)),
      ...outputs,
    ];
    // Some hosts send the text of a skill in a message of its own, apart from the call that loaded it.
    const turnComponent =
      findTypedComponent(plugin.source, turn) ??
      listCalls(turn.model)
        .map(({ step }) => findCalledComponent(plugin.source, step))
        .find((called) => called?.prompt.some((segment) => segment.type === 'variable' && segment.name === 'skillDir'));
    return texts.map(({ text, event, step }) => {
      const component = step ? findCalledComponent(plugin.source, step) : turnComponent;
      const args = (step?.tool === 'skill' ? step.input.arguments : turn.arguments) ?? '';
      const resolved = resolvePromptFooter(text, args, getParentPath(component?.path ?? ''));
      return {
        event,
        step,
        text: normalizeText(resolved.replace(SKILL_DIRECTORY_LINE, '').replace(argumentLabel, '')),
      };
    });
  }

  function listChangedFiles(): TurnRecord['changedFiles'] {
    const earlierFiles = files;
    files = readProjectFiles(environment.project, session.hostPaths);
    const paths = [...new Set([...earlierFiles.keys(), ...files.keys()])].filter(
      (file) => earlierFiles.get(file) !== files.get(file),
    );
    return new Map(paths.map((file) => [file, files.has(file) ? normalizePaths(files.get(file) ?? '') : undefined]));
  }

  return {
    setBaseline: (projectFiles) => void (files = projectFiles),
    recordTurn(turn, played, defersEffects) {
      const { calls, textResponseCount, mainRequests, otherRequests } = played;
      const lastMessages = listInputMessages(mainRequests.at(-1));
      const mainMessages = listNewMessages(mainRequests, history);
      const messages = [...mainMessages, ...listNewMessages(otherRequests, [])];
      const trailingMessages = mainRequests.slice(0, 1).flatMap(listTrailingMessages);
      // The requests of a forked command can be indistinguishable from main ones, but start without the history.
      if (findTypedComponent(plugin.source, turn)?.fork) history = [...history, ...mainMessages];
      else if (mainRequests.length > 0) history = lastMessages;
      const hookRuns = defersEffects ? [] : (environment.readFile(TRACE_FILE)?.match(/\S+/g) ?? []).slice(hookRunCount);
      hookRunCount += hookRuns.length;
      return {
        calls,
        textResponseCount,
        hookRuns,
        hasPluginChanged: watchesPlugin && pluginStamp !== getDirectoryStamp(session.pluginRoot),
        pluginTexts: listPluginTexts(turn, played, messages).filter(({ text }) => text !== ''),
        newText: joinMessages([...new Set([...lastMessages.slice(0, 1), ...messages, ...trailingMessages])]),
        lastRequestText: joinMessages(lastMessages),
        changedFiles: defersEffects ? new Map() : listChangedFiles(),
      };
    },
    async recordState({ files: expectedFiles = {}, listed, serversConnected } = {}) {
      const contents = Object.keys(expectedFiles).map((file) => {
        const content = environment.readFile(file);
        return [file, content === undefined ? undefined : normalizePaths(content)] as const;
      });
      const expectedComponents = listRunnableComponents(plugin.source).filter(({ name }) => listed?.includes(name));
      const expectedNames = expectedComponents.flatMap((component) => getListedName(plugin, component) ?? []);
      const components = (listed ?? serversConnected) && (await session.listComponents(expectedNames));
      return { files: new Map(contents), components };
    },
  };
}
