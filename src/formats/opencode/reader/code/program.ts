// Parses OpenCode code and binds its identifiers. No library is loaded and no type is checked.
import { Project, ts } from 'ts-morph';
import type { SourceTree } from '../../../../files/tree.ts';
import { codeSyntax } from '../../../../diagnostics/codes/opencode-sources.ts';
import { Refusal } from '../../../../diagnostics/diagnostic.ts';
import {
  getCommonJsExports,
  isScript,
  resolveImport,
  findImportSpecifiers,
  visitValues,
  type ResolvedImport,
} from '../../../code/imports.ts';
import type { SourceLocation } from '../../../../ir/types.ts';

export interface Source {
  file: string;
  node: ts.SourceFile;
  imports: Map<ts.StringLiteralLike, ResolvedImport>;
}

export function getNodeLocation(node: ts.Node, offset = node.getStart()): SourceLocation {
  const source = node.getSourceFile();
  const { line, character } = source.getLineAndCharacterOfPosition(offset);
  return { file: source.fileName.slice(1), line: line + 1, column: character + 1 };
}

const sections = new WeakMap<ts.SourceFile, { index: number; isPackage: boolean }[]>();

/** Bundlers write each file's path above its code. A bundled package is not analysed, like an installed one. */
export function isBundledPackage(node: ts.Node): boolean {
  const file = node.getSourceFile();
  const markers =
    sections.get(file) ??
    [...file.text.matchAll(/^\/\/ ?(?:#region )?(\S+\.[cm]?[jt]sx?)\r?$/gm)].map(({ index, 1: path = '' }) => ({
      index,
      isPackage: path.includes('node_modules/'),
    }));
  sections.set(file, markers);
  return markers.findLast(({ index }) => index < node.getStart())?.isPackage === true;
}

/** The entry files and their transitive imports in the source tree. */
export class Program {
  readonly sources = new Map<string, Source>();
  private readonly checker: ts.TypeChecker;
  private readonly declarations = new Map<ts.Node, ts.Node>();
  private readonly references = new Map<ts.Node, ts.Identifier[]>();
  private readonly usedImports = new Set<ts.Node>();

  constructor(tree: SourceTree, entries: readonly string[]) {
    const project = new Project({
      useInMemoryFileSystem: true,
      skipLoadingLibFiles: true,
      compilerOptions: {
        allowJs: true,
        noLib: true,
        target: ts.ScriptTarget.ESNext,
        module: ts.ModuleKind.Preserve,
        moduleResolution: ts.ModuleResolutionKind.Bundler,
        moduleDetection: ts.ModuleDetectionKind.Force,
      },
    });
    const pending = new Set(entries);
    for (const file of pending) {
      const node = project.createSourceFile(`/${file}`, tree.readText(file)).compilerNode;
      const imports = new Map(findImportSpecifiers(node).map((name) => [name, resolveImport(tree, file, name.text)]));
      for (const resolved of imports.values())
        if (resolved.type === 'file' && isScript(resolved.file)) pending.add(resolved.file);
      this.sources.set(file, { file, node, imports });
    }
    const program = project.getProgram().compilerObject;
    this.checker = program.getTypeChecker();
    for (const { node } of this.sources.values()) {
      const [syntaxError] = program.getSyntacticDiagnostics(node);
      const cause = syntaxError && ts.flattenDiagnosticMessageText(syntaxError.messageText, ' ');
      if (cause) throw new Refusal(codeSyntax(getNodeLocation(node, syntaxError.start), { cause }));
      visitValues(
        node,
        (inner) => !ts.isImportDeclaration(inner) && (!ts.isIdentifier(inner) || this.bindIdentifier(inner)),
      );
    }
  }

  /** Returns the declaration of `name` in any file, or undefined for a global. */
  getDeclaration(name: ts.Node): ts.Node | undefined {
    return this.declarations.get(name);
  }

  getReferences(declaration: ts.Node): ts.Identifier[] {
    return this.references.get(declaration) ?? [];
  }

  /** An import whose names serve only as types is never loaded. */
  isLoaded({ parent }: ts.StringLiteralLike): boolean {
    return !ts.isImportDeclaration(parent) || !parent.importClause || this.usedImports.has(parent);
  }

  getExports(file: ts.SourceFile): Map<string, ts.Node> {
    const module = this.checker.getSymbolAtLocation(file);
    const symbols = module ? this.checker.getExportsOfModule(module) : [];
    const assigned = getCommonJsExports(file);
    if (assigned.size > 0) return assigned;
    return new Map(
      symbols.flatMap((symbol): [string, ts.Node][] => {
        const declaration = this.resolveSymbol(symbol);
        const isType = !declaration || ts.isInterfaceDeclaration(declaration) || ts.isTypeAliasDeclaration(declaration);
        return isType ? [] : [[symbol.name, declaration]];
      }),
    );
  }

  /** Returns `file` and its transitive run-time imports. */
  getImportGraph(file: string): Source[] {
    const files = new Set([file]);
    for (const next of files) {
      for (const [name, resolved] of this.sources.get(next)?.imports ?? []) {
        if (resolved.type === 'file' && this.isLoaded(name)) files.add(resolved.file);
      }
    }
    return [...files].flatMap((item) => this.sources.get(item) ?? []);
  }

  /** An import from a package cannot be resolved, so the import itself is the declaration. */
  private resolveSymbol(symbol: ts.Symbol): ts.Node | undefined {
    const { valueDeclaration, declarations } =
      symbol.flags & ts.SymbolFlags.Alias ? this.checker.getAliasedSymbol(symbol) : symbol;
    const body = declarations?.find((item) => ts.isFunctionDeclaration(item) && item.body);
    return body ?? valueDeclaration ?? declarations?.[0] ?? symbol.declarations?.[0];
  }

  private bindIdentifier(name: ts.Identifier): void {
    const { parent } = name;
    const isShorthand = ts.isShorthandPropertyAssignment(parent) && parent.name === name;
    const labels = parent as { name?: ts.Node; propertyName?: ts.Node };
    if (!isShorthand && !ts.isExportSpecifier(parent) && (labels.name === name || labels.propertyName === name)) return;
    const symbol = this.checker.resolveName(name.text, name, ts.SymbolFlags.Value | ts.SymbolFlags.Alias, true);
    const importDeclaration = ts.findAncestor(symbol?.declarations?.[0], ts.isImportDeclaration);
    if (importDeclaration) this.usedImports.add(importDeclaration);
    const declaration = symbol && this.resolveSymbol(this.checker.getExportSymbolOfSymbol(symbol));
    if (!declaration) return;
    this.declarations.set(name, declaration);
    const references = this.references.get(declaration);
    if (references) references.push(name);
    else this.references.set(declaration, [name]);
  }
}
