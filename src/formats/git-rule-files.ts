// The block of lines that a port appends to a `.gitattributes` or `.gitignore`, and that reading the port removes.
import type { Content } from '../ir/types.ts';

const BLOCK_START = '# plugport 1 begin';
const BLOCK_END = '# plugport end';
const BLOCK = new RegExp(String.raw`(?:^|\r?\n)${BLOCK_START}\r?\n.*?${BLOCK_END}\r?\n`, 's');

export function isGitRuleFile(file: string): boolean {
  return /(?:^|\/)\.git(?:attributes|ignore)$/.test(file);
}

/** `original` is undefined if the plugin has no such file. */
export function appendGeneratedBlock(original: Content | undefined, lines: readonly string[]): Content {
  const block = `${original ? '\n' : ''}${[BLOCK_START, ...lines, BLOCK_END].join('\n')}\n`;
  return { bytes: Buffer.concat([original?.bytes ?? Buffer.of(), Buffer.from(block)]), mode: original?.mode ?? 0o644 };
}

/** Returns undefined if the whole file was generated. */
export function stripGeneratedBlock(content: Content): Content | undefined {
  const text = Buffer.from(content.bytes).toString('latin1');
  const remainder = text.replace(BLOCK, (block, offset: number) => (offset + block.length < text.length ? '\n' : ''));
  if (remainder === text) return content;
  if (remainder === '' && text.startsWith(BLOCK_START)) return undefined;
  return { bytes: Buffer.from(remainder, 'latin1'), mode: content.mode };
}
