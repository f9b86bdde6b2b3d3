/** Control characters other than a tab, and all that a terminal shows as nothing or that reorders text. */
const HIDDEN_CHARACTER = /(?!\t)[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Cs}\p{Default_Ignorable_Code_Point}]/gu;

/** `text` on one line, with each hidden or bidirectional character replaced by its code point, such as `<U+202E>`. */
export function revealHiddenCharacters(text: string): string {
  return text.replace(HIDDEN_CHARACTER, (character) =>
    character === '\n' ? '\\n' : `<U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}>`,
  );
}
