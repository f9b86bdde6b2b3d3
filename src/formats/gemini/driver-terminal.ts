// Types into the interactive interface of Gemini CLI. Its headless modes lack skills as commands and compaction, run one
// turn for each process, and do not expand a command after a SessionStart hook has added context.
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { HostEnvironment } from '../driver-environment.ts';

/** The host starts its interface only on a terminal, so this preloaded script declares its pipes to be one. */
const PRELOAD_SCRIPT = `delete process.env.NODE_OPTIONS;
Object.assign(process.stdin, { isTTY: true, setRawMode: (isRaw) => Object.assign(process.stdin, { isRaw }) });
Object.assign(process.stdout, { isTTY: true, columns: 200, rows: 50 });
`;
/**
 * The responses of a terminal with the kitty keyboard protocol to the host's queries. Without that protocol, the host
 * takes an Enter that it handles soon after a paste for a line break.
 */
const TERMINAL_CAPABILITIES = '\x1b[?1u\x1b[?62c';
/** The title can show the idle state for an instant between two steps of a turn. */
const IDLE_DELAY_MS = 100;
/** While the result of a call is outstanding, the turn has ended only if a hook halted it, which is rare. */
const PENDING_CALL_IDLE_DELAY_MS = 2000;
const RESEND_INTERVAL_MS = 3000;
/** The host takes an Enter for a line break until a timer of 40 ms has run after a paste. */
const PASTE_DELAY_MS = 60;
/** If the interface has handled Enter and then shows the text unchanged for this long, it has inserted a line break. */
const ENTER_RESEND_INTERVAL_MS = 1500;
const WINDOW_TITLE = /\]0;(.)/gu;
const IDLE_SYMBOL = '◇';
const QUESTION_SYMBOL = '✋';
const CLEAR_LINE = '\x15';
const EMPTY_INPUT = /Type your message/;
const FILLED_INPUT = /YOLO mode(?!\s*Type your message)\s+\S/;
const COMPRESSION_RESULT = /✦ Model: (?!Compressing)|✕/;
/** The interface suggests this command, with this description, once it has loaded all commands. */
const PROBE = { name: 'plugport-probe', description: 'Commands are loaded' };

export interface Terminal {
  /** Enters `text`, and resolves when the host is idle again. */
  submit(text: string, hasPendingCall?: () => boolean): Promise<void>;
  compact(): Promise<void>;
  /** Whether the interface suggests the command `name` when it is typed. */
  hasCommand(name: string): Promise<boolean>;
  close(): Promise<void>;
}

const formatPaste = (text: string): string => `\x1b[200~${text}\x1b[201~`;

export async function openTerminal(environment: HostEnvironment, args: readonly string[] = []): Promise<Terminal> {
  const { root, env } = environment;
  const [preloadFile, logFile] = [`${root}/terminal.cjs`, `${root}/debug.log`];
  fs.writeFileSync(preloadFile, PRELOAD_SCRIPT);
  fs.writeFileSync(logFile, '');
  environment.writeFiles({
    [`~/.gemini/commands/${PROBE.name}.toml`]: `prompt = "Hello"\ndescription = "${PROBE.description}"\n`,
  });
  Object.assign(env, { NODE_OPTIONS: `--require ${JSON.stringify(preloadFile)}`, GEMINI_DEBUG_LOG_FILE: logFile });
  const child = environment.spawn(['--screen-reader', '--yolo', ...args]);
  delete env.NODE_OPTIONS;

  const getOutput = (start: number): string => child.getOutput().stdout.slice(start);
  const listStates = (start: number): string[] =>
    [...getOutput(start).matchAll(WINDOW_TITLE)].map((match) => match[1] ?? '');
  async function sendKeys(keys: string, description: string, expected: RegExp): Promise<void> {
    const start = getOutput(0).length;
    child.write(keys);
    await child.waitFor(description, () => expected.test(getOutput(start)));
  }
  /** Enters `text`, and returns the offset in the output at which it did. */
  async function enterLine(text: string): Promise<number> {
    // Enter would select a suggestion, and the host offers none on a second line after a space. It trims the text.
    await sendKeys(formatPaste(`\n${text} `), 'it showed the typed text', FILLED_INPUT);
    await sleep(PASTE_DELAY_MS);
    // The handler of Enter sees the text only from the next frame on.
    await sendKeys(' ', 'it showed the typed text', FILLED_INPUT);
    const start = getOutput(0).length;
    const isSubmitted = (): boolean => EMPTY_INPUT.test(getOutput(start)) || listStates(start).length > 0;
    // A second Enter before the host has handled the first would submit the text twice.
    let [lengthAtEnter, previousLength] = [start, start];
    const timer = setInterval(() => {
      const { length } = getOutput(0);
      if (length > lengthAtEnter && length === previousLength) {
        child.write('\r');
        lengthAtEnter = length;
      }
      previousLength = length;
    }, ENTER_RESEND_INTERVAL_MS);
    child.write('\r');
    await child.waitFor('it took the text', isSubmitted).finally(() => clearInterval(timer));
    return start;
  }

  async function probeCommands(): Promise<void> {
    const keys = CLEAR_LINE + formatPaste(`/${PROBE.name}`);
    // The interface can lose keys while it starts.
    const timer = setInterval(() => child.write(keys), RESEND_INTERVAL_MS);
    await sendKeys(keys, 'it loaded its commands', new RegExp(PROBE.description)).finally(() => clearInterval(timer));
    await sendKeys(CLEAR_LINE, 'it cleared its prompt', EMPTY_INPUT);
  }

  // The responses wait in the pipe until the host queries the terminal, which it does before it reads any key.
  await sendKeys(TERMINAL_CAPABILITIES, 'it showed its prompt', EMPTY_INPUT);
  await environment.waitUntil('the SessionStart hooks to finish', () =>
    fs.readFileSync(logFile, 'utf8').includes('Hook execution for SessionStart'),
  );
  await probeCommands();

  return {
    async submit(text, hasPendingCall) {
      const start = await enterLine(text);
      // The title stays unchanged if a command fails, and if a turn ends within one frame.
      const isIdle = (): boolean =>
        (listStates(start).at(-1) ?? (/✕|Model: /.test(getOutput(start)) && IDLE_SYMBOL)) === IDLE_SYMBOL;
      for (let count = -1; listStates(start).length > count; await sleep(IDLE_DELAY_MS)) {
        await child.waitFor('the turn ended', () => isIdle() || listStates(start).at(-1) === QUESTION_SYMBOL);
        // Escape declines a request for confirmation.
        if (!isIdle()) await sendKeys('\x1b', 'it closed its question', /\]0;/);
        count = listStates(start).length;
        const deadline = Date.now() + PENDING_CALL_IDLE_DELAY_MS;
        await environment.waitUntil('the result of the call', () => !hasPendingCall?.() || Date.now() > deadline);
      }
    },
    async compact() {
      const start = await enterLine('/compress');
      await child.waitFor('it compressed the conversation', () => COMPRESSION_RESULT.test(getOutput(start)));
    },
    async hasCommand(name) {
      const start = getOutput(0).length;
      await sendKeys(formatPaste(`/${name}`), 'it showed the typed text', FILLED_INPUT);
      // Suggestions are computed asynchronously and in order, so those for the probe come after those for `name`.
      await sleep(IDLE_DELAY_MS);
      await probeCommands();
      return getOutput(start).includes(`\n${name} `);
    },
    close: () => child.stop(),
  };
}
