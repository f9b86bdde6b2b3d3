/** `document` is the body of a here-document, and `inert` a comment or a here-document that expands nothing. */
export type Quoting = 'none' | 'single' | 'double' | 'document' | 'inert';

export interface SimpleCommand {
  /** Without quotes, redirections and leading keywords. */
  words: string[];
  /** It redirects to or from a file other than `/dev/null`. */
  touchesFile: boolean;
}

export interface ShellScript {
  /** Includes commands inside substitutions. */
  commands: SimpleCommand[];
  /** The quoting in force at each offset. */
  quoting: Quoting[];
  /** The spans between backticks, where a shell removes one level of escapes before it reads any quote. */
  backticks: [start: number, end: number][];
  /** False where a shell might see commands that are not listed. */
  isFullyParsed: boolean;
}

const MAX_DEPTH = 32;
const KEYWORDS = new Set(['if', 'then', 'elif', 'else', 'fi', 'while', 'until', 'do', 'done', 'esac', '!', '{', '}']);
const REDIRECTION = /<<<|<<-?|&>>?|[<>]&|<>|>[>|]?|</y;
const ORDINARY = /[^\\`$'" \t\n;&|()<>]+/y;
/** Not `${!name}` or `${name:offset}`: Bash reads the value behind those as code. */
const PLAIN_PARAMETER = /\$\{#?(?:\w+|[@*?])(?:(?::?[=+?-]|[#%/^,])[^`'"$\\{}()[\]]*|:[\d :-]+)?\}/y;
const LINE = /[^\n]*/y;

interface HereDocument {
  end: string;
  expands: boolean;
  /** `<<-` */
  stripsTabs: boolean;
}

/** Finds the commands and the quoting of a POSIX shell script, without running or expanding anything. */
export function scanShell(text: string): ShellScript {
  const script: ShellScript = { commands: [], quoting: [], backticks: [], isFullyParsed: true };
  let position = 0;

  const consumeText = (quoting: Quoting, length = 1): string => {
    const consumed = text.slice(position, position + length);
    for (const end = position + consumed.length; position < end; position++) script.quoting[position] = quoting;
    return consumed;
  };
  const peekMatch = (pattern: RegExp): string | undefined => {
    pattern.lastIndex = position;
    return pattern.exec(text)?.[0];
  };
  const consumeUntil = (end: string, quoting: Quoting): string => {
    const matchIndex = text.indexOf(end, position);
    return consumeText(quoting, (matchIndex < 0 ? text.length : matchIndex) - position);
  };
  const consumeCloser = (closer: string, quoting: Quoting): void => {
    if (consumeText(quoting) !== closer) script.isFullyParsed = false;
  };

  /** One escape, substitution or run of ordinary characters, in text in which `$` is active. */
  const scanFragment = (quoting: Quoting, depth: number): string => {
    const start = position;
    if (text[position] === '\\') {
      const escaped = consumeText('inert', 2).slice(1);
      if (escaped === '\n') return '';
      return quoting === 'none' || '$`"\\'.includes(escaped) ? escaped : `\\${escaped}`;
    }
    if (text[position] === '`' || text.startsWith('$(', position)) {
      const closer = consumeText(quoting, text[position] === '`' ? 1 : 2) === '`' ? '`' : ')';
      scanCommandList(depth + 1, closer);
      consumeCloser(closer, quoting);
      if (closer === '`') script.backticks.push([start, position]);
      if (closer === '`' && /[\\`]/.test(text.slice(start + 1, position - 1))) script.isFullyParsed = false;
      return text.slice(start, position);
    }
    if (text.startsWith('${', position)) {
      const parameter = peekMatch(PLAIN_PARAMETER);
      if (parameter) return consumeText(quoting, parameter.length);
      script.isFullyParsed = false;
    }
    // `$'...'` has escapes of its own, and only in some shells.
    if (quoting === 'none' && text.startsWith("$'", position)) script.isFullyParsed = false;
    // Bash's older arithmetic reads the values of variables as code.
    if (text.startsWith('$[', position)) script.isFullyParsed = false;
    return consumeText(quoting, peekMatch(ORDINARY)?.length);
  };

  const scanWord = (depth: number, closer?: string): string => {
    let value = '';
    while (position < text.length && text[position] !== closer && !' \t\n;&|()<>'.includes(text.charAt(position))) {
      if (text[position] === "'") {
        consumeText('none');
        value += consumeUntil("'", 'single');
        consumeCloser("'", 'single');
      } else if (text[position] === '"') {
        consumeText('none');
        while (position < text.length && text[position] !== '"') value += scanFragment('double', depth);
        consumeCloser('"', 'double');
      } else value += scanFragment('none', depth);
    }
    return value;
  };

  const scanHereDocument = ({ end, expands, stripsTabs }: HereDocument, depth: number): void => {
    while (position < text.length) {
      const rawLine = peekMatch(LINE) ?? '';
      const line = stripsTabs ? rawLine.replace(/^\t+/, '') : rawLine;
      const last = line === end;
      // Some shells recognize the delimiter in a continued line, or before the `)` of a substitution.
      const mayEnd = (expands && line.endsWith('\\')) || (depth > 0 && line.startsWith(end) && line.includes(')'));
      if (mayEnd && !last) script.isFullyParsed = false;
      if (last || !expands) consumeUntil('\n', 'inert');
      else while (position < text.length && text[position] !== '\n') scanFragment('document', depth);
      consumeText('inert');
      if (last) return;
    }
  };

  function scanCommandList(depth: number, closer?: string): void {
    if (depth > MAX_DEPTH) {
      script.isFullyParsed = false;
      consumeText('inert', text.length);
    }
    let command: SimpleCommand = { words: [], touchesFile: false };
    const documents: HereDocument[] = [];
    const finishCommand = (): void => {
      if (command.words.length > 0 || command.touchesFile) script.commands.push(command);
      command = { words: [], touchesFile: false };
    };
    while (position < text.length && text[position] !== closer) {
      const character = text.charAt(position);
      const descriptor = peekMatch(/\d{1,2}(?=[<>])/y);
      const redirection = peekMatch(REDIRECTION);
      if (character === ' ' || character === '\t' || descriptor) consumeText('none', descriptor?.length);
      else if (text.startsWith('\\\n', position)) consumeText('inert', 2);
      else if (character === '#') consumeUntil('\n', 'inert');
      else if (peekMatch(/[<>]?\(/y)) {
        if (character === '(') finishCommand();
        // `((git -x))` is arithmetic, which reads variables as code, and must not pass for the command `git`.
        if (text[position - 1] === '(') script.commands.push({ words: ['(('], touchesFile: false });
        consumeText('none', character === '(' ? 1 : 2);
        scanCommandList(depth + 1, ')');
        consumeCloser(')', 'none');
      } else if (redirection) {
        // In `{name[index]}<file`, Bash evaluates the index as arithmetic.
        if (text.endsWith(']}', position)) script.isFullyParsed = false;
        consumeText('none', redirection.length);
        consumeText('none', peekMatch(/[ \t]*/y)?.length);
        const start = position;
        const target = scanWord(depth, closer);
        if (/^<<-?$/.test(redirection)) {
          const isUnquoted = target === text.slice(start, position).replaceAll('\\\n', '');
          documents.push({ end: target, expands: isUnquoted, stripsTabs: redirection === '<<-' });
        } else if (redirection.endsWith('&') && /^[\d-]$/.test(target)) continue;
        else if (redirection !== '<<<' && target !== '/dev/null') command.touchesFile = true;
      } else if (';&|)\n'.includes(character)) {
        consumeText('none');
        finishCommand();
        if (character === '\n') for (const document of documents.splice(0)) scanHereDocument(document, depth);
      } else {
        const value = scanWord(depth, closer);
        if (command.words.length > 0 || !KEYWORDS.has(value)) command.words.push(value);
      }
    }
    // The here-document's body would start after the closing delimiter.
    if (closer && documents.length > 0) script.isFullyParsed = false;
    finishCommand();
  }

  scanCommandList(0);
  return script;
}

/** Escapes `value` as literal shell text for a context with the given `quoting`. */
export function quoteShell(value: string, quoting: Quoting = 'none'): string {
  switch (quoting) {
    case 'none':
      return /^[\w@%+:,./-][\w@%+=:,./-]*$/.test(value) && !/^\w+=/.test(value)
        ? value
        : `'${quoteShell(value, 'single')}'`;
    case 'single':
      return value.replaceAll("'", `'\\''`);
    case 'double':
      return value.replace(/[$`"\\]/g, '\\$&');
    // A line break could end the comment or the document.
    case 'document':
      return value.replace(/[$`\\]/g, '\\$&').replaceAll('\n', ' ');
    case 'inert':
      return value.replaceAll('\n', ' ');
  }
}

/** Quotes `expression` so that it expands without word splitting in a context with the given `quoting`. */
export function quoteShellExpansion(expression: string, quoting: Quoting): string {
  if (quoting === 'single') return `'"${expression}"'`;
  return quoting === 'none' ? `"${expression}"` : expression;
}

/** Joins the segments of a shell command. `formatPlaceholder` receives each placeholder and its quoting context. */
export function interpolateShell<Slot extends { type: string }>(
  segments: readonly (Slot | { type: 'text'; text: string })[],
  formatPlaceholder: (placeholder: Exclude<Slot, { type: 'text' }>, quoting: Quoting) => string,
): string {
  const texts = segments.map((segment) => ('text' in segment ? segment.text : undefined));
  const script = texts.map((text) => text ?? '_').join('');
  const { quoting, backticks } = scanShell(script);
  const backticked = new Uint8Array(quoting.length);
  for (const [start, end] of backticks) backticked.fill(1, start + 1, end);
  let offset = 0;
  let result = '';
  segments.forEach((segment, index) => {
    const text = texts[index];
    const escaped = text === undefined && quoting[offset] === 'inert' && script[offset - 1] === '\\';
    // A backslash before a placeholder would undo the quoting of its value.
    if (escaped) result += '\\';
    const currentQuoting = quoting[escaped ? offset + 1 : offset] ?? 'none';
    const value = text ?? formatPlaceholder(segment as Exclude<Slot, { type: 'text' }>, currentQuoting);
    const inBackticks = text === undefined && backticked[offset];
    result += inBackticks ? value.replace(/[\\`]/g, '\\$&') : value;
    offset += text?.length ?? 1;
  });
  return result;
}
