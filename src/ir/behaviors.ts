/**
 * What a diagnostic says may differ in a port. `plugport test` lets a diagnostic account for an observed difference
 * only if it names the behavior that differs.
 */
export type Behavior =
  /** Any text of the component's prompt. */
  | 'prompt'
  /** The text that replaces a placeholder of that kind. */
  | 'arguments'
  | 'variable'
  | 'shell-block'
  | 'file-include'
  /** The same for arguments that are absent, or contain quotes, `$` or a shell block. */
  | 'argument-quoting'
  /** Whether a shell block that fails aborts its prompt. */
  | 'failed-block'
  /** Literal text that resembles a placeholder. */
  | 'escaped-text'
  /** The prompt, when the user invokes the component and not the model. */
  | 'user-invocation'
  /** The arguments, when the model invokes the component. */
  | 'model-arguments'
  /** Whether the component runs in a subagent, and in which. */
  | 'delegation'
  /** The skills that are loaded together with the component. */
  | 'preloaded-skills'
  /** A call that the source host blocks can run, or the reverse. */
  | 'missed-block'
  | 'extra-block'
  /** An agent is offered more or fewer tools. */
  | 'extra-tools'
  | 'missing-tools'
  /** A built-in tool that a prompt names is unavailable. */
  | 'tool-name'
  /** When a hook fires, or what it can read. Either can change all that the hook does. */
  | 'hook-trigger'
  | 'hook-input'
  /** The same for a call that reads files, and for a shell command that fails. */
  | 'shell-read'
  | 'failed-command'
  /** The same for a command that the user types, a turn that a hook continues, and a subagent. */
  | 'typed-command'
  | 'continued-turn'
  | 'subagent-hook'
  /** The same after a file under the plugin root has changed. */
  | 'plugin-root-write'
  /** The lines that a hook copies from a prompt's file, if the port changes them. */
  | 'prompt-file'
  /** The text that a hook sends to the model. */
  | 'hook-context'
  /** The output of a tool call. */
  | 'tool-output'
  /** The line breaks between the text blocks of an MCP result. */
  | 'text-blocks'
  /** Whether a turn ends or continues. */
  | 'turn-end'
  /** Whether a server connects. */
  | 'connection'
  /** The working directory or the environment variables of a server or of shell commands. */
  | 'process-environment'
  /** Which of the user's environment variables a server gets. */
  | 'inherited-variables'
  /** What the conversation still contains after compaction or after it is resumed. */
  | 'compaction'
  | 'resume';
