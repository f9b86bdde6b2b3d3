import { limitExceeded } from '../../diagnostics/codes/files.ts';
import { secretLiteral } from '../../diagnostics/codes/validation.ts';
import { Refusal, type Diagnostic } from '../../diagnostics/diagnostic.ts';
import type { SourceLocation, Plugin } from '../../ir/types.ts';
import { escapeRegex } from '../packaging/rewrite-text.ts';
import { isLikelyCredential, toSnakeCase } from './find.ts';

// Each credential is searched for in every text, and has to fit into an environment variable on every system.
const LENGTH_LIMIT = { characters: 32_000, subject: 'This credential', limit: '32,000 characters' };
const TOTAL_LIMIT = {
  credentials: 1000,
  characters: 250_000,
  subject: 'This configuration',
  limit: '1,000 literal credentials, with 250,000 characters in all',
};

/** Assigns an environment variable to each literal credential of one plugin. */
export class CredentialVariables {
  /** The replaced values, each with the first variable that was assigned to it. */
  readonly byValue = new Map<string, string>();
  /** Every assigned variable with its value, including those in `keptVariables`. */
  private readonly byVariable = new Map<string, string>();
  private readonly keptValues = new Set<string>();
  private readonly keptVariables: readonly string[];
  private readonly plugin: Plugin;
  private readonly diagnostics: Diagnostic[];
  private characterCount = 0;

  constructor(plugin: Plugin, diagnostics: Diagnostic[], keptVariables: readonly string[] = []) {
    this.plugin = plugin;
    this.diagnostics = diagnostics;
    this.keptVariables = keptVariables;
  }

  /** A published plugin often has placeholders such as `your-key`; private configuration has short passwords. */
  isCredential(value: string): boolean {
    return this.plugin.layout === 'standalone' || isLikelyCredential(value);
  }

  /**
   * Returns the variable for `value`, derived from `name`, or `undefined` if the value stays literal. A plugin's
   * variables start with its name, so that its server `github` is not sent the user's own `GITHUB_TOKEN`.
   */
  assignVariable(value: string, name: string, location: SourceLocation): string | undefined {
    if (!this.isCredential(value)) return undefined;
    const isPlugin = this.plugin.layout === 'plugin';
    const base = toSnakeCase(isPlugin ? `${this.plugin.name}_${name}` : name)
      .toUpperCase()
      .replace(/^_|_$/g, '')
      .replace(/^(?=\d|$)/, 'MCP_');
    let variable = (isPlugin && this.byValue.get(value)) || base;
    for (let count = 2; (this.byVariable.get(variable) ?? value) !== value; count++) variable = `${base}_${count}`;
    return this.registerValue(value, variable, location) ? variable : undefined;
  }

  /** Records `value` under the exact name `variable`. Returns `false` if the value stays literal. */
  registerValue(value: string, variable: string, location: SourceLocation): boolean {
    if (value.length > LENGTH_LIMIT.characters) throw new Refusal(limitExceeded(location, LENGTH_LIMIT));
    if (!this.byVariable.has(variable)) this.characterCount += value.length;
    this.byVariable.set(variable, value);
    if (this.byVariable.size > TOTAL_LIMIT.credentials || this.characterCount > TOTAL_LIMIT.characters)
      throw new Refusal(limitExceeded(location, TOTAL_LIMIT));
    const isKept = this.keptValues.has(value) || this.keptVariables.some((name) => name === variable || name === 'all');
    if (!isKept) {
      this.byValue.getOrInsert(value, variable);
      return true;
    }
    const isReported =
      this.keptValues.has(value) ||
      this.diagnostics.some(({ code, file }) => code === secretLiteral.code && file === location.file);
    if (!isReported) this.diagnostics.push(secretLiteral(location));
    this.keptValues.add(value);
    return false;
  }

  /** The variables that the user has to set. */
  listRequiredVariables(): string[] {
    return [...this.byVariable].flatMap(([variable, value]) => (this.keptValues.has(value) ? [] : variable));
  }

  /** Matches the replaced values, except those that could be ordinary words, such as `postgres`. */
  createCopyPattern(encoding: 'utf8' | 'latin1'): RegExp | undefined {
    const alternatives = [...this.byValue.keys()]
      .filter((value) => value.length >= (/\d/.test(value) ? 8 : 12))
      .sort((a, b) => b.length - a.length)
      .map((value) => escapeRegex(Buffer.from(value).toString(encoding)));
    return alternatives.length > 0 ? new RegExp(alternatives.join('|'), 'g') : undefined;
  }
}
