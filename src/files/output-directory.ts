import fs from 'node:fs';
import path from 'node:path';
import { parseObject } from '../ir/json.ts';
import { createJsonFile } from '../ir/plan.ts';
import { computeContentDigest, readContentHead } from './content.ts';
import { computeDigest } from './digest.ts';
import { openFileContent, resolveRealPath } from './disk.ts';
import { getBaseName, joinPath, getParentPath, toTreePath } from './paths.ts';
import { parseReceipt, PENDING_SUFFIX, type Receipt } from './receipts.ts';

export interface StoredReceipt {
  path: string;
  text: string;
  receipt: Receipt;
}

export interface ExistingFile {
  isDirectory: boolean;
  mode: number;
  digest?: string;
  /** Whether the content has `digest`, ignoring line endings that Git may have converted at checkout. */
  matchesDigest(digest: string): boolean;
  isScript: boolean;
}

/** The current state of the output on disk. Skips lookups under directories known to be missing. */
export class OutputDirectory {
  private readonly out: string;
  private readonly ignoresJsonFormatting: boolean;
  readonly blockingFiles: string[] = [];
  readonly externalLinks: string[] = [];
  /** The real path of each queried directory whose parent exists; undefined if it does not exist. */
  readonly realPaths = new Map<string, string | undefined>();

  constructor(out: string, ignoresJsonFormatting = false) {
    this.ignoresJsonFormatting = ignoresJsonFormatting;
    this.out = out;
    this.realPaths.set('', fs.existsSync(out) ? resolveRealPath(out) : undefined);
  }

  inspectFile(file: string): ExistingFile | undefined {
    const absolute = joinPath(this.out, file);
    const stats = this.resolveDirectory(getParentPath(file)) && fs.lstatSync(absolute, { throwIfNoEntry: false });
    if (!stats) return undefined;
    const content = stats.isFile() ? openFileContent(absolute) : undefined;
    const digest = content && computeContentDigest(content);
    // Git converts no line ending in a binary file, so a large one is never loaded.
    const head = Buffer.from(content ? readContentHead(content) : []);
    const hashWithLineEnding = (end: string): string | undefined =>
      content && !head.includes(0)
        ? computeDigest(Buffer.from(Buffer.from(content.bytes).toString('latin1').replace(/\r?\n/g, end), 'latin1'))
        : undefined;
    const hashAsGeneratedJson = (): string | undefined => {
      const value =
        this.ignoresJsonFormatting && file.endsWith('.json') && parseObject(new TextDecoder().decode(content?.bytes));
      return value ? computeDigest(createJsonFile(file, value).content.bytes) : undefined;
    };
    return {
      isDirectory: stats.isDirectory(),
      mode: stats.mode,
      digest,
      matchesDigest: (other) =>
        other === digest ||
        other === hashWithLineEnding('\n') ||
        other === hashWithLineEnding('\r\n') ||
        other === hashAsGeneratedJson(),
      isScript: head.toString('latin1', 0, 2) === '#!',
    };
  }

  readReceipts(stateDirectory: string): StoredReceipt[] {
    if (!this.resolveDirectory(stateDirectory)) return [];
    return fs
      .readdirSync(joinPath(this.out, stateDirectory))
      .filter((name) => name.endsWith('.json') || name.endsWith(PENDING_SUFFIX))
      .map((name) => {
        const absolute = path.join(this.out, stateDirectory, name);
        const text = fs.readFileSync(absolute, 'utf8');
        return { path: `${stateDirectory}/${name}`, text, receipt: parseReceipt(text, absolute) };
      });
  }

  hasOtherFiles(directory: string, known: ReadonlySet<string>): boolean {
    const absolute = joinPath(this.out, directory);
    if (!fs.lstatSync(absolute).isDirectory()) return false;
    return fs.readdirSync(absolute, { withFileTypes: true }).some((entry) => {
      const childPath = `${directory}/${entry.name}`;
      return entry.isDirectory() ? this.hasOtherFiles(childPath, known) : !known.has(childPath);
    });
  }

  private resolveDirectory(directory: string): string | undefined {
    if (this.realPaths.has(directory)) return this.realPaths.get(directory);
    const parent = this.resolveDirectory(getParentPath(directory));
    if (!parent) return undefined;
    const absolute = path.join(parent, getBaseName(directory));
    const stats = fs.lstatSync(absolute, { throwIfNoEntry: false });
    let real = stats?.isDirectory() ? absolute : undefined;
    if (stats?.isSymbolicLink() && fs.statSync(absolute, { throwIfNoEntry: false })?.isDirectory()) {
      real = resolveRealPath(absolute);
      if (toTreePath(resolveRealPath(this.out), real) === undefined) this.externalLinks.push(directory);
    }
    if (stats && !real) this.blockingFiles.push(directory);
    this.realPaths.set(directory, real);
    return real;
  }
}
