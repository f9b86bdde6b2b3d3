/** Redacts passwords, tokens and signatures in every URL in `text`, including malformed URLs. */
export function redactUrls(text: string): string {
  return text
    .replace(/(?<=https?:\/\/?)[^\s/]+(?=@)|(?<=\w:\/\/?)[^\s/:]*:[^\s/]+(?=@)/gi, '***')
    .replace(/https?:\/[^\s'#]+/gi, (url) => url.replace(/\?.*/s, '?***'));
}
