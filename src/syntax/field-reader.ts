import { fieldMisspelt, fieldType } from '../diagnostics/codes/reading.ts';
import type { Diagnostic } from '../diagnostics/diagnostic.ts';
import type { Extra, Format, Json, SourceLocation } from '../ir/types.ts';
import type { DataNode } from './data-node.ts';

export interface FieldContext {
  dialect: { format: Format; title: string };
  diagnostics: Diagnostic[];
  /** Whether the host ignores a value of the wrong type under `key` instead of rejecting it. */
  isTypeErrorIgnored?: (key: string) => boolean;
  /** `1` and `0` are booleans too. */
  hasNumericBooleans?: boolean;
}

const BOOLEANS: Record<string, boolean> = { true: true, yes: true, on: true, false: false, no: false, off: false };

/**
 * Reads typed fields from an object and keeps unread fields as extras. `irName` is the field's name in the IR. If
 * `active` is set, only those keys are read, because a field that the host ignores has no meaning to lower.
 */
export class FieldReader {
  private readonly data: DataNode;
  private readonly context: FieldContext;
  private readonly active?: readonly string[];
  readonly places: Record<string, SourceLocation> = {};
  private readonly consumed = new Set<string>();

  constructor(data: DataNode, context: FieldContext, active?: readonly string[]) {
    this.data = data;
    this.context = context;
    this.active = active;
  }

  /** `parseValue` returns undefined for a value of the wrong type, which is reported and kept as an extra. */
  readField<Value>(
    key: string,
    irName: string,
    expected: string,
    parseValue: (data: DataNode) => Value | undefined,
  ): Value | undefined {
    const data = this.data.members?.get(key);
    if (!data || this.consumed.has(key) || this.active?.includes(key) === false) return undefined;
    const value = data.value === null ? undefined : parseValue(data);
    if (value === undefined && data.value !== null) {
      const diagnostic = fieldType(data.place, { field: key, expected });
      this.context.diagnostics.push(
        this.context.isTypeErrorIgnored?.(key) ? { ...diagnostic, severity: 'warning' } : diagnostic,
      );
      return undefined;
    }
    this.consumed.add(key);
    this.places[irName] = data.place;
    return value;
  }

  isObject(key: string): boolean {
    return this.data.members?.get(key)?.members !== undefined;
  }

  readAny(key: string, irName = key): DataNode | undefined {
    return this.readField(key, irName, 'a value', (data) => data);
  }

  readObject(key: string, irName = key): Map<string, DataNode> | undefined {
    return this.readField(key, irName, 'an object', (data) => data.members);
  }

  readArray(key: string, irName = key): DataNode[] | undefined {
    return this.readField(key, irName, 'a list', (data) => data.items);
  }

  readString(key: string, irName = key): string | undefined {
    return this.readField(key, irName, 'text', ({ value, rawText }) => (typeof value === 'string' ? value : rawText));
  }

  readNumber(key: string, irName = key): number | undefined {
    return this.readField(key, irName, 'a positive number', ({ value }) =>
      (typeof value === 'number' || typeof value === 'string') && Number(value) > 0 && Number(value) < Infinity
        ? Number(value)
        : undefined,
    );
  }

  readBoolean(key: string, irName = key): boolean | undefined {
    return this.readField(key, irName, 'true or false', ({ value }) => {
      const word = typeof value === 'object' ? '' : String(value).toLowerCase();
      if (this.context.hasNumericBooleans && (word === '1' || word === '0')) return word === '1';
      return Object.hasOwn(BOOLEANS, word) ? BOOLEANS[word] : undefined;
    });
  }

  /** Reads a boolean that restricts when it equals `restrictiveValue`. An invalid value is reported and restricts. */
  readRestrictionFlag(key: string, restrictiveValue: boolean, irName = key): boolean | undefined {
    const flag = this.readBoolean(key, irName);
    const isInvalid = this.data.members?.has(key) && this.active?.includes(key) !== false && !this.consumed.has(key);
    return isInvalid ? restrictiveValue : flag;
  }

  /** Reads a list, or a string separated by commas or spaces. */
  readWords(key: string, irName = key): string[] | undefined {
    return this.readField(key, irName, 'a list of names', ({ value }) =>
      typeof value === 'string' ? value.split(/[\s,[\]]+/).filter(Boolean) : toStringList(value),
    );
  }

  readStrings(key: string, irName = key): string[] | undefined {
    return this.readField(key, irName, 'a list of strings', ({ value }) => toStringList(value));
  }

  /** Converts numbers and booleans to strings, as in a process environment. */
  readStringMap(key: string, irName = key): Record<string, string> | undefined {
    return this.readField(key, irName, 'an object of strings', ({ members }) => {
      const pairs = [...(members ?? [])].flatMap(([name, { value }]) =>
        typeof value === 'object' ? [] : [[name, String(value)]],
      );
      return pairs.length === members?.size ? (Object.fromEntries(pairs) as Record<string, string>) : undefined;
    });
  }

  /** Returns the locations of the object and its fields, and the unread fields as extras. Call it last. */
  collectMetadata(): { place: SourceLocation; places: Record<string, SourceLocation>; extras: Extra[] } {
    const { dialect, diagnostics } = this.context;
    const extras: Extra[] = [];
    this.data.members?.forEach(({ value, place, keyLocation = place }, key) => {
      if (this.consumed.has(key)) return;
      const suggestion =
        this.active?.includes(key) === false && this.active.find((known) => normalizeKey(known) === normalizeKey(key));
      if (suggestion) diagnostics.push(fieldMisspelt(keyLocation, { field: key, suggestion, host: dialect.title }));
      extras.push({ format: dialect.format, key, value, place: keyLocation });
    });
    return { place: this.data.place, places: this.places, extras };
  }
}

function normalizeKey(key: string): string {
  return key.replace(/[-_]/g, '').toLowerCase();
}

function toStringList(value: Json): string[] | undefined {
  return Array.isArray(value) && value.every((item) => typeof item === 'string') ? value : undefined;
}
