/** JSON with one short object on each line, with file contents as their size, and with `directory` as `[tmp]`. */
export function formatGoldenJson(value: unknown, directory?: string): string {
  const json = JSON.stringify(
    value,
    (key, member) => (key === 'content' && member.bytes ? { size: member.bytes.length, mode: member.mode } : member),
    2,
  );
  const compact = json.replace(/\{\n[^{}[\]]{0,160}?\n *\}/g, (object) => object.replace(/\n */g, ' '));
  return `${directory ? compact.replaceAll(directory, '[tmp]') : compact}\n`;
}
