// Finds the files that a command or a script may load, by name alone: any occurrence of a file name is a reference.
// Migration and credential scans need that upper bound. `../file-references` evaluates paths, to find missing files.
import { getBaseName, isUnder, getParentPath } from '../../files/paths.ts';
import { listHandlerTemplates } from '../../ir/programs.ts';
import { getRawText } from '../../ir/segments.ts';
import type { Hook } from '../../ir/types.ts';
import { SCRIPT_EXTENSION } from '../../formats/readers/project/file-kinds.ts';
import { NameSearch } from './name-search.ts';

const IMPORT_LINE = /^.*\b(?:import|require|from)\b.*$/gm;
const SKILL_DIRECTORY = /^(?:.*\/)?skills?\/[^/]+(?=\/)/s;

/** Returns the command line, URL or module path of a hook. */
export function getHandlerText({ handler }: Hook): string {
  return handler.type === 'module' ? handler.path : listHandlerTemplates(handler).map(getRawText).join(' ');
}

function getModuleName(file: string): string {
  const stem = getBaseName(file).replace(SCRIPT_EXTENSION, '');
  return stem === 'index' || stem === '__init__' ? getBaseName(getParentPath(file)) : stem;
}

export class FileMentions {
  private readonly readScript: (file: string) => string | undefined;
  private readonly byName: Map<string, string[]>;
  private readonly byModuleName: Map<string, string[]>;
  private readonly byExtension: Map<string | undefined, string[]>;
  private readonly nameSearch: NameSearch;
  private readonly scriptReferences = new Map<string, string[]>();

  /** `readScript` returns the text of a file in `files`, or `undefined` if that file is not a script. */
  constructor(files: readonly string[], readScript: (file: string) => string | undefined) {
    const sourceFiles = files.filter((file) => !file.includes('node_modules/'));
    const scripts = sourceFiles.filter((file) => SCRIPT_EXTENSION.test(file));
    this.readScript = readScript;
    this.byName = Map.groupBy(sourceFiles, getBaseName);
    this.byModuleName = Map.groupBy(scripts, getModuleName);
    this.byExtension = Map.groupBy(scripts, (file) => SCRIPT_EXTENSION.exec(file)?.[0]);
    this.nameSearch = new NameSearch(this.byName.keys(), { before: /(?<![\w.-])/, after: /(?![\w-]|\.\w)/y });
  }

  /** Returns the files that `text` names, imports or matches with a glob. `source` is the file that contains `text`. */
  findDirect(text: string, source = ''): string[] {
    const names = new Set(this.nameSearch.findAll(text).map(({ name }) => name));
    const importLines = this.byModuleName.size > 0 ? text.match(IMPORT_LINE) : undefined;
    const moduleNames = new Set(importLines?.flatMap((line) => line.match(/[\w-]+/g) ?? []));
    const extensions = new Set(text.match(/(?<=\/\*)\.\w+/g));
    const isVisible = (file: string): boolean => {
      const skill = SKILL_DIRECTORY.exec(file)?.[0];
      return file !== source && (!skill || isUnder(skill, source) || text.includes(getBaseName(skill)));
    };
    return [
      ...[...names].flatMap((name) => this.byName.get(name) ?? []),
      ...[...moduleNames].flatMap((name) => this.byModuleName.get(name) ?? []),
      ...[...extensions]
        .flatMap((extension) => this.byExtension.get(extension) ?? [])
        .filter((file) => isUnder(getParentPath(source), file)),
    ].filter(isVisible);
  }

  /** Returns the transitive closure of `findDirect`. */
  findReachable(text: string): string[] {
    const reachable = new Set(this.findDirect(text));
    for (const file of reachable) {
      const references = this.scriptReferences.getOrInsertComputed(file, () =>
        this.findDirect(this.readScript(file) ?? '', file),
      );
      for (const reference of references) reachable.add(reference);
    }
    return [...reachable];
  }
}
